"""Index keys and assigned values, checked once for every backend."""

from __future__ import annotations

import operator
from typing import Any

from ..._assembly.extras import extras_of
from ..._core.dispatch import is_wrapped
from ..._core.errors import AxisError
from ..._core.host import host_backend, is_numpy_array
from ..._core.lattice import RANK, SCALAR_RANK
from ..._core.shapes import broadcast_shapes, require_index
from ..._core.structures import elements
from ..._core.types import Key, Native
from .dispatcher import Dispatcher

_WHOLE = slice(None)
WITHOUT_ARRAYS = frozenset([int, slice, type(None), type(...)])
_PLAIN = frozenset([int, type(None)])


def read(dispatcher: Dispatcher, x: Native, key: Key) -> Native:
    """`x[key]`, for a key from `normalize`."""
    x, key = without_ellipsis(dispatcher, x, key)
    try:
        return dispatcher.backend.get_item(x, key)
    except Exception as error:
        _explain(dispatcher, error)
        raise


def without_ellipsis(dispatcher: Dispatcher, x: Native, key: Key) -> tuple[Native, Key]:
    """An integer on a new first axis sends the axes of the index arrays to the front too."""
    if not key or key[0] is not Ellipsis:
        return x, key
    return dispatcher.backend.xp.expand_dims(x, axis=0), (0, *key[1:])


def unwrapped(dispatcher: Dispatcher, part: Any) -> Any:
    return part._native if is_wrapped(part) and part._dispatcher is dispatcher else part


def from_host(dispatcher: Dispatcher, x: Native, part: Any) -> Any:
    """A NumPy index, wrapped or not, as one of this backend. Anything else is unchanged."""
    host = part._native if is_wrapped(part) else part
    if not is_numpy_array(host) or dispatcher.backend.owns(host):
        return part
    host_backend().require_unmasked(host)
    if host.ndim == 0:
        return host.item()
    host = host.astype(host.dtype.newbyteorder("="), copy=False)
    return dispatcher.namespace.asarray(host, device=dispatcher.backend.device(x))


def _explain(dispatcher: Dispatcher, error: Exception) -> None:
    """Raise the library's error again as ours, if the key or the value is its cause."""
    if (mistake := dispatcher.backend.mistake_in(error)) is not None:
        raise mistake from error


def assign(dispatcher: Dispatcher, x: Native, key: Any, value: Any) -> Native:
    """`x[key] = value`. Returns `x`, or its replacement if the backend's arrays are immutable."""
    if hasattr(type(value), "_is_selection"):
        return value._written(dispatcher, x, key)
    if type(key) is tuple:
        key = tuple([unwrapped(dispatcher, part) for part in key])
        if dispatcher.write(x, key, value):
            return x
    backend, key = dispatcher.backend, normalize(dispatcher, x, key)
    if key and key[0] is Ellipsis:
        result = assign(dispatcher, *without_ellipsis(dispatcher, x, key), value)
        return backend.overwrite(x, backend.xp.squeeze(result, axis=0))
    value = as_value(dispatcher, x, value)
    if backend.writes_in_place:
        key = tuple([_apart_from(dispatcher, x, part) for part in key])
    mask = key[0] if key and _is_mask(dispatcher, key[0]) else None
    is_only_mask = mask is not None and all(part is _WHOLE for part in key[1:])
    has_own_way = backend.writes_in_place and backend.has_values(x) and backend.assigns_in_order(x)
    if is_only_mask and len(value.shape) <= len(key) - 1 and not has_own_way:
        # No shape here depends on the data, so this also works under a compiler.
        for _ in key[1:]:
            mask = backend.xp.expand_dims(mask, axis=-1)
        _require_broadcast(backend.shape(value), backend.shape(x))
        return backend.overwrite(x, backend.xp.where(mask, value, x))
    if _needs_order(dispatcher, x, key, value):
        return backend.overwrite(x, extras_of(backend.plain).update(x, key, value, "set"))
    try:
        return backend.set_item(x, key, value)
    except Exception as error:
        _explain(dispatcher, error)
        raise


def _needs_order(dispatcher: Dispatcher, x: Native, key: Key, value: Native) -> bool:
    """Whether an index may repeat, and the library then keep another value than the last."""
    backend = dispatcher.backend
    indices = [p for p in key if isinstance(p, backend.array_types) and not _is_mask(dispatcher, p)]
    shapes = [shape for shape in map(backend.shape, indices) if shape]
    # They also give an overwritten value a gradient, and PyTorch's vmap misplaces such axes.
    if shapes and backend.transforms.may_differentiate(value):
        return True
    may_differ = [1 for shape in shapes if set(shape) - {1}] and set(backend.shape(value)) - {1}
    return bool(may_differ) and not backend.assigns_in_order(x)


def _apart_from(dispatcher: Dispatcher, x: Native, part: Any) -> Any:
    """An index array that may be a view of `x` is copied, or the writes would change it."""
    may_be_view = isinstance(part, dispatcher.backend.array_types) and part.dtype == x.dtype
    return dispatcher.backend.xp.asarray(part, copy=True) if may_be_view else part


