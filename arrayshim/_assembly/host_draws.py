"""Random numbers from the accelerator, for keys whose values are at hand in the host's memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._core.accelerator import compiled
from .._core.types import DType, Native
from .extras import ExtrasDeclarations

_PLANES, _PAIRS, _BITS_32, _BITS_64, _UNIFORM_32, _UNIFORM_64 = range(6)
Shape = tuple[int, ...]


def declare_host_draws(
    declare: ExtrasDeclarations,
    xp: Any,
    words_of: Callable[[Native], list[int] | None],
    filled: Callable[[Shape, DType, Callable[[Any], None]], Native],
) -> None:
    """`filled(shape, dtype, write)` makes an array, and gives `write` its memory.

    That is a buffer, or else its address and size.
    """

    def drawn(key: Native, shape: Shape, dtype: DType, form: int, start: int = 0) -> Any:
        """None if it has to be left to the portable kernel."""
        if (words := words_of(key)) is None or {*map(type, shape)} - {int} or 0 in shape:
            return None
        return filled(shape, dtype, lambda out: compiled.draw(out, form, *words, start))

    def _uniform(key: Native, shape: Shape, dtype: DType) -> Native:
        form = _UNIFORM_32 if dtype == xp.float32 else _UNIFORM_64
        found = (
            drawn(key, shape, dtype, form) if form == _UNIFORM_32 or dtype == xp.float64 else None
        )
        return defaults["_uniform"](key, shape, dtype) if found is None else found

    def _words(key: Native, start: int, count: int, width: int) -> Native:
        dtype, form = (xp.uint64, _BITS_64) if width == 64 else (xp.uint32, _BITS_32)
        found = drawn(key, (count,), dtype, form, start) if width >= 32 else None
        return defaults["_words"](key, start, count, width) if found is None else found

    def _word_pairs(key: Native, shape: Shape) -> tuple[Native, Native]:
        found = drawn(key, (2, *shape), xp.uint32, _PLANES)
        return defaults["_word_pairs"](key, shape) if found is None else (found[0], found[1])

    def _split(key: Native, count: int) -> Native:
        found = drawn(key, (count, 2), xp.uint32, _PAIRS)
        return defaults["_split"](key, count) if found is None else found

    kernels: list[Any] = [_uniform, _words, _word_pairs, _split]
    defaults = {kernel.__name__: declare.default(kernel.__name__) for kernel in kernels}
    for kernel in kernels if compiled else ():
        declare.kernel(kernel)
