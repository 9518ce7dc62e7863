"""`at(x)[key]`: updates by index that give a new array."""

from __future__ import annotations

from typing import Any

from .._assembly.diagnosis import restate
from .._core.dispatch import array_namespace, is_array_api_obj, type_name
from .._core.libraries import mark
from .._layers.wrapped.indexing import as_value, normalize, without_ellipsis
from .._layers.wrapped.namespace import dispatcher_of
from .free_functions import passage_for

_NO_KEY = object()


class at:
    """A copy of `x` with some elements changed, as in `at(x)[key].add(value)`.

    `x` itself is never written to. The key is any of NumPy's, and may also be given as
    `at(x, key)`. Negative indices count from the end. One out of range raises IndexError,
    unless a compiler hides its value and so drops it. The value broadcasts to `x[key]` and is cast
    to the dtype of `x`; one of a higher kind, such as a float for integers, raises TypeError.
    """

    __slots__ = ("_key", "_x")

    def __init__(self, x: Any, key: Any = _NO_KEY, /) -> None:
        if not is_array_api_obj(x):
            raise TypeError(
                f"at() needs an array, not {type_name(x)}. Convert it with xp.asarray()."
            )
        self._x, self._key = x, key

    def __getitem__(self, key: Any, /) -> at:
        if self._key is not _NO_KEY:
            raise ValueError("at() takes one key. For several axes, write at(x)[i, j].")
        return at(self._x, key)

    def _updated(self, operation: str, value: Any) -> Any:
        name = f"at.{operation}"
        if self._key is _NO_KEY:
            raise ValueError(f"{name}() needs a key, as in at(x)[key].{operation}(value).")
        passage = passage_for(name, [self._x, value])
        dispatcher = dispatcher_of(passage.backend)
        try:
            x = passage.inward(self._x)
            key = normalize(dispatcher, x, self._key, reads=False)
            value = as_value(dispatcher, x, passage.inward(value))
        except Exception as error:
            restate(passage.backend.plain, name, error, [])
            raise
        if not key or key[0] is not Ellipsis:
            return passage.call("update", name, (x, key, value, operation), {})
        result = passage.call(
            "update", name, (*without_ellipsis(dispatcher, x, key), value, operation), {}
        )
        return array_namespace(result).squeeze(result, axis=0)

    def set(self, value: Any, /) -> Any:
        """Replace the elements. Where an index is repeated, its last value stays."""
        return self._updated("set", value)

    def add(self, value: Any, /) -> Any:
        """Add to the elements, once for each time that an index occurs."""
        return self._updated("add", value)

    def subtract(self, value: Any, /) -> Any:
        """Subtract from the elements, once for each time that an index occurs."""
        return self._updated("subtract", value)

    def multiply(self, value: Any, /) -> Any:
        """Multiply the elements, once for each time that an index occurs."""
        return self._updated("multiply", value)

    def divide(self, value: Any, /) -> Any:
        """Divide each element by the product of its values. `x` must be floating."""
        return self._updated("divide", value)

    def min(self, value: Any, /) -> Any:
        """Keep the least of each element and its values, or NaN if one is."""
        return self._updated("min", value)

    def max(self, value: Any, /) -> Any:
        """Keep the greatest of each element and its values, or NaN if one is."""
        return self._updated("max", value)


for _method in (
    at.__init__,
    at.__getitem__,
    at.set,
    at.add,
    at.subtract,
    at.multiply,
    at.divide,
    at.min,
    at.max,
):
    mark(_method)
