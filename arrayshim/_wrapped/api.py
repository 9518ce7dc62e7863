"""`wrap`, `unwrap` and `wrapped`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .._dispatch import array_namespace, type_name
from .._foreign import backend_of
from .._helpers import is_array_api_obj
from .array import Array, hold
from .space import space_of

if TYPE_CHECKING:
    from .._namespace import Namespace


def map_structure(function: Callable[[Any], Any], x: Any) -> Any:
    """Apply a function to each leaf of nested tuples, lists, dicts and named tuples."""
    if isinstance(x, dict):
        mapped = {key: map_structure(function, value) for key, value in x.items()}
        if type(x) is dict:
            return mapped
        result = x.copy()  # keeps an OrderedDict or a defaultdict as it was
        result.update(mapped)
        return result
    if isinstance(x, (list, tuple)):
        items = [map_structure(function, item) for item in x]
        return type(x)(*items) if hasattr(x, "_fields") else type(x)(items)
    return function(x)


def _wrap_leaf(x: Any) -> Any:
    if isinstance(x, Array) or x is None or type(x) in (bool, int, float, complex, str):
        return x
    if not is_array_api_obj(x):
        raise TypeError(f"wrap() needs an array, not {type_name(x)}. Convert it with xp.asarray().")
    return hold(space_of(backend_of(array_namespace(x))), x)


def wrap(x: Any, /) -> Any:
    """The conforming `Array` that holds `x`, without a copy.

    Tuples, lists, dicts and named tuples are wrapped item by item. Wrapped arrays, Python
    scalars, strings and None stay as they are.
    """
    return map_structure(_wrap_leaf, x)


def _unwrap_leaf(x: Any) -> Any:
    return x._native if isinstance(x, Array) else x


def unwrap(x: Any, /) -> Any:
    """The native array that `x` holds. The inverse of `wrap`, for containers too."""
    return map_structure(_unwrap_leaf, x)


def wrapped(xp: Any, /) -> Namespace:
    """The namespace whose functions take and return wrapped arrays of the backend of `xp`."""
    return space_of(backend_of(xp)).namespace


wrap.__module__ = Array.__module__  # pickles name it
