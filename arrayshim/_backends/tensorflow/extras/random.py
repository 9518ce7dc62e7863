"""`arrayshim.random` on TensorFlow, where XLA joins Threefry's hundred steps into one."""

from __future__ import annotations

import tensorflow as tf

from ...._core.types import Native
from .declared import declare

_LONGEST = 16**4
_joined = tf.function(declare.default("_hash"), jit_compile=True, autograph=False)


@declare.kernel
def _hash(key: Native, high: int, low: Native) -> tuple[Native, Native]:
    if not tf.executing_eagerly():
        return _joined(key, high, low)
    # It is compiled for each length, and so is given only a few.
    count = len(low)
    length = next(n for n in (16, 16**2, 16**3, _LONGEST) if n >= min(count, _LONGEST))
    blocks = max(-(-count // length), 1)
    padded = tf.concat([low, tf.zeros(blocks * length - count, low.dtype)], 0)
    parts = [_joined(key, high, block) for block in tf.split(padded, blocks)]
    a, b = [tf.concat(words, 0)[:count] for words in zip(*parts, strict=True)]
    return a, b
