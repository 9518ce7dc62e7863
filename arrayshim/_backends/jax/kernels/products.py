"""Matrix products. Long ones go in blocks, and traced ones are fenced, as their gradients are."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.core import Tracer

from ...._assembly.own_arguments import own_keywords
from ...._core.shapes import require_possible
from ...._core.types import Native
from ..backend import declare, dtypes
from .fusion import fenced_on_cpu, with_fenced_gradient
from .rules import Function, with_rules

Pairs = Sequence[tuple[int, int]]  # the axes of the two operands that are summed over
Options = tuple[tuple[str, Any], ...]

_BLOCK = 2048  # this many additions in a row lose less than 4e-5
_SINGLE = dtypes.among("float32", "complex64")

declare.native(jnp, "matrix_transpose")


def _with_precision(own: Function, options: Options, **more: Any) -> Function:
    """By default a GPU keeps three digits of each factor, and a TPU two."""
    precision = None if jax.config.jax_default_matmul_precision else lax.Precision.HIGHEST
    return functools.partial(own, **{"precision": precision, **dict(options), **more})


def _in_blocks(own: Function, pairs: Pairs, a: Native, b: Native) -> Native:
    """A loop over slices, which unlike a stack of blocks needs no transposed copy."""
    depth = math.prod([a.shape[axis] for axis, _ in pairs])
    if depth <= 2 * _BLOCK:
        return own(a, b)
    axes = next(pair for pair in pairs if a.shape[pair[0]] > 1)
    size = a.shape[axes[0]]
    step = max(_BLOCK * size // depth, 1)

    def block(start: Any, length: int) -> Native:
        pieces = [
            lax.dynamic_slice_in_dim(x, start, length, axis % x.ndim)
            for x, axis in zip((a, b), axes, strict=True)
        ]
        return _in_blocks(own, pairs, *pieces)

    def add(place: Native, sums: tuple[Native, Native]) -> tuple[Native, Native]:
        (total, lost), term = sums, block(place * step, step)
        grown = total + term
        return grown, lost + (term - (grown - total))

    rest = block(size - size % step, size % step)
    total, lost = lax.fori_loop(0, size // step, add, (rest, rest * 0))
    return total + jnp.where(jnp.isfinite(lost), lost, 0)


def _product(own: Function, pairs: Pairs, a: Native, b: Native) -> Native:
    """For some shapes, the CPU adds one term at a time, and so drifts in single precision."""
    like = jax.eval_shape(own, a, b)  # which raises for a mistake
    require_possible(like.shape)
    sizes = [a.shape[axis] for axis, _ in pairs]
    is_long = all(type(size) is int for size in sizes) and math.prod(sizes) > 4 * _BLOCK
    if not is_long or like.dtype not in _SINGLE:
        return own(a, b)
    blocked = functools.partial(_in_blocks, own, pairs)
    return with_rules(
        functools.partial(lax.platform_dependent, cpu=blocked, default=own),
        lambda tangent, value, a, b: own(tangent, b),
        lambda tangent, value, a, b: own(a, tangent),
    )(a, b)


def _factor(x: Native) -> Native:
    is_real = isinstance(x, Tracer) and x.dtype in dtypes.real_floating
    return with_fenced_gradient(x) if is_real else x


def _fenced(kernel: Function, a: Native, b: Native, *options: Any) -> Native:
    result = kernel(_factor(a), _factor(b), *options)
    return fenced_on_cpu(result) if isinstance(result, Tracer) else result


def _matmul(a: Native, b: Native, options: Options = ()) -> Native:
    pair = (-1, 0 if getattr(b, "ndim", 1) == 1 else -2)
    return _product(_with_precision(jnp.matmul, options), [pair], a, b)


_plain_matmul, _matmul_with = jax.jit(_matmul, inline=True), jax.jit(_matmul, static_argnums=2)


@declare.override
def matmul(a: Native, b: Native, **kwargs: Any) -> Native:
    if kwargs or isinstance(a, Tracer) or isinstance(b, Tracer):
        return _fenced(_matmul_with, a, b, tuple(kwargs.items()))
    result = _plain_matmul(a, b)
    return fenced_on_cpu(result) if isinstance(result, Tracer) else result


@functools.partial(jax.jit, static_argnums=(2, 3))
def _vecdot(a: Native, b: Native, axis: int, options: Options) -> Native:
    own = _with_precision(jnp.vecdot, options, axis=axis)
    return _product(own, [(axis, axis)], a, b)


@declare.override
def vecdot(x1: Native, x2: Native, /, *, axis: int = -1, **kwargs: Any) -> Native:
    return _fenced(_vecdot, x1, x2, axis, tuple(kwargs.items()))


@functools.partial(jax.jit, static_argnums=(2, 3, 4))
def _contracted(a: Native, b: Native, axes1: Any, axes2: Any, options: Options = ()) -> Native:
    own = _with_precision(jnp.tensordot, options, axes=(axes1, axes2))
    return _product(own, list(zip(axes1, axes2, strict=True)), a, b)


declare.own_arguments("tensordot", "axes", to_kernels=True)


@declare.kernel
def _tensordot(x1: Native, x2: Native, axes1: tuple[int, ...], axes2: tuple[int, ...]) -> Native:
    return _fenced(_contracted, x1, x2, axes1, axes2, tuple(own_keywords().items()))
