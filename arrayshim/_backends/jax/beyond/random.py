"""`arrayshim.random` on JAX. It does not go by JAX's settings for its own generator."""

from __future__ import annotations

import jax.numpy as jnp
from jax.extend.random import threefry2x32_p

from ...._core.types import Native
from .declared import declare
from .fusing import fuse, fused

_MANY = 2**16

fuse("_bits _categorical _integers _normal _shuffled _split _uniform _weighted_picks")


@declare.kernel
@fused
def _hash(key: Native, high: int, low: Native) -> tuple[Native, Native]:
    if low.size > _MANY:  # on a CPU its own is a loop, which is quicker to compile but not to run
        return declare.default("_hash")(key, high, low)
    a, b = threefry2x32_p.bind(key[0], key[1], jnp.uint32(high), low)
    return a, b
