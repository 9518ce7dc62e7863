"""Linear algebra, of the main namespace and of the extension."""

from __future__ import annotations

from typing import Any

import torch

from ..._core.types import Native
from ..._formulas.blocks import Blocks
from ..._formulas.matrices import Matrices
from .backend import EVERY, FULL, LONG, SINGLE, WHOLE, backend, checked, declare, dtypes, exceeds
from .keywords import Function, widen, widened, with_signature_of
from .unsigned import bits, on_bits

_blocks, _matrices = Blocks(backend), Matrices(backend)
_NOT_WHOLE = EVERY - WHOLE
_THIN = 16  # for a result with no side shorter than this, BLAS works in blocks by itself
_own_vecdot = torch.linalg.vecdot
_default_matmul = declare.default("_matmul")
_any_matmul, _any_vecdot = widened("matmul"), widened("vecdot")
_any_pinv = widened("pinv", torch.linalg.pinv)

declare.native(torch.linalg, "cholesky eigh eigvalsh inv matrix_power slogdet")
declare.kernels(
    # torch.linalg.diagonal has no rule for vmap.
    _diagonal=lambda x, offset: torch.diagonal(x, offset, -2, -1),
    # A NaN is a segmentation fault in MKL.
    _eig=lambda x: _matrices.on_finite(lambda x: tuple(torch.linalg.eig(x)), x),
    _eigvals=lambda x: _matrices.on_finite(torch.linalg.eigvals, x),
    # With one dimension fewer than `x1`, PyTorch may take `x2` for a stack of vectors.
    _solve=lambda x1, x2: torch.linalg.solve(x1, x2[(None,) * (x1.ndim - x2.ndim)]),
)
widen(
    diagonal=lambda x, offset=0, dim1=-2, dim2=-1: torch.diagonal(x, offset, dim1, dim2),
    eig=None,
    eigvals=None,
    matrix_rank=torch.linalg.matrix_rank,
    outer=None,
    solve=torch.linalg.solve,
    tensordot=torch.tensordot,  # it broadcasts a contracted axis, and does not promote
)


def _long_matmul(x1: Native, x2: Native) -> Native:
    if x1.ndim == 1:
        return _long_matmul(x1[None], x2).squeeze(-1 if x2.ndim == 1 else -2)
    if x2.ndim == 1:
        return _long_matmul(x1, x2[:, None]).squeeze(-1)
    is_thin = exceeds(_THIN, x1.shape[-2]) or exceeds(_THIN, x2.shape[-1])
    return _blocks.matmul(torch.matmul, x1, x2) if is_thin else x1.matmul(x2)


@declare.kernel
def _matmul(x1: Native, x2: Native) -> Native:
    if x1.dtype in SINGLE and x1.is_cpu and exceeds(x1.shape[-1], LONG):
        return _long_matmul(x1, x2)
    if x1.dtype in dtypes.integral and not (x1.is_cpu or x1.is_meta):  # CUDA has no such kernel
        return _default_matmul(x1, x2)
    return on_bits(torch.matmul, x1, bits(x2))


@declare.override
def matmul(x1: Native, x2: Native, /, **kwargs: Any) -> Native:
    try:
        is_short = type(size := x1.numel()) is int and (size <= LONG or x1.shape[-1] <= LONG)
        if is_short and (dtype := x1.dtype) is x2.dtype and dtype in _NOT_WHOLE and not kwargs:
            return x1.matmul(x2)
    except Exception as error:
        declare.explain("matmul", error, x1, x2)
        raise
    return _any_matmul(x1, x2, **kwargs)


@declare.override
def matrix_transpose(x: Native, /) -> Native:
    return x.mT if getattr(x, "ndim", 0) > 1 else checked.matrix_transpose(x)


@declare.override
def vecdot(x1: Native, x2: Native, /, *, axis: int = -1, **kwargs: Any) -> Native:
    try:
        is_full = x1.dtype is x2.dtype and x1.dtype in FULL and not kwargs
        if is_full and (shape := x1.shape) == x2.shape and shape:
            if len(shape) > 1 or (type(shape[0]) is int and shape[0] <= LONG):
                return _own_vecdot(x1, x2, dim=axis)
            if axis in (0, -1) and type(shape[0]) is int:  # of two vectors it is BLAS's
                return _matmul(x1, x2)
    except Exception as error:
        declare.explain("vecdot", error, x1, x2, axis=axis)
        raise
    return _any_vecdot(x1, x2, axis=axis, **kwargs)


def _drifts(x: Native) -> bool:
    """Whether a decomposition would add up more single-precision products than it can."""
    return x.dtype in SINGLE and x.is_cpu and any([exceeds(n, LONG) for n in x.shape[-2:]])


def _in_double(own: Function, x: Native, *args: Any, **kwargs: Any) -> Any:
    def restored(part: Native) -> Native:
        return part.to(torch.complex64 if part.is_complex() else torch.float32)

    result = own(x.to(torch.promote_types(x.dtype, torch.float64)), *args, **kwargs)
    return (
        type(result)([restored(part) for part in result])
        if isinstance(result, tuple)
        else restored(result)
    )


def _decomposition(name: str) -> Function:
    own = getattr(torch.linalg, name)

    def function(x: Native, /, *args: Any, **kwargs: Any) -> Any:
        try:
            if exceeds(x.numel(), LONG) and _drifts(x) and "out" not in kwargs:
                return _in_double(own, x, *args, **kwargs)
            return own(x, *args, **kwargs)
        except Exception as error:
            declare.explain(name, error, x, *args, **kwargs)
            raise

    return with_signature_of(name, function)


declare.overrides(**{name: _decomposition(name) for name in ("qr", "svd", "svdvals")})


@declare.kernel
def _pinv(x: Native, rtol: Any) -> Native:
    if _drifts(x):
        return _in_double(_pinv, x, rtol)
    if not (x.is_complex() and torch.compiler.is_compiling()):
        return torch.linalg.pinv(x, rtol=rtol)
    # Compiled, PyTorch's own loses a conjugation on the first call. So invert a real equivalent.
    real = torch.cat([torch.cat([x.real, -x.imag], -1), torch.cat([x.imag, x.real], -1)], -2)
    inverse = torch.linalg.pinv(real, rtol=rtol)
    rows, columns = x.shape[-2:]
    return torch.complex(inverse[..., :columns, :rows], inverse[..., columns:, :rows])


@declare.override
def pinv(x: Native, /, *, rtol: float | Native | None = None, **kwargs: Any) -> Native:
    if rtol is not None:
        kwargs["rtol"] = rtol
    # Passing the default `rtol` as a number would tie a compiled function to one size.
    if not kwargs and getattr(x, "dtype", None) in FULL and x.ndim > 1 and not _drifts(x):
        return torch.linalg.pinv(x)
    return _any_pinv(x, **kwargs)
