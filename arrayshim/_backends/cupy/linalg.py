"""Products, and the linear algebra extension.

Defaults serve in place of faulty functions: CuPy's `cross` also takes vectors of size 2, its
`outer` flattens the operands, its norms overflow, and array-api-compat's `matrix_rank` fails on an
empty matrix.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import array_api_compat.cupy as compat
import cupy as cp
import cupyx

from ..._core.shapes import broadcast_shapes
from ..._core.types import EigResult, Native
from .backend import declare, dtypes

declare.native(compat, "matmul matrix_transpose")
declare.native(compat.linalg, "diagonal")
declare.kernels(_det=lambda x: cp.linalg.det(x), _slogdet=lambda x: tuple(cp.linalg.slogdet(x)))


def _raising(own: Callable[..., Any]) -> Callable[..., Any]:
    """By default CuPy does not wait for cuSOLVER's status, and returns a part-done result."""

    @functools.wraps(own)
    def function(*args: Any, **kwargs: Any) -> Any:
        with cupyx.errstate(linalg="raise"):
            return own(*args, **kwargs)

    return function


_SOLVED = "cholesky eigh eigvalsh inv matrix_power pinv qr svd svdvals"
declare.overrides(**{name: _raising(getattr(compat.linalg, name)) for name in _SOLVED.split()})


declare.own_arguments("tensordot", "axes")


@declare.kernel
def _tensordot(x1: Native, x2: Native, axes1: tuple[int, ...], axes2: tuple[int, ...]) -> Native:
    # For a 0-d operand, CuPy takes empty tuples but refuses empty lists.
    return cp.tensordot(x1, x2, (axes1, axes2))


def _as_complex(x: Native) -> Native:
    """CuPy's results are real for empty real input."""
    return x.astype(dtypes.complex_of(x.dtype), copy=False)


@declare.override
def eig(x: Native, /) -> EigResult:
    return EigResult(*map(_as_complex, _raising(cp.linalg.eig)(x)))


@declare.override
def eigvals(x: Native, /) -> Native:
    return _as_complex(_raising(cp.linalg.eigvals)(x))


@declare.override
def solve(x1: Native, x2: Native, /) -> Native:
    if x1.ndim >= 2 and x2.ndim >= 2:  # CuPy does not broadcast the stacks
        stack = broadcast_shapes(x1.shape[:-2], x2.shape[:-2])
        x1, x2 = [cp.broadcast_to(x, (*stack, *x.shape[-2:])) for x in (x1, x2)]
    return _raising(cp.linalg.solve)(x1, x2)