def _require_broadcast(shape: tuple[Any, ...], target: tuple[Any, ...]) -> None:
    for size, wanted in zip(shape, target[len(target) - len(shape) :], strict=True):
        if size is not None and wanted is not None and size not in (1, wanted):
            raise ValueError(f"A value of shape {shape} cannot be assigned within shape {target}.")


def as_value(dispatcher: Dispatcher, x: Native, value: Any) -> Native:
    """A value to store in `x`, as an array of its dtype. A higher kind would lose information."""
    backend = dispatcher.backend
    if isinstance(value, (list, tuple)):
        items = elements(value)
        for item in {type(one): one for one in items}.values():
            as_value(
                dispatcher, x, type(item)() if type(item) in SCALAR_RANK else item
            )  # for its error
        value = dispatcher.namespace.asarray(value, dtype=x.dtype, device=backend.device(x))
    operand = dispatcher.operand(value)
    if operand is NotImplemented:
        raise TypeError(f"Cannot assign {type(value).__name__} to an array.")
    number_type = type(operand) if type(operand) in SCALAR_RANK else backend.symbolic_type(operand)
    source = number_type.__name__ if number_type else backend.dtypes.name_of(operand)
    target = backend.dtypes.name_of(x)
    if (
        source
        and target
        and (SCALAR_RANK[number_type] if number_type else RANK[source]) > RANK[target]
    ):
        raise TypeError(f"Cannot assign {source} values to an array of {target}. Cast them first.")
    if number_type:
        return backend.scalar(operand, x.dtype, x)
    return operand if operand.dtype == x.dtype else backend.xp.astype(operand, x.dtype)


def _is_mask(dispatcher: Dispatcher, part: Any) -> bool:
    backend = dispatcher.backend
    is_array = type(part) not in WITHOUT_ARRAYS and isinstance(part, backend.array_types)
    return is_array and backend.dtypes.name_of(part) == "bool"


def _bound(dispatcher: Dispatcher, bound: Any) -> Any:
    """None, an int, or a symbol for a size."""
    if bound is None or type(bound) is int or dispatcher.backend.symbolic_type(bound) is int:
        return bound
    native = dispatcher.operand(bound)
    if dispatcher.backend.owns(native) and not dispatcher.backend.can_read(native):
        try:
            return operator.index(bound)
        except Exception as error:
            raise TypeError(
                "A slice's bound has no value here, so its length is unknown. For `x[i : i + n]`, "
                "write `xp.take(x, i + xp.arange(n), axis=0)`, or index with that array."
            ) from error
    return operator.index(bound)


def _convert(dispatcher: Dispatcher, x: Native, part: Any) -> Any:
    """One entry of a key as an int, a slice of ints, None, an ellipsis or a native array."""
    if type(part) is int or part is None or part is Ellipsis:
        return part
    if type(part) is slice and part.start is part.stop is part.step is None:
        return _WHOLE
    if isinstance(part, slice):
        bounds = [_bound(dispatcher, n) for n in (part.start, part.stop, part.step)]
        if type(bounds[2]) is int and bounds[2] == 0:
            raise ValueError("A slice's step cannot be zero.")
        return _WHOLE if all(n is None for n in bounds) else slice(*bounds)
    backend, part = dispatcher.backend, from_host(dispatcher, x, part)
    if isinstance(part, (bool, list, tuple, range)):
        dtype = None if isinstance(part, bool) or len(part) else backend.dtypes.default(int)
        items = list(part) if isinstance(part, range) else part
        part = dispatcher.namespace.asarray(items, dtype=dtype, device=backend.device(x))
    index = dispatcher.operand(part)
    if type(index) is int:
        return index
    if backend.symbolic_type(index) is int:
        return backend.scalar(index, backend.dtypes.default(int), x)
    if isinstance(index, backend.array_types):
        backend.require_unmasked(index)
        if index.dtype in backend.dtypes.integral:
            is_number = not backend.shape(index) and backend.can_read(index)
            return backend.item(index) if is_number else index
        if _is_mask(dispatcher, index):
            return index
        raise IndexError(f"An index array must be of integers or booleans, not {index.dtype}.")
    if index is NotImplemented and hasattr(part, "__index__"):
        return operator.index(part)
    raise IndexError(
        f"Cannot index with {type(part).__name__}. Use integers, slices, None, an ellipsis, "
        "or arrays of integers or booleans."
    )


def _host_bounds(dispatcher: Dispatcher, part: Any) -> list[int]:
    """The least and the greatest of indices that were given as a list or on the host."""
    if isinstance(part, (list, tuple, range)):
        numbers = elements(part)
        return [min(numbers), max(numbers)] if set(map(type, numbers)) == {int} else []
    is_host = is_numpy_array(part) and not dispatcher.backend.owns(part) and part.dtype.kind in "iu"
    return [int(part.min()), int(part.max())] if is_host and part.size else []


