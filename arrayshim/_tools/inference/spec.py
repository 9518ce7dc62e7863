"""`Spec`: an array's shape and dtype, without values."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any, NoReturn

from ..._core.lattice import NAMES
from ..._core.libraries import PACKAGE


class Spec:
    """A shape, with None for an unknown dimension, and a dtype's name. Specs compare by value."""

    __module__ = PACKAGE
    __slots__ = ("dtype", "shape")  # not a named tuple, which would pass for a structure of two

    shape: tuple[int | None, ...]
    dtype: str

    def __init__(self, shape: Iterable[int | None], dtype: str) -> None:
        try:
            sizes = tuple([None if n is None else operator.index(n) for n in shape])
        except TypeError:
            raise TypeError(f"A shape is a tuple of integers and None, not {shape!r}.") from None
        if any(n is not None and n < 0 for n in sizes):
            raise ValueError(f"The shape {sizes} is negative. An unknown dimension is None.")
        if not isinstance(dtype, str):
            raise TypeError(f"A Spec takes its dtype by name, such as 'float32', not {dtype!r}.")
        if dtype not in NAMES:
            raise ValueError(f"Unknown dtype {dtype!r}. The dtypes are: {', '.join(NAMES)}.")
        object.__setattr__(self, "shape", sizes)
        object.__setattr__(self, "dtype", dtype)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A Spec cannot be changed.")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Spec):
            return NotImplemented
        return (self.shape, self.dtype) == (other.shape, other.dtype)

    def __hash__(self) -> int:
        return hash((self.shape, self.dtype))

    def __reduce__(self) -> tuple[Any, ...]:
        return Spec, (self.shape, self.dtype)

    def __repr__(self) -> str:
        return f"Spec({self.shape}, {self.dtype!r})"
