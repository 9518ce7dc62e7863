"""`vmap`, and going along the first axis of several arrays."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from .._core.control_flow import Arrays, Step
from .._core.errors import CapturedWriteError, UnmappableError
from .._core.libraries import is_interpreted
from .._core.shapes import differ, normalize_axis
from .._core.structures import children_of, is_container, with_children
from .._core.tracing import Tracing
from .._core.types import Native
from .._layers.wrapped.updates import noting_changes, undo
from .effects import replacing_writes, without_effects, written_outside
from .flattening import Pattern, RetypedError, Setting, rebuilt, standing_for

Function = Callable[..., Any]


def common_length(setting: Setting, arrays: Arrays, length: int | None = None) -> int | None:
    """The size of their first axes, if it is known."""
    for x in arrays:
        if not (shape := setting.backend.shape(x)):
            raise ValueError(f"{setting.name}() cannot go along a 0-d array.")
        if differ(length, shape[0]):
            raise ValueError(
                f"{setting.name}() goes along axes of one size, not {length} and {shape[0]}."
            )
        length = length if shape[0] is None else shape[0]
    return length


def for_no_rows(setting: Setting, f: Any, step: Step, whole: Arrays, empty: Arrays) -> Arrays:
    """No rows of the results of `step`, which takes arrays like `whole` and rows of `empty`."""
    transforms, backend = setting.transforms, setting.backend.plain
    xp = backend.xp

    def no_rows(x: Native) -> Native:
        return backend.get_item(x, (slice(0), *[slice(None)] * (x.ndim - 1)))

    def unchecked(arrays: Arrays) -> Arrays:
        return Tracing("vmap", backend).during(step, transforms.own(arrays))[0]

    def on_zeros() -> Arrays:
        zeros = [xp.astype(xp.any(x, axis=0), x.dtype) for x in empty]
        return [no_rows(xp.expand_dims(y, axis=0)) for y in unchecked([*whole, *zeros])]

    if is_interpreted():
        return on_zeros()
    setting.tracing_transforms()
    try:
        with without_effects(setting, f), replacing_writes(setting):
            arrays = [*[no_rows(xp.expand_dims(x, axis=0)) for x in whole], *empty]
            return [no_rows(y) for y in setting.transforms.without_rows(unchecked, arrays)]
    except RetypedError:
        raise
    except Exception:  # it needs values, so it gets some
        with without_effects(setting, f):
            return on_zeros()


def over_rows(setting: Setting, roots: Any, step: Step, arrays: Arrays) -> Arrays:
    """`step` for each row: at once, unless it needs a row's values or writes outside itself."""
    tracing, transforms = Tracing("vmap", setting.backend), setting.tracing_transforms()

    def checked(row: Arrays) -> Arrays:
        found, failed = tracing.during(step, row)
        return found if failed is None else [*found, failed]

    if is_interpreted():
        return transforms.mapped(step, arrays)
    with replacing_writes(setting), noting_changes() as journal:
        try:
            found = transforms.mapped(checked, arrays)
        except (CapturedWriteError, UnmappableError):
            found = None
    if found is None or written_outside(journal, roots):
        undo(journal)
        return transforms.row_by_row(step, arrays)
    if tracing.has_checks:
        *found, failed = found
        xp = setting.backend.plain.xp
        worst = xp.max(failed)
        tracing.settle(xp.where(xp.greater(worst, 0), worst, xp.min(failed)))
    return found


def _by_axes(role: str, axes: Any, x: Any, part: Callable[[Any, int | None], Any]) -> Any:
    """Replace each part of `x` that has one axis. `axes` is that, or a container like `x`."""
    if not is_container(axes):
        return part(x, None if axes is None else operator.index(axes))
    is_keyed = isinstance(axes, dict)
    (own, named), (items, attributes) = children_of(axes), children_of(x)
    if (
        not is_container(x)
        or is_keyed != isinstance(x, dict)
        or (axes.keys() != x.keys() if is_keyed else len(own) != len(items))
        or named.keys() != attributes.keys()
    ):
        what = (
            f"{type(x).__name__} of {len(items) + len(attributes)}" if is_container(x) else "array"
        )
        raise ValueError(f"vmap(): `{role}` has {axes!r}, which does not fit the {what} there.")
    inner = [*([axes[key] for key in x] if is_keyed else own), *[named[n] for n in attributes]]
    pairs = zip(inner, [*items, *attributes.values()], strict=True)
    return with_children(x, [_by_axes(role, *pair, part) for pair in pairs], tuple(attributes))


def vmap(f: Function, /, *, in_axes: Any = 0, out_axes: Any = 0) -> Function:
    """`f` for each slice of its arguments' arrays, with the results stacked along `out_axes`.

    `in_axes` is the axis of all positional arguments, or a tuple with an entry for each, which may
    be nested as that argument is. None passes a part whole, as keyword arguments are. `out_axes`
    may be nested as the result is.
    """

    def call(*args: Any, **kwargs: Any) -> Any:
        setting = Setting("vmap", args, kwargs, function=f)
        xp, results = setting.backend.plain.xp, Pattern(setting, "the results")
        arrays: Arrays = []
        layouts: list[Any] = []

        def moved(x: Native, source: int, destination: int) -> Native:
            is_same = normalize_axis(source, x.ndim) == normalize_axis(destination, x.ndim)
            return x if is_same else xp.moveaxis(x, source, destination)

        def take(part: Any, axis: int | None) -> Any:
            if axis is not None:
                layout, own = setting.split(part)
                layouts.append((layout, len(arrays)))
                arrays.extend([moved(x, axis, 0) for x in own])
            return part

        def flat(row: Arrays) -> Arrays:
            parts = [rebuilt(layout, row[start:]) for layout, start in layouts[::-1]]
            given = _by_axes("in_axes", in_axes, args, lambda x, n: x if n is None else parts.pop())
            return results.arrays_of(f(*given, **kwargs))

        def placed(part: Any, axis: int | None) -> Any:
            if axis is None:
                raise ValueError("vmap(): Each result needs an axis in `out_axes`, not None.")
            layout, own = setting.split(part)
            return rebuilt(layout, [moved(x, 0, axis) for x in own]) if axis else part

        _by_axes("in_axes", in_axes, args, take)
        if not arrays:
            raise ValueError("vmap() needs an array to map over.")
        if common_length(setting, arrays) == 0:
            found = for_no_rows(setting, (f, args, kwargs), flat, [], arrays)
        else:
            found = over_rows(setting, (f, args, kwargs), flat, arrays)
        return _by_axes("out_axes", out_axes, results.rebuilt(found), placed)

    return standing_for(f, "vmap", call)
