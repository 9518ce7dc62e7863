"""The linear algebra extension, but for the decompositions."""

from __future__ import annotations

import functools
import math
from typing import Any

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array

from ...._core.types import Native
from ...numpy.namespace import xp as eager
from .. import tasks
from ..backend import as_array, declare, dtypes, portable, xp
from ..support.blocks import on_cores
from ..support.chunks import shape_of, tidy
from .reduction import in_steps, tree

_portable_norm = declare.default("_vector_norm")


def _as_floats(x: Any) -> Native:
    return portable.floating(as_array(x))  # as in NumPy, integers of any size count as float64


declare.convert("solve", x1=_as_floats, x2=_as_floats)
declare.own_arguments("solve", own=lambda name: da.linalg.solve)


@declare.kernel
def _cross(x1: Native, x2: Native, axis: int) -> Native:
    (result,) = on_cores(np.linalg.cross, [(x1, 1), (x2, 1)], ((3,), x1.dtype))
    return xp.moveaxis(result, -1, axis)


@declare.kernel
def _diagonal(x: Native, offset: int) -> Native:
    x = tidy(x)
    rows, columns = shape_of(x)[-2:]
    size: Any = None
    if rows is not None and columns is not None:
        size = max(min(rows + min(offset, 0), columns - max(offset, 0)), 0)
    if None not in shape_of(x) and x.numblocks[-2:] != (1, 1):
        if size and x.size:
            return da.diagonal(x, offset, -2, -1)
        return xp.empty((*x.shape[:-2], size), dtype=x.dtype)
    kernel = functools.partial(np.linalg.diagonal, offset=offset)
    return on_cores(kernel, [(x, 2)], ((size,), x.dtype))[0]


@declare.kernel
def _solve(x1: Native, x2: Native) -> Native:
    return on_cores(np.linalg.solve, [(x1, 2), (x2, 2)], (shape_of(x2)[-2:], x1.dtype))[0]


def _significant(singular: Native, rtol: Any) -> Native:
    operands = [(singular, 1), (as_array(rtol), 0)]
    return on_cores(tasks._above_cutoff, operands, (shape_of(singular)[-1:], np.bool_))[0]


@declare.kernel
def _matrix_rank(x: Native, rtol: Any) -> Native:
    return xp.count_nonzero(_significant(xp.linalg.svdvals(x), rtol), axis=-1)


@declare.kernel
def _pinv(x: Native, rtol: Any) -> Native:
    # The default also guards gradients, at the cost of several more layers.
    u, singular, vh = xp.linalg.svd(x, full_matrices=False)
    inverted = xp.reciprocal(xp.where(_significant(singular, rtol), singular, math.inf))
    return portable.adjoint(xp.matmul(u, xp.multiply(xp.expand_dims(inverted, -1), vh)))


@declare.kernel
def _vector_norm(x: Native, axes: tuple[int, ...], keepdims: bool, ord: float) -> Native:
    if hasattr(meta_from_array(x), "mask"):  # NumPy's norms ignore it
        return _portable_norm(x, axes, keepdims, ord)
    if ord and math.isfinite(ord) and axes:
        # The norm of the blocks' norms, which stay in range. The default would read `x` twice.
        step, dtype = functools.partial(eager.linalg.vector_norm, ord=ord), dtypes.real_of(x.dtype)
        return xp.squeeze(in_steps(step, tidy(x), axes, dtype, "norm"), () if keepdims else axes)
    if ord == math.inf and axes:  # an unknown size may turn out to be 0
        sizes = xp.abs(x)
        return xp.squeeze(
            tree(np.maximum, sizes, axes, sizes.dtype, initial=0), () if keepdims else axes
        )
    return _portable_norm(x, axes, keepdims, ord)
