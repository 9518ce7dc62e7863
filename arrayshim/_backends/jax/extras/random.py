"""`arrayshim.random` on JAX. It does not go by JAX's settings for its own generator."""

from __future__ import annotations

import jax.numpy as jnp

from ...._core.private import private
from ...._core.types import Native
from .declared import declare
from .fusing import fuse, fused

_threefry = private("jax.extend.random:threefry2x32_p.bind", "compile small draws quickly", False)
_MANY = 2**16

fuse("_bernoulli _bits _categorical _integers _normal _shuffled _split _uniform _weighted_picks")
fuse("_binomial_offset _exponential _gamma_draws _poisson_offset _truncated_quantile")


@declare.kernel
@fused
def _hash(key: Native, high: int, low: Native) -> tuple[Native, Native]:
    # On a CPU its own is a loop, which is quicker to compile but not to run.
    if low.size > _MANY or not _threefry:
        return declare.default("_hash")(key, high, low)
    a, b = _threefry(key[0], key[1], jnp.full_like(low, high), low)
    return a, b