def normalize(
    dispatcher: Dispatcher,
    x: Native,
    key: Any,
    shape: tuple[Any, ...] | None = None,
    *,
    reads: bool = True,
) -> Key:
    """A key that covers every axis, and is in bounds. One without arrays needs only the `shape`.

    It has no ellipsis, except at its start if one of no axes stood between index arrays: in NumPy
    that parts them, and so their axes come first in the result. Unless it `reads` them, the values
    of the backend's own index arrays are left for the caller to check.
    """
    backend = dispatcher.backend
    shape = backend.shape(x) if shape is None else shape
    given = key if isinstance(key, tuple) else (key,)
    if WITHOUT_ARRAYS.issuperset(map(type, given)) and (found := _basic(given, shape)) is not None:
        return found
    on_host = [
        None if type(part) in WITHOUT_ARRAYS else _host_bounds(dispatcher, part) for part in given
    ]
    if [1 for bounds in on_host if bounds and max(-bounds[0], bounds[1]) >= 2**63]:
        raise IndexError("An index is out of bounds for any axis.")
    parts = [_convert(dispatcher, x, part) for part in given]
    widths = [
        0
        if part is None or part is Ellipsis
        else len(part.shape)
        if _is_mask(dispatcher, part)
        else 1
        for part in parts
    ]
    spare = len(shape) - sum(widths)
    if spare < 0:
        raise IndexError(f"Too many indices: {sum(widths)} for {len(shape)} dimension(s).")
    if sum([part is Ellipsis for part in parts]) > 1:
        raise IndexError("An index can have only one ellipsis.")

    has_arrays, axis = False, 0
    result: list[Any] = [Ellipsis] if not spare and _parts_arrays(dispatcher, parts) else []
    for part, bounds, width in zip(parts, on_host, widths, strict=True):
        if part is Ellipsis:
            result += [_WHOLE] * spare
            axis, spare = axis + spare, 0
            continue
        if type(part) is int:
            require_index(part, axis, shape[axis])
        elif type(part) in WITHOUT_ARRAYS:
            pass
        elif _is_mask(dispatcher, part):
            part = _fitted_mask(dispatcher, part, x, axis)
        else:
            has_arrays = True
            for index in bounds or ():
                require_index(index, axis, shape[axis])
            if reads and not bounds:
                part = backend.require_indices(x, part, axis, shape[axis])
        result.append(part)
        axis += width
    if has_arrays:
        _require_matching_arrays(dispatcher, result)
    return (*result, *[_WHOLE] * spare)


def _basic(given: Key, shape: tuple[Any, ...]) -> Key | None:
    """`normalize` for the usual key, or None if it needs a closer look."""
    key, axis = list(given), len(given) - given.count(None) - (ellipses := given.count(...))
    if ellipses > 1 or axis > len(shape):
        return None
    place = given.index(...) if ellipses else len(given)
    key[place : place + ellipses] = [_WHOLE] * (len(shape) - axis)
    axis = 0
    for part in key:
        if type(part) is int:
            require_index(part, axis, shape[axis])
        elif part is not None and not (
            {type(part.start), type(part.stop), type(part.step)} <= _PLAIN and part.step != 0
        ):
            return None
        axis += part is not None
    return tuple(key)


def _parts_arrays(dispatcher: Dispatcher, parts: list[Any]) -> bool:
    """Whether an ellipsis stands between index arrays. Beside an array, an integer is one."""
    gaps = [place for place, part in enumerate(parts) if part is Ellipsis]
    if not gaps:
        return False
    arrays = [part for part in parts if type(part) not in WITHOUT_ARRAYS]
    places = [i for i, p in enumerate(parts) if type(p) is int or type(p) not in WITHOUT_ARRAYS]
    has_axes = [
        1 for part in arrays if dispatcher.backend.shape(part) or _is_mask(dispatcher, part)
    ]
    return bool(has_axes) and places[0] < gaps[0] < places[-1]


def _require_matching_arrays(dispatcher: Dispatcher, parts: list[Any]) -> None:
    backend = dispatcher.backend
    arrays = [
        p for p in parts if isinstance(p, backend.array_types) and not _is_mask(dispatcher, p)
    ]
    if len(arrays) > 1:
        try:
            broadcast_shapes(*map(backend.shape, arrays))
        except ValueError as error:
            raise AxisError(f"The index arrays do not match. {error}") from None


def _fitted_mask(dispatcher: Dispatcher, mask: Native, x: Native, first: int) -> Native:
    backend = dispatcher.backend
    shape = backend.shape(mask)
    covered: Any = backend.shape(x)[first : first + len(shape)]
    differing = [
        size
        for size, wanted in zip(shape, covered, strict=True)
        if size is not None and wanted is not None and size != wanted
    ]
    if any(differing):
        raise IndexError(f"A mask of shape {shape} does not match the dimensions {covered}.")
    if differing:  # the standard lets a mask have size 0 along any axis, selecting nothing
        return backend.xp.zeros(covered, dtype=mask.dtype, device=backend.device(mask))
    for axis, (size, wanted) in enumerate(zip(shape, covered, strict=True)):
        if size is None or wanted is None:
            error = IndexError("A mask turned out not to match the dimensions that it covers.")
            mask = backend.require_same_size_later(mask, axis, x, first + axis, error)
    return mask
