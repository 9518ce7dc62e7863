"""Linear algebra, of the main namespace and of the extension."""

from __future__ import annotations

import functools
from typing import Any

import torch
from torch.compiler import is_dynamo_compiling

from ...._core.types import Native
from ...._formulas.blocks import Blocks
from ...._formulas.matrices import Matrices
from ...._formulas.matrix_derivatives import MatrixDerivatives
from ..backend import FULL, SINGLE, backend, declare, dtypes
from ..private import is_compiling, is_forward
from ..support.recording import is_recording
from ..support.unsigned import bits, on_bits
from .keywords import Function, take_keywords
from .sizes import LONG, exceeds

_blocks, _matrices, _rules = Blocks(backend), Matrices(backend), MatrixDerivatives(backend)
_THIN = 16  # for a result with no side shorter than this, BLAS works in blocks by itself
_default_matmul = declare.default("_matmul")
_default_vecdot = declare.default("_vecdot")

declare.native(torch.linalg, "cholesky eigvalsh inv matrix_power")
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
take_keywords("eig eigvals matmul outer trace vecdot")
take_keywords("diagonal", own=lambda x, offset=0, dim1=-2, dim2=-1: x.diagonal(offset, dim1, dim2))
take_keywords("tensordot", own=torch.tensordot)
for _name in ("matrix_rank", "pinv", "solve"):
    take_keywords(_name, own=getattr(torch.linalg, _name))


def _for_eig(x: Native) -> Native:
    """An Apple GPU has no such kernel. On CUDA, PyTorch goes through the CPU by itself."""
    return x.cpu() if x.is_mps else x


@declare.kernel
def _solve(x1: Native, x2: Native) -> Native:
    if is_forward():  # PyTorch's forward rule takes the factors for constants
        return torch.linalg.lu_solve(*torch.linalg.lu_factor(x1), x2)
    # With one dimension fewer than `x1`, PyTorch may take `x2` for a stack of vectors.
    return torch.linalg.solve(x1, x2[(None,) * (x1.ndim - x2.ndim)])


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


@declare.kernel
def _vecdot(x1: Native, x2: Native) -> Native:
    # A product of two long vectors needs no third one in between.
    return (
        _matmul(x1, x2) if x1.dtype in FULL and x1.ndim == x2.ndim == 1 else _default_vecdot(x1, x2)
    )


def drifts(x: Native, **options: Any) -> bool:
    """Whether a decomposition would add up more single-precision products than it can."""
    return x.dtype in SINGLE and x.is_cpu and any(exceeds(n, LONG) for n in x.shape[-2:])


def _in_double(own: Function, x: Native, *args: Any, **kwargs: Any) -> Any:
    def restored(part: Native) -> Native:
        return part.to(torch.complex64 if part.is_complex() else torch.float32)

    result = own(x.to(torch.promote_types(x.dtype, torch.float64)), *args, **kwargs)
    if isinstance(result, tuple):
        return type(result)([restored(part) for part in result])
    return restored(result)


def _needs_rule(x: Native, **options: Any) -> bool:
    """PyTorch's derivatives of vectors are NaN if any values repeat. Dynamo takes no rule."""
    return not is_dynamo_compiling() and is_recording(x)


@declare.kernel
def _svd(x: Native, full_matrices: bool) -> tuple[Native, Native, Native]:
    own = functools.partial(torch.linalg.svd, full_matrices=full_matrices)
    own = functools.partial(_in_double, own) if drifts(x) else own
    return _rules.attached(_rules.svd, own, x) if _needs_rule(x) else own(x)


declare.native(torch.linalg, "eigh", unless=_needs_rule)
declare.native(torch.linalg, "qr", "mode", unless=drifts)
declare.native(
    torch.linalg, "svd", "full_matrices", unless=lambda x, **_: drifts(x) or _needs_rule(x)
)
declare.native(torch.linalg, "svdvals", unless=drifts)
declare.kernels(
    _eigh=lambda x: _rules.attached(_rules.eigh, torch.linalg.eigh, x),
    _qr=lambda x, mode: _in_double(torch.linalg.qr, x, mode),
    _svdvals=lambda x: _in_double(torch.linalg.svdvals, x),
)


@declare.kernel
def _pinv(x: Native, rtol: Any) -> Native:
    if drifts(x):
        return _in_double(_pinv, x, rtol)
    if not (x.is_complex() and is_compiling()):
        return torch.linalg.pinv(x, rtol=rtol)
    # Compiled, PyTorch's own loses a conjugation on the first call. So invert a real equivalent.
    real = torch.cat([torch.cat([x.real, -x.imag], -1), torch.cat([x.imag, x.real], -1)], -2)
    inverse = torch.linalg.pinv(real, rtol=rtol)
    rows, columns = x.shape[-2:]
    return torch.complex(inverse[..., :columns, :rows], inverse[..., columns:, :rows])
