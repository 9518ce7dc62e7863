"""Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

PARITY = 0x1BD11BDA
BLOCK = 2**15  # words of which a few arrays stay in the cache
_ROTATIONS = (13, 15, 26, 6), (17, 29, 16, 24)


def threefry(
    keys: tuple[Any, Any, Any], a: Any, b: Any, add: Callable[..., Any], mix: Callable[..., Any]
) -> tuple[Any, Any]:
    """The two words for the counter `a`, `b`. The third key is the xor of the others and `PARITY`.

    `add` works modulo 2**32, and `mix(b, bits, a)` rotates `b` to the left and xors it with `a`.
    Either may write into its first argument. The counter is to have had the first two keys added.
    """
    for group in range(1, 6):
        for bits in _ROTATIONS[1 - group % 2]:
            a = add(a, b)
            b = mix(b, bits, a)
        a, b = add(a, keys[group % 3]), add(add(b, keys[(group + 1) % 3]), group)
    return a, b
