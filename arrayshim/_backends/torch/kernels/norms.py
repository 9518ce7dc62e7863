"""Norms. PyTorch's own raise to the power in the dtype given, and add one element at a time.

See https://github.com/pytorch/pytorch/issues/68326
"""

from __future__ import annotations

import math
from typing import Any

import torch
from torch.linalg import vector_norm as _own

from ...._core.types import Native
from ...._formulas.blocks import BLOCK
from ..backend import backend, checked, declare, dtypes, portable
from .keywords import take_keywords
from .sizes import is_small, is_worth_a_look, rows_per_piece
from .statistics import AxisTuple, over_axes, take_reductions_keywords

_SINGLE = torch.float32
_HIGHEST_ORDER = 6  # float64 holds these powers of every float32
_RUN = 128
# Beside the square of such a norm, no number of lost squares counts.
_LEAST_SOUND_NORM = {torch.float32: 1e-9, torch.float64: 1e-135}
_default_vector_norm = declare.default("_vector_norm")
_default_matrix_norm = declare.default("_matrix_norm")


def _in_double(x: Native, axes: AxisTuple | int | None, keepdims: bool, ord: float) -> Native:
    if math.isinf(ord) or (ord in (0, 1) and is_small(x, BLOCK)):
        return _own(x, ord, axes, keepdims)
    if x.dtype is _SINGLE and abs(ord) <= _HIGHEST_ORDER:
        return _own(x.double(), ord, axes, keepdims).float()
    if x.dtype is _SINGLE:
        return _in_double(x.double(), axes, keepdims, ord).float()
    if 0 <= ord <= 1 or not x.numel():  # such a power only brings a number nearer to 1
        return _own(x, ord, axes, keepdims)
    if ord == 2:  # a first try is near enough, even if it ends as infinity or 0
        unit = portable.power_of_two(_own(x.detach(), 2, axes, True), 2.0**600)
    else:  # the term that counts for most becomes 1
        size = _own(x.detach(), math.copysign(math.inf, ord), axes, True)
        unit = size.clamp(2.0**-1022, 2.0**1022)
    norm = _own(x / unit, ord, axes, keepdims)
    return norm * unit.view_as(norm)


def _by_runs(x: Native) -> Native:
    """The Euclidean norm of a vector, unless a square leaves the range. Short sums do not drift."""
    whole = len(x) - len(x) % _RUN
    runs = torch.cat([_own(x[:whole].view(-1, _RUN), dim=1), x[whole:]])
    return _in_double(runs, None, False, 2)


def _of_reals(x: Native, axes: AxisTuple, keepdims: bool, ord: float) -> Native:
    is_whole = ord == 2 and len(axes) == x.ndim and x.dtype in _LEAST_SOUND_NORM and not keepdims
    if is_whole and is_worth_a_look(x) and x.is_contiguous():
        norm = _by_runs(x.view(-1))
        if _LEAST_SOUND_NORM[x.dtype] < norm < math.inf:
            return norm
    if ord < 1 or not (rows := rows_per_piece(x)):
        return _in_double(x, axes, keepdims, ord)
    norms = torch.cat([_of_reals(piece, axes, True, ord) for piece in x.split(rows)])
    norms = _in_double(norms, (0,), True, ord) if 0 in axes else norms
    return norms if keepdims else norms.squeeze(axes)


@declare.kernel
def _vector_norm(x: Native, axes: AxisTuple, keepdims: bool, ord: float) -> Native:
    if not axes or math.isinf(ord) or x.dtype not in dtypes.inexact:
        return over_axes(_own, x, axes, keepdims, ord=ord)
    if not (x.is_cpu or backend.has_float64(x.device)):
        return _default_vector_norm(x, axes, keepdims, ord)
    if not x.is_complex():
        return _of_reals(x, axes, keepdims, ord)
    if ord != 2:
        return _of_reals(x.abs(), axes, keepdims, ord)
    norm = _of_reals(torch.view_as_real(x.resolve_conj()), (*axes, x.ndim), keepdims, ord)
    return norm.squeeze(-1) if keepdims else norm


def _with_own_keywords(x: Native, dim: AxisTuple, keepdim: bool, **kwargs: Any) -> Native:
    dtype = kwargs.pop("dtype", None)
    x = x if dtype is None else x.to(dtype)
    return checked.linalg.vector_norm(x, axis=dim, keepdims=keepdim, **kwargs)


take_reductions_keywords("vector_norm", _with_own_keywords)


@declare.kernel
def _matrix_norm(x: Native, keepdims: bool, ord: Any) -> Native:
    if ord == "fro":
        return _vector_norm(x, (x.ndim - 2, x.ndim - 1), keepdims, 2)
    if is_small(x, BLOCK):
        return torch.linalg.matrix_norm(x, ord, keepdim=keepdims)
    return _default_matrix_norm(x, keepdims, ord)


def _own_matrix_norm(x: Native, *args: Any, keepdims: bool = False, **kwargs: Any) -> Native:
    return torch.linalg.matrix_norm(x, *args, **({"keepdim": True} if keepdims else {}), **kwargs)


take_keywords("matrix_norm", "ord", _own_matrix_norm)
