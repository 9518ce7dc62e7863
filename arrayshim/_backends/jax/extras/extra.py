"""`arrayshim.extra` on JAX."""

from __future__ import annotations

import jax.numpy as jnp
from jax import lax
from jax.scipy.linalg import lu_solve

from ...._core.types import Native
from ...._formulas.scatter import Scatters
from ...._functions.extra.matrix_functions import UNSEEN_SQUARINGS, within_reach
from ..backend import backend, dtypes
from .declared import declare
from .fusing import fuse, fused

_scatters = Scatters(backend)
_inside = fused(declare.default("_scatter_inside"))

fuse("_average _bin_numbers _cho_solve _convolve _einsum _histogram _interp _isclose _nanextreme")
fuse("_convolve_grids _diag _interp_of_integers _lstsq _map_coordinates _nanquantile _root_of_expm")
fuse("_nanmean _nanspread _nansum _only_chosen _pad _quantile _solve_or_nan _top_k _trapezoid")
declare.kernels(_scatter_inside=_inside, _assigned=backend.set_item)


@declare.kernel
def _scatter_dropping(x: Native, positions: Native, values: Native, operation: str) -> Native:
    if operation == "add" or x.dtype not in dtypes.inexact:  # only the others' gradients gather
        return _inside(x, positions, values, operation)
    return declare.default("_scatter_dropping")(x, positions, values, operation)


@declare.kernel
def _scatter(x: Native, positions: Native, values: Native, operation: str) -> Native:
    def own(x: Native, positions: Native, values: Native) -> Native:
        return getattr(x.at[positions], operation)(values, mode="drop", wrap_negative_indices=False)

    if operation != "set":
        return own(x, positions, values)
    # An accelerator writes in any order.
    return lax.platform_dependent(
        x,
        positions,
        values,
        cpu=own,
        default=lambda *arrays: _scatters.last_values(_scatter, *arrays),
    )


@declare.kernel
def _top_indices(x: Native, k: int, is_largest: bool) -> Native:
    if x.dtype in dtypes.real_floating:  # it orders the bits, and so minds the sign of 0 and NaN
        x = x.astype(jnp.promote_types(x.dtype, jnp.float32))
        keys = jnp.where(x == 0, 0, x if is_largest else -x)
        keys = jnp.where(jnp.isnan(x), jnp.nan if is_largest else -jnp.nan, keys)
    else:
        keys = x if is_largest else ~x
    return lax.top_k(keys, k)[1].astype(dtypes.default(int))


@declare.kernel
@fused
def _running(x: Native, axis: int, name: str) -> Native:
    return (lax.cummax if name == "maximum" else lax.cummin)(x, axis)


@declare.kernel
def _correlate(x: Native, taps: Native) -> Native:
    if x.dtype not in dtypes.real_floating:  # a GPU convolves nothing else
        return declare.default("_correlate")(x, taps)
    return lax.conv(x[None, None], taps[None, None], (1,), "VALID", lax.Precision.HIGHEST)[0, 0]


@declare.kernel
def _solve_triangular(a: Native, b: Native, upper: bool) -> Native:
    stack = jnp.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    a, b = [jnp.broadcast_to(x, (*stack, *x.shape[-2:])) for x in (a, b)]
    return lax.linalg.triangular_solve(a, b, left_side=True, lower=not upper)


@declare.kernel
def _correlate_grids(x: Native, taps: Native) -> Native:
    if x.dtype not in dtypes.real_floating or x.ndim > 3:
        return declare.default("_correlate_grids")(x, taps)
    strides, precision = (1,) * x.ndim, lax.Precision.HIGHEST
    return lax.conv(x[None, None], taps[None, None], strides, "VALID", precision)[0, 0]


@declare.kernel
@fused
def _differentiable_lu(a: Native) -> tuple[Native, Native]:
    return lax.linalg.lu(a)[:2]


@declare.kernel
@fused
def _lu_solve(lu: Native, pivots: Native, b: Native) -> Native:
    is_singular = (jnp.linalg.diagonal(lu) == 0).any(-1)[..., None, None]
    return jnp.where(is_singular, jnp.nan, lu_solve((lu, pivots), b))


@declare.kernel
def _squared(x: Native, counts: Native) -> Native:
    if backend.has_values(counts):
        return declare.default("_squared")(x, counts)

    def step(turn: Native, x: Native) -> Native:
        is_due = counts > turn
        return lax.cond(
            is_due.any(), lambda: jnp.where(is_due, backend.xp.matmul(x, x), x), lambda: x
        )

    return within_reach(backend, lax.fori_loop(0, UNSEEN_SQUARINGS, step, x), counts)
