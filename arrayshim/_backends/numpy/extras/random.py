"""`arrayshim.random` on NumPy: in place, a block at a time."""

from __future__ import annotations

import operator
from collections.abc import Callable

import numpy as np

from ...._assembly.host_draws import declare_host_draws
from ...._core.types import DType, Native
from ...._formulas.threefry import BLOCK, PARITY, threefry
from .declared import declare

_SHIFTS = [np.array(bits, np.uint32) for bits in range(32)]  # quicker to pass than Python's ints


@declare.kernel
def _hash(key: Native, high: int, low: Native) -> tuple[Native, Native]:
    keys = tuple([np.array(word) for word in (*key, key[0] ^ key[1] ^ PARITY)])
    words, spare = np.empty((2, len(low)), np.uint32), np.empty(min(len(low), BLOCK), np.uint32)

    def mix(b: Native, bits: int, a: Native) -> Native:
        np.right_shift(b, _SHIFTS[32 - bits], spare)
        np.left_shift(b, _SHIFTS[bits], b)
        np.bitwise_or(b, spare, b)
        return np.bitwise_xor(b, a, b)

    for start in range(0, len(low), BLOCK):
        a, b = words[:, start : start + BLOCK]
        spare, a[:] = spare[: len(a)], keys[0] + high
        threefry(keys, a, np.add(low[start : start + BLOCK], keys[1], b), operator.iadd, mix)
    return words[0], words[1]


def _filled(shape: tuple[int, ...], dtype: DType, write: Callable[[Native], None]) -> Native:
    write(result := np.empty(shape, dtype))
    return result if shape else result[()]


declare_host_draws(declare, np, np.ndarray.tolist, _filled)
