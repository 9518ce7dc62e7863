"""Keeping XLA from merging operations that it gets wrong together.

On the CPU it hands a large sum, maximum or minimum to YNNPACK, along with the operations before
and after it. There `maximum` loses NaN, `exp` overflows early, and a wide matrix product is
misread. A traced array may be large whatever its shape, since `vmap` can add an axis later.

See https://github.com/jax-ml/jax/issues/39103
See https://github.com/openxla/xla/issues/21461
See https://github.com/tensorflow/tensorflow/issues/116992
"""

from __future__ import annotations

import jax
import jax.numpy as jnp
from jax import lax

from ...._core.types import Native
from ..backend import backend, dtypes

FUSED_SIZE = 4096  # XLA reduces fewer elements than this itself
TILE_WIDTH = 16384  # a product is right up to this many columns

fenced = backend.fenced


@jax.jit
def fenced_on_cpu(x: Native) -> Native:
    """For where a fence would cost a GPU a pass over the array."""
    if x.dtype not in dtypes.real_floating:
        return x
    return lax.platform_dependent(x, cpu=fenced, default=lambda x: x)


@jax.custom_jvp
def with_fenced_gradient(x: Native) -> Native:
    return x


with_fenced_gradient.defjvps(lambda tangent, value, x: fenced_on_cpu(tangent))


def with_nan_of(result: Native, *operands: Native) -> Native:
    """NaN wherever an operand is."""
    if result.dtype in dtypes.real_floating:
        for x in operands:
            result = jnp.where(jnp.isnan(x), jnp.nan, result)
    return result
