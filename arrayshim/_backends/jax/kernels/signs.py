"""Unsigned integers beside signed ones.

With x64 off, JAX promotes uint32 and a signed dtype to int32, and so reads a large value as
negative. Sums, products and bitwise operations come out right anyway, if int32 holds the result.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from typing import Any

import jax.numpy as jnp
from jax import lax

from ...._core.types import Native
from ..backend import backend, dtypes

INT32 = dtypes.by_name["int32"]
_UINT32, _SIGNED = dtypes.by_name["uint32"], dtypes.among("signed integer")


def require_signed_fit(operands: Iterable[Any]) -> None:
    """For operands that have been promoted to int32."""
    for x in operands:
        if getattr(x, "dtype", None) != _UINT32 or x.size == 0:
            continue
        if backend.has_values(x):
            dtypes.require_fit(backend.extremes(x)[1], INT32)
        else:
            warnings.warn(
                "With x64 off, JAX promotes uint32 and a signed dtype to int32, in which a value "
                "from 2**31 on is negative. Cast one of the operands, or turn x64 on.",
                RuntimeWarning,
                stacklevel=3,
            )


def compared(own: Callable[[Native, Native], Native], x1: Native, x2: Native) -> Native:
    """A comparison that is exact for integers of any two dtypes, weakly typed ones too."""
    dtype1, dtype2 = getattr(x1, "dtype", None), getattr(x2, "dtype", None)
    if dtype1 == dtype2 or not {dtype1, dtype2} <= dtypes.integral:
        return own(x1, x2)
    if dtype1 in _SIGNED and dtype2 not in _SIGNED:
        return compared(lambda a, b: own(b, a), x2, x1)
    bits = 8 * max(x1.dtype.itemsize, x2.dtype.itemsize)
    common = dtypes.by_name[f"int{bits}" if dtype1 in _SIGNED else f"uint{bits}"]
    result = own(*[lax.convert_element_type(x, common) for x in (x1, x2)])
    return result if common in _SIGNED else jnp.where(x2 < 0, own(0, -1), result)
