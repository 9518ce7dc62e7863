"""Templates for a declared fast path: a library's own function, for the calls that need no help.

Each builds one function without a frame to spare. Any other call goes to `general`, and so does
one that fails: the checks there say what was wrong, and a call that succeeds pays for none.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from .._core.libraries import mark
from .._core.types import DType, Native

Function = Callable[..., Any]
_ABSENT: Any = object()


class Path(NamedTuple):
    native: Function
    general: Function
    types: Collection[type]  # of plain arrays. A subclass may have other methods.
    dtypes: Collection[DType] | None  # None for all
    when: Callable[..., Any] | None  # a further condition, on the arguments of `native`


def of_array(path: Path) -> Function:
    """`native(x)`, for a call without options."""
    native, general, types, dtypes, when = path

    def function(x: Native, /, *args: Any, **kwargs: Any) -> Any:
        if type(x) in types and not (args or kwargs) and (not dtypes or x.dtype in dtypes):
            try:
                if not when or when(x):
                    return native(x)
            except Exception:
                pass
        return general(x, *args, **kwargs)

    return function


def with_option(
    path: Path, *, option: str, kinds: tuple[type, ...] = (int,), default: Any = _ABSENT
) -> Function:
    """`native(x, value)`, for a call whose only other argument is of one of these types."""
    native, general, types, dtypes, when = path

    def function(x: Native, /, *args: Any, **kwargs: Any) -> Any:
        if kwargs:
            value = kwargs.get(option, _ABSENT) if len(kwargs) == 1 and not args else _ABSENT
        else:
            value = (args[0] if len(args) == 1 else _ABSENT) if args else default
        if type(value) in kinds and type(x) in types and (not dtypes or x.dtype in dtypes):
            try:
                if not when or when(x, value):
                    return native(x, value)
            except Exception:
                pass
        return general(x, *args, **kwargs)

    return function


def reduction(path: Path, *, takes_tuples: bool = True, takes_keepdims: bool = True) -> Function:
    """`native(x)`, `native(x, axis)` or `native(x, axis, True)`, without other options."""
    native, general, types, dtypes, when = path

    def function(
        x: Native, /, *args: Any, axis: Any = None, keepdims: bool = False, **kwargs: Any
    ) -> Any:
        if type(x) in types and not (args or kwargs) and (not dtypes or x.dtype in dtypes):
            try:
                if when and not when(x):
                    pass
                elif axis is None and not keepdims:
                    return native(x)
                elif x.ndim and (takes_keepdims or not keepdims):
                    axes = tuple(range(x.ndim)) if axis is None else axis
                    if type(axes) is int or (takes_tuples and type(axes) is tuple and axes):
                        return native(x, axes, True) if keepdims else native(x, axes)
            except Exception:
                pass
        if axis is not None:
            kwargs["axis"] = axis
        if keepdims:
            kwargs["keepdims"] = keepdims
        return general(x, *args, **kwargs)

    return function


def of_pair(
    path: Path,
    *,
    is_ordinary: Callable[[Any, DType], bool] = lambda number, dtype: False,
    number_last: Function | None = None,
    number_first: Function | None = None,
) -> Function:
    """`native(x1, x2)` for arrays of one dtype, and the other two for an array and a number."""
    native, general, types, dtypes, when = path

    def function(x1: Any, x2: Any, /, *args: Any, **kwargs: Any) -> Any:
        try:
            if args or kwargs:
                pass
            elif type(x1) in types:
                dtype = x1.dtype
                if dtypes and dtype not in dtypes:
                    pass
                elif type(x2) in types:
                    if dtype == x2.dtype and (not when or when(x1, x2)):
                        return native(x1, x2)
                elif number_last and is_ordinary(x2, dtype):
                    return number_last(x1, x2)
            elif number_first and type(x2) in types:
                dtype = x2.dtype
                if (not dtypes or dtype in dtypes) and is_ordinary(x1, dtype):
                    return number_first(x1, x2)
        except Exception:
            pass
        return general(x1, x2, *args, **kwargs)

    return function


def selection(path: Path, *, boolean: DType, is_ordinary: Callable[[Any, DType], bool]) -> Function:
    """`native(condition, x1, x2)`, for arrays of one dtype or for an array and a number."""
    native, general, types, dtypes, when = path

    def function(*args: Any, **kwargs: Any) -> Any:
        try:
            if len(args) == 3 and not kwargs and type(args[0]) in types:
                condition, x1, x2 = args
                array, other = (x1, x2) if type(x1) in types else (x2, x1)
                if type(array) in types and condition.dtype == boolean:
                    dtype = array.dtype
                    fits = (
                        dtype == other.dtype if type(other) in types else is_ordinary(other, dtype)
                    )
                    if fits and (not dtypes or dtype in dtypes) and (not when or when(*args)):
                        return native(condition, x1, x2)
        except Exception:
            pass
        return general(*args, **kwargs)

    return function


def cast(path: Path) -> Function:
    """`native(x, dtype)`, which always gives a new array, for `astype` on the same device."""
    native, general, types, _, when = path

    def function(x: Native, dtype: DType, /, *, copy: bool = True, device: Any = None) -> Any:
        if device is None and type(x) in types:
            try:
                if not when or when(x, dtype):
                    return native(x, dtype) if copy or x.dtype != dtype else x
            except Exception:
                pass
        return general(x, dtype, copy=copy, device=device)

    return function


def guarded(path: Path) -> Function:
    """`native` with the call's own arguments, if `when` takes them and holds."""
    native, general, _, _, when = path

    def function(*args: Any, **kwargs: Any) -> Any:
        try:
            if when(*args, **kwargs):  # type: ignore[misc]
                return native(*args, **kwargs)
        except Exception:
            pass
        return general(*args, **kwargs)

    mark(function, plain=general)  # a compiler that reads this code could not catch those errors
    return function


def unchanged(x: Native) -> Native:
    """For `asarray`."""
    return x
