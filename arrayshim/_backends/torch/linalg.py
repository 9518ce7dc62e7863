"""Linear algebra, of the main namespace and of the extension."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from ..._core.types import Native
from ..._formulas.blocks import Blocks
from ..._formulas.matrices import Matrices
from .backend import EVERY, FULL, SINGLE, WHOLE, backend, checked, declare, dtypes
from .keywords import Function, quick, take_own_keywords, with_own_keywords, with_signature_of
from .private import is_compiling, is_forward
from .sizes import LONG, exceeds, is_small
from .unsigned import bits, on_bits

_blocks, _matrices = Blocks(backend), Matrices(backend)
_NOT_WHOLE = EVERY - WHOLE
_THIN = 16  # for a result with no side shorter than this, BLAS works in blocks by itself
_own_vecdot = torch.linalg.vecdot
_default_matmul = declare.default("_matmul")
_any_matmul, _any_vecdot = with_own_keywords("matmul"), with_own_keywords("vecdot")
_any_pinv = with_own_keywords("pinv", torch.linalg.pinv)

declare.native(torch.linalg, "cholesky eigh eigvalsh inv matrix_power")
declare.kernels(
    # torch.linalg.diagonal has no rule for vmap.
    _diagonal=lambda x, offset: torch.diagonal(x, offset, -2, -1),
    # A NaN is a segmentation fault in MKL.
    _eig=lambda x: _matrices.on_finite(
        lambda x: tuple([part.to(x.device) for part in torch.linalg.eig(_for_eig(x))]), x
    ),
    _eigvals=lambda x: _matrices.on_finite(
        lambda x: torch.linalg.eigvals(_for_eig(x)).to(x.device), x
    ),
)
take_own_keywords(
    eig=None,
    eigvals=None,
    outer=None,
)


def _for_eig(x: Native) -> Native:
    """An Apple GPU has no such kernel. On CUDA, PyTorch goes through the CPU by itself."""
    return x.cpu() if x.is_mps else x


@declare.kernel
def _solve(x1: Native, x2: Native) -> Native:
    if is_forward():  # PyTorch's forward rule takes the factors for constants
        return torch.linalg.lu_solve(*torch.linalg.lu_factor(x1), x2)
    # With one dimension fewer than `x1`, PyTorch may take `x2` for a stack of vectors.
    return torch.linalg.solve(x1, x2[(None,) * (x1.ndim - x2.ndim)])


def diagonal(x: Native, /, *, offset: int = 0) -> Native:
    return Tensor.diagonal(x, offset, -2, -1)


def matrix_rank(x: Native, /, *, rtol: Any = None) -> Native | None:
    is_plain = rtol is None and x.dtype in FULL and not _drifts(x)
    return torch.linalg.matrix_rank(x) if is_plain else None


def solve(x1: Native, x2: Native, /) -> Native | None:
    is_plain = x1.dtype is x2.dtype and x1.dtype in FULL and x1.ndim == 2 and x2.ndim <= 2
    return torch.linalg.solve(x1, x2) if is_plain and not is_forward() else None


def tensordot(x1: Native, x2: Native, /, *, axes: Any = 2) -> Native | None:
    if type(axes) is not int or x1.dtype is not x2.dtype or x1.dtype not in FULL:
        return None
    # PyTorch's own broadcasts a contracted axis.
    fits = 0 < axes <= x1.ndim and x1.shape[-axes:] == x2.shape[:axes]
    return torch.tensordot(x1, x2, axes) if fits and is_small(x1, LONG) else None


quick(diagonal, lambda x, offset=0, dim1=-2, dim2=-1: torch.diagonal(x, offset, dim1, dim2))
quick(matrix_rank, torch.linalg.matrix_rank)
quick(solve, torch.linalg.solve)
quick(tensordot, torch.tensordot)


@quick
def trace(x: Native, /, *, offset: int = 0, dtype: Any = None) -> Native | None:
    return x.diagonal(offset, -2, -1).sum(-1) if dtype is None and x.dtype in FULL else None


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
    if x1.dtype in SINGLE and x1.is_cpu and not exceeds(LONG + 1, x1.shape[-1]):  # it is symbolic
        is_broad = min(x1.ndim, x2.ndim) > 1 and exceeds(x1.shape[-2], _THIN - 1)
        if not (is_broad and exceeds(x2.shape[-1], _THIN - 1)):
            return _in_double(lambda wide: wide.matmul(x2.to(wide.dtype)), x1)
    if x1.dtype in dtypes.integral and not (x1.is_cpu or x1.is_meta):  # CUDA has no such kernel
        return _default_matmul(x1, x2)
    return on_bits(torch.matmul, x1, bits(x2))


@declare.override
def matmul(x1: Native, x2: Native, /, **kwargs: Any) -> Native:
    try:
        if (dtype := x1.dtype) is x2.dtype and dtype in _NOT_WHOLE and not kwargs:
            # `is_small`, without its frame
            is_short = not is_dynamo_compiling() and type(n := x1.numel()) is int and n <= LONG
            if is_short or exceeds(LONG, x1.shape[-1]):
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
    is_full = x1.dtype is x2.dtype and x1.dtype in FULL and not kwargs
    if is_full and (shape := x1.shape) == x2.shape and shape:
        if len(shape) > 1 or is_small(x1, LONG):
            return _own_vecdot(x1, x2, dim=axis)
        if axis in (0, -1):  # for two vectors, PyTorch's own is that of BLAS
            return _matmul(x1, x2)
    return _any_vecdot(x1, x2, axis=axis, **kwargs)


def _drifts(x: Native) -> bool:
    """Whether a decomposition would add up more single-precision products than it can."""
    return x.dtype in SINGLE and x.is_cpu and any(exceeds(n, LONG) for n in x.shape[-2:])


def _in_double(own: Function, x: Native, *args: Any, **kwargs: Any) -> Any:
    def restored(part: Native) -> Native:
        return part.to(torch.complex64 if part.is_complex() else torch.float32)

    result = own(x.to(torch.promote_types(x.dtype, torch.float64)), *args, **kwargs)
    if isinstance(result, tuple):
        return type(result)([restored(part) for part in result])
    return restored(result)


def _decomposition(name: str) -> Function:
    own = getattr(torch.linalg, name)

    def function(x: Native, /, *args: Any, **kwargs: Any) -> Any:
        if not is_small(x, LONG) and _drifts(x) and "out" not in kwargs:
            return _in_double(own, x, *args, **kwargs)
        return own(x, *args, **kwargs)

    return with_signature_of(name, function)


declare.overrides(**{name: _decomposition(name) for name in ("qr", "svd", "svdvals")})


@declare.kernel
def _pinv(x: Native, rtol: Any) -> Native:
    if _drifts(x):
        return _in_double(_pinv, x, rtol)
    if not (x.is_complex() and is_compiling()):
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
