"""Differentiating and mapping a function, each by the backend of its arguments."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeVar

from .._core.libraries import is_interpreted
from .._core.naming import named
from .._core.pending_checks import PendingChecks
from .._core.shapes import normalize_axis
from .._core.trees import ARRAY, Layout
from .._core.types import Native
from .._formulas.flow import Arrays, Flow
from .control import common_length, no_rows, stand_ins
from .flattening import Pattern, Setting, arrays_in, rebuilt

Function = Callable[..., Any]
T = TypeVar("T")
Places = int | tuple[int, ...]


def standing_for(f: Function, name: str, call: Function) -> Any:
    if not callable(f):
        raise TypeError(f"{name}() needs a function, not {type(f).__name__}.")
    if is_interpreted():
        return call
    return functools.wraps(f, updated=())(named(getattr(f, "__name__", name), call))


def _differentiable(setting: Setting, arguments: Any) -> tuple[Layout, Arrays]:
    layout, arrays = setting.split(arguments, with_numbers=True)
    wrong = [x.dtype for x in arrays if x.dtype not in setting.backend.dtypes.inexact]
    if wrong or not arrays:
        what = wrong[0] if wrong else "an argument without arrays"
        raise TypeError(f"{setting.name}() differentiates by floating arrays, not by {what}.")
    return layout, arrays


def _loss(setting: Setting, result: Any) -> tuple[Layout, Native]:
    layout, arrays = setting.split(result, with_numbers=True)
    if layout[0] is not ARRAY or arrays[0].dtype not in setting.backend.dtypes.real_floating:
        what = arrays[0].dtype if layout[0] is ARRAY else type(result).__name__
        raise TypeError(f"{setting.name}() needs a real floating result, not {what}.")
    if shape := setting.backend.shape(arrays[0]):
        raise ValueError(
            f"{setting.name}() needs a scalar result, not one of shape {shape}. Sum it."
        )
    return layout, arrays[0]


def _differentiated(name: str, f: Function, argnums: Places, has_aux: bool) -> Function:
    numbers = [operator.index(n) for n in (argnums if isinstance(argnums, tuple) else (argnums,))]

    def call(*args: Any, **kwargs: Any) -> Any:
        places = [n % len(args) for n in numbers if -len(args) <= n < len(args)]
        if len(set(places)) != len(numbers):
            raise ValueError(
                f"{name}(): `argnums` is {argnums}, for {len(args)} positional argument(s)."
            )
        setting = Setting(name, args, kwargs)
        layouts: list[Layout] = []
        checks = PendingChecks(setting.backend)
        layout, arrays = _differentiable(setting, tuple([args[place] for place in places]))

        def loss(arrays: Arrays) -> tuple[Native, Arrays]:
            moved = dict(zip(places, rebuilt(layout, arrays), strict=True))
            given = [moved.get(place, x) for place, x in enumerate(args)]
            result, failed = checks.during(lambda: f(*given, **kwargs))
            if has_aux and (not isinstance(result, (tuple, list)) or len(result) != 2):
                raise TypeError(f"{name}(): With `has_aux`, the function must return a pair.")
            first, value = _loss(setting, result[0] if has_aux else result)
            second, others = setting.split(result[1] if has_aux else None)
            layouts[:] = first, second
            return value, others if failed is None else [*others, failed]

        value, others, found = setting.flow.value_and_gradients(loss, arrays)
        if checks.errors:
            checks.settle(others[-1])
        value, aux, gradients = map(rebuilt, (*layouts, layout), ([value], others, found))
        gradients = gradients if isinstance(argnums, tuple) else gradients[0]
        if name == "grad":
            return (gradients, aux) if has_aux else gradients
        return (value, aux) if has_aux else value, gradients

    return standing_for(f, name, call)


def grad(f: Function, /, *, argnums: Places = 0, has_aux: bool = False) -> Function:
    """The gradient of the real scalar function `f`, in the structure of its argument `argnums`.

    A tuple of places gives a tuple of gradients. With `has_aux`, `f` returns its value and
    something else, and the result is the gradient and that. The gradient by a + bj is d/da + d/db *
    1j, so that a step against it goes downhill.
    """
    return _differentiated("grad", f, argnums, has_aux)


def value_and_grad(f: Function, /, *, argnums: Places = 0, has_aux: bool = False) -> Function:
    """As `grad`, giving what `f` returns and then the gradient."""
    return _differentiated("value_and_grad", f, argnums, has_aux)


def vmap(
    f: Function, /, *, in_axes: int | tuple[int | None, ...] = 0, out_axes: int = 0
) -> Function:
    """`f` for each slice of its arguments' arrays, with the results stacked along `out_axes`.

    `in_axes` is the axis of all positional arguments, or has one for each, with None for one that
    is passed whole, as keyword arguments are. On NumPy, CuPy and Dask it is a loop.
    """

    def call(*args: Any, **kwargs: Any) -> Any:
        axes = in_axes if isinstance(in_axes, tuple) else (in_axes,) * len(args)
        if len(axes) != len(args):
            raise ValueError(
                f"vmap(): `in_axes` is {in_axes}, for {len(args)} positional argument(s)."
            )
        setting, layouts = Setting("vmap", args, kwargs), {}
        arrays: Arrays = []
        flow, results = setting.flow, Pattern(setting, "the results")
        for place, axis in enumerate(axes):
            if axis is not None:
                layout, own = setting.split(args[place])
                layouts[place] = layout, len(arrays)
                arrays += [_moved(flow, x, axis, 0) for x in own]
        if not arrays:
            raise ValueError("vmap() needs an array to map over.")

        def flat(row: Arrays) -> Arrays:
            moved = {
                place: rebuilt(layout, row[start:]) for place, (layout, start) in layouts.items()
            }
            return results.arrays_of(
                f(*[moved.get(place, x) for place, x in enumerate(args)], **kwargs)
            )

        def checked(row: Arrays) -> Arrays:
            found, failed = checks.during(flat, row)
            return found if failed is None else [*found, failed]

        checks = PendingChecks(setting.backend)
        if common_length(setting, arrays) == 0:
            found = no_rows(setting, flat(stand_ins(setting, arrays)))
        else:
            found = flow.mapped(checked, arrays)
        if checks.errors:
            *found, failed = found
            checks.settle(flow.xp.max(failed))
        return results.rebuilt([_moved(flow, x, 0, out_axes) for x in found])

    return standing_for(f, "vmap", call)


def _moved(flow: Flow, x: Native, source: int, destination: int) -> Native:
    is_same = normalize_axis(source, x.ndim) == normalize_axis(destination, x.ndim)
    return x if is_same else flow.xp.moveaxis(x, source, destination)


def stop_gradient(x: T, /) -> T:
    """`x`, or the arrays in a container, as constants: no gradient flows back through them."""
    if not arrays_in(x):
        return x
    setting = Setting("stop_gradient", x)
    layout, arrays = setting.split(x)
    return rebuilt(layout, [setting.backend.stop_gradient(one) for one in arrays])
