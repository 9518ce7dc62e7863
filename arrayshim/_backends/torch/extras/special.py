"""`arrayshim.special` on PyTorch. Its `ndtr`, `log_ndtr`, `i0` and `i1` are wrong in the tails."""

from __future__ import annotations

import math

import torch
from torch import special
from torch.nn import functional

from ...._core.types import Native
from ...._functions.extras_chapter import AxisTuple
from ..backend import backend
from ..private import is_compiling
from ..support.recording import may_be_transformed
from .declared import declare

_logsumexp_by_parts = declare.default("_logsumexp")
_erf_by_formula, _erfinv_by_formula = map(declare.default, ("_erf", "_erfinv"))
_ndtri_by_formula = declare.default("_ndtri")

declare.kernels(
    _erfc=special.erfc,
    _log_expit=functional.logsigmoid,
    _logit=special.logit,
    _positive_digamma=special.digamma,
    _positive_gammaln=special.gammaln,
)
# Their first or second derivatives are wrong at 0, in a tail or near a pole.
declare.shortcut("_digamma", special.digamma, torch.float32)  # in float64, so are its values
declare.shortcut("_gammaln", lambda x: special.gammaln(x).masked_fill_(x.isneginf(), -math.inf))
for _name in ("entr", "erfcx", "expit", "i0e", "i1e", "xlogy"):
    declare.shortcut(f"_{_name}", getattr(special, _name))
declare.shortcut_in_double("_gammainc", special.gammainc)
declare.shortcut_in_double("_gammaincc", special.gammaincc)


@declare.kernel
def _erf(x: Native) -> Native:
    # Inductor's vectorised float32 kernel bounds only the absolute error.
    is_rough = x.dtype is torch.float32 and is_compiling()
    return _erf_by_formula(x) if is_rough else special.erf(x)


@declare.kernel
def _erfinv(x: Native) -> Native:
    # Inductor's kernel loses up to 12 digits near -1 and 1.
    return _erfinv_by_formula(x) if is_compiling() else special.erfinv(x)


@declare.kernel
def _ndtri(x: Native) -> Native:
    # An Apple GPU has no kernel.
    return special.ndtri(x) if backend.has_float64(x.device) else _ndtri_by_formula(x)


@declare.kernel
def _logsumexp(x: Native, axes: AxisTuple, keepdims: bool) -> Native:
    if may_be_transformed(x) or not axes:  # its gradient is NaN if all are -inf
        return _logsumexp_by_parts(x, axes, keepdims)
    return torch.logsumexp(x, axes, keepdims)
