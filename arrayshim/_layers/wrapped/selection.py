"""`x[mask]` under a compiler that cannot give it a shape, so that `x[mask] += 1` still works.

The selection stands for the whole of `x`, with ones in the other places. Elementwise functions
compute on that, and an assignment through the same mask keeps the chosen places. Any other use
raises the compiler's error.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from ..._core.libraries import PACKAGE
from ..._core.types import DType, Native
from .array import Array, hold
from .dispatcher import Dispatcher
from .holder import Link
from .indexing import as_value


class _Unknown(Link):
    def __init__(self, error: Exception) -> None:
        self.error = error

    def read(self, *args: object) -> NoReturn:
        raise self.error

    change = form = read  # type: ignore[assignment]


class Selection(Array):
    __module__ = PACKAGE
    __slots__ = ("_error", "_mask", "_whole")
    _is_selection = True

    def __init__(
        self, dispatcher: Dispatcher, whole: Native, mask: Native, error: Exception
    ) -> None:
        self._dispatcher, self._whole, self._mask, self._error = dispatcher, whole, mask, error
        self._own, self._link = None, _Unknown(error)

    @property
    def dtype(self) -> DType:
        return self._whole.dtype

    def _written(self, dispatcher: Dispatcher, x: Native, key: Any) -> Native:
        """`x` after `x[key] = self`."""
        if dispatcher.operand(key) is not self._mask or x.shape != self._whole.shape:
            raise self._error
        values = as_value(dispatcher, x, self._whole)
        return dispatcher.backend.overwrite(x, dispatcher.backend.xp.where(self._mask, values, x))

    def _spread(self, operand: Any) -> Any:
        """An operand in the shape of the whole, or one that broadcasts to any shape."""
        if type(operand) is Selection and operand._mask is self._mask:
            return hold(self._dispatcher, _with_ones(self._dispatcher, operand._whole, self._mask))
        if getattr(operand, "ndim", 0) or isinstance(operand, (list, tuple)):
            raise self._error
        return operand

    def _apply(self, function: Callable[..., Array], *operands: Any) -> Selection:
        result = function(*map(self._spread, operands))
        return Selection(self._dispatcher, result._native, self._mask, self._error)


def _with_ones(dispatcher: Dispatcher, whole: Native, mask: Native) -> Native:
    """What is not chosen must put no NaN into a gradient, so none flows back through it."""
    backend = dispatcher.backend
    return backend.xp.where(mask, whole, backend.scalar(True, whole.dtype, whole))


def _add_operator(dunder: str, *, is_in_place: bool = False) -> None:
    def method(self: Selection, *others: Any) -> Selection:
        result = self._apply(getattr(Array, dunder), self, *others)
        if not is_in_place:
            return result
        self._whole = result._whole
        return self

    setattr(Selection, dunder, method)


_ARITHMETIC = "add and floordiv lshift mod mul or pow rshift sub truediv xor"
_OTHERS = "abs invert neg pos eq ne ge gt le lt"
for _stem in _OTHERS.split():
    _add_operator(f"__{_stem}__")
for _stem in _ARITHMETIC.split():
    _add_operator(f"__{_stem}__")
    _add_operator(f"__r{_stem}__")
    _add_operator(f"__i{_stem}__", is_in_place=True)


def deferred(dispatcher: Dispatcher, x: Native, key: Any, error: Exception) -> Selection | None:
    """For a read that failed. The mask must be immutable, since it is known by its identity."""
    backend = dispatcher.backend
    mask = key._native if isinstance(key, Array) else key
    is_mask = backend.owns(mask) and backend.dtypes.name_of(mask) == "bool"
    if not is_mask or backend.is_writeable(mask) or not backend.transforms.can_infer:
        return None
    fits = backend.shape(mask) == backend.shape(x) and backend.transforms.needs_values(error)
    return Selection(dispatcher, x, mask, error) if fits else None


def taking_selections(general: Callable[..., Any]) -> Callable[..., Any]:
    def adapted(*args: Any, **kwargs: Any) -> Any:
        for x in args:
            if type(x) is Selection and not kwargs:
                return x._apply(general, *args)
        return general(*args, **kwargs)

    return adapted
