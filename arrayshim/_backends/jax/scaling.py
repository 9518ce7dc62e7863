"""Scaling by powers of two. It is exact, and XLA folds a product into a sum, unlike a quotient."""

from __future__ import annotations

import jax.numpy as jnp
from jax import lax

from ..._core.types import Native
from .backend import dtypes, portable
from .fusion import fenced


def power_of_two(size: Native) -> Native:
    """A constant near a magnitude, which is normal, as is its reciprocal."""
    info = jnp.finfo(size.dtype)
    bits = lax.bitcast_convert_type(lax.stop_gradient(size), f"int{info.bits}")
    exponent = jnp.clip((bits >> info.nmant) & (2**info.nexp - 1), 1, 2**info.nexp - 3)
    return lax.bitcast_convert_type(exponent << info.nmant, size.dtype)


def parts(x: Native) -> list[Native]:
    return [jnp.real(x), jnp.imag(x)] if x.dtype in dtypes.complex else [x]


def length(x: Native, axes: tuple[int, ...], keepdims: bool, over: Native | None = None) -> Native:
    """The root of the summed squares of `x`, which are first divided by `over`."""
    unit = power_of_two(jnp.sum(sum(map(jnp.abs, parts(x))), axes, keepdims=True))
    factor = fenced(1 / unit)
    total = jnp.sum(sum(jnp.square(part * factor) for part in parts(x)), axes, keepdims=True)
    result = portable.root(total if over is None else total / over) * unit
    return result if keepdims else jnp.squeeze(result, axes)
