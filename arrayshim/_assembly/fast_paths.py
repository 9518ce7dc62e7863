"""Templates for a declared fast path: a library's own function, for the calls that need no help.

Each builds one function without a frame to spare. Any other call goes to `general`, the function
as defined. A call that fails is diagnosed afterwards, and so a call that succeeds checks nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from .._core.types import DType, Native

Function = Callable[..., Any]
_ABSENT: Any = object()


class Path(NamedTuple):
    native: Function
    general: Function
    array_type: Any  # a subclass may have other methods, and so does not count
    dtypes: Collection[DType]
    explain: Callable[[Exception, tuple[Any, ...], dict[str, Any]], None]


def of_array(path: Path, *, least_ndim: int = 0) -> Function:
    """`native(x)`, for a call without options."""
    native, general, array_type, dtypes, explain = path

    def function(x: Native, /, *args: Any, **kwargs: Any) -> Any:
        if (
            args
            or kwargs
            or type(x) is not array_type
            or x.dtype not in dtypes
            or x.ndim < least_ndim
        ):
            return general(x, *args, **kwargs)
        try:
            return native(x)
        except Exception as error:
            explain(error, (x,), {})
            raise

    return function


def with_option(path: Path, *, option: str, kind: type, least_ndim: int = 0) -> Function:
    """`native(x, value)`, for a call whose only other argument is of this type."""
    native, general, array_type, dtypes, explain = path

    def function(x: Native, /, *args: Any, **kwargs: Any) -> Any:
        if kwargs:
            value = kwargs.get(option, _ABSENT) if len(kwargs) == 1 and not args else _ABSENT
        else:
            value = args[0] if len(args) == 1 else _ABSENT
        if (
            type(value) is not kind
            or type(x) is not array_type
            or x.dtype not in dtypes
            or (least_ndim and x.ndim < least_ndim)
        ):
            return general(x, *args, **kwargs)
        try:
            return native(x, value)
        except Exception as error:
            explain(error, (x, *args), kwargs)
            raise

    return function


def reduction(path: Path, *, takes_tuples: bool = True) -> Function:
    """`native(x)` or `native(x, axis, keepdims)`, for a call without other options."""
    native, general, array_type, dtypes, explain = path

    def function(
        x: Native, /, *args: Any, axis: Any = None, keepdims: bool = False, **kwargs: Any
    ) -> Any:
        if args:
            return general(x, *args, **({"keepdims": True} if keepdims else {}), **kwargs)
        if not kwargs and type(x) is array_type and x.dtype in dtypes:
            try:
                if axis is None:
                    if not keepdims:
                        return native(x)
                    if takes_tuples and x.ndim:
                        return native(x, tuple(range(x.ndim)), keepdims)
                elif x.ndim and (
                    type(axis) is int or (takes_tuples and type(axis) is tuple and axis)
                ):
                    return native(x, axis, keepdims)
            except Exception as error:
                explain(error, (x,), {"axis": axis})
                raise
        return general(x, axis=axis, keepdims=keepdims, **kwargs)

    return function
