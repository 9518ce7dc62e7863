"""`det` and `slogdet`.

PyTorch's `det` multiplies the pivots as they come, so a partial product can leave the range. Its
second derivative is wrong at a singular matrix, and under `torch.func` NaN at the identity.
"""

from __future__ import annotations

import math

import torch

from ...._core.types import Native
from ...._formulas.determinants import Determinants
from ...._formulas.elimination import Elimination
from ..backend import backend, declare, dtypes
from ..private import is_compiling, is_forward
from ..support.recording import is_recording, may_be_transformed
from .keywords import take_keywords
from .sizes import exceeds

_own, _shared = torch.linalg.det, Determinants(backend)
_DOUBLE = {torch.float32: torch.float64, torch.complex64: torch.complex128}
_FEW = 12  # no product of so many float32 pivots leaves the range of float64 and comes back
_MANTISSAS = 100  # a product of so many is a normal number
_CORNER = 3  # the order of the block that is expanded as a polynomial


def _signed(pivots: Native, exchanges: Native) -> Native:
    """Each is negated if rows were exchanged to find it."""
    places = torch.arange(1, pivots.shape[-1] + 1, device=pivots.device)
    return torch.where(exchanges == places, pivots, -pivots)


def _in_double(x: Native) -> Native:
    """On the CPU this is quicker than balancing the matrix."""
    return x.to(_DOUBLE[x.dtype]) if x.dtype in _DOUBLE and x.is_cpu else x


def _pivots(x: Native) -> Native:
    factors, exchanges, _ = torch.linalg.lu_factor_ex(x.mT)  # which is LAPACK's layout
    return _signed(factors.diagonal(0, -2, -1), exchanges)


def _lacks_lu(x: Native) -> bool:
    """On an Apple GPU, it takes no complex numbers."""
    return x.is_complex() and not backend.has_float64(x.device)


def _value(x: Native) -> Native:
    order = x.shape[-1]
    if (wide := _in_double(x)) is not x:
        return (_own(wide) if exceeds(_FEW + 1, order) else _value(wide)).to(x.dtype)
    if exceeds(2 if x.is_complex() else 3, order):
        return _own(x)
    pivots = _pivots(x)
    if is_compiling() or x.is_complex() or may_be_transformed(x) or not exceeds(_MANTISSAS, order):
        return _shared.product(pivots)
    mantissas, exponents = pivots.frexp()
    return mantissas.prod(-1).ldexp(exponents.sum(-1))


def _expanded(x: Native) -> Native:
    """By cofactors, for an order of 1 to 3."""
    rows = x.unbind(-2)
    if len(rows) == 3:
        return (rows[0] * torch.linalg.cross(rows[1], rows[2])).sum(-1)
    if len(rows) == 2:
        return x[..., 0, 0] * x[..., 1, 1] - x[..., 0, 1] * x[..., 1, 0]
    return x[..., 0, 0]


def _eliminated(x: Native) -> tuple[Native, Native]:
    """The determinant of a balanced matrix, as a factor and the logarithm of a constant one.

    Elimination stops short of the last columns, where the zero pivots of a singular matrix are.
    """
    lead = x.shape[-1] - _CORNER
    real = dtypes.real_of(x.dtype)
    # Adding arbitrary multiples of the last columns makes the others independent, if any can be.
    arbitrary = torch.arange(1, _CORNER * lead + 1, dtype=real, device=x.device).square().sin()
    last = x[..., lead:]
    first = x[..., :lead] + last @ arbitrary.view(_CORNER, lead).to(x.dtype)

    # With a still lower rank, the derivatives up to the third are 0.
    trial = torch.linalg.lu_factor_ex(first.detach())[0].diagonal(0, -2, -1)
    is_flat = trial.abs().amin(-1) < dtypes.finfo(real).eps ** 2
    identity = torch.eye(lead + _CORNER, lead, dtype=x.dtype, device=x.device)
    first = torch.where(is_flat[..., None, None], identity, first)
    factors, exchanges, _ = torch.linalg.lu_factor_ex(first)  # `lu` has no rule for vmap
    order, lower, upper = torch.lu_unpack(factors, exchanges)

    last = order.mT @ last
    solved = torch.linalg.solve_triangular(
        lower[..., :lead, :], last[..., :lead, :], upper=False, unitriangular=True
    )
    corner = last[..., lead:, :] - lower[..., lead:, :] @ solved
    pivots = _signed(upper.diagonal(0, -2, -1), exchanges)
    sizes = pivots.detach().abs()
    factor = (pivots / sizes).prod(-1) * _expanded(corner)
    return factor, torch.where(is_flat, -math.inf, sizes.log().sum(-1))


def _change(x: Native) -> Native:
    """Zero, with the derivatives of the determinant."""
    logarithm: Native = 0
    for axis in (-1, -2):  # balance the rows, and then the columns
        sizes = x.detach().abs().amax(axis, True)
        unit = _shared.power_of_two(torch.where(sizes == 0, 1, sizes))
        x, logarithm = x * unit.reciprocal(), logarithm + unit.log2().sum((-2, -1))
    if exceeds(_CORNER + 1, x.shape[-1]):
        factor = _expanded(x)
    else:
        factor, of_pivots = _eliminated(x)
        logarithm = logarithm + of_pivots / math.log(2)
    root = (logarithm / 2).exp2().clamp_max(dtypes.finfo(x.dtype).max)
    zero = (factor - factor.detach()) * root * root
    return torch.where(zero == 0, zero, 0)  # it is NaN unless `x` is finite


@declare.kernel
def _det(x: Native) -> Native:
    if _lacks_lu(x):
        return _shared.product(Elimination(backend).signed_pivots(x))
    if not (is_recording(x) and x.shape[-1]):
        return _value(x)
    return _value(x.detach()) + _change(x)


@declare.kernel
def _slogdet(x: Native) -> tuple[Native, Native]:
    if _lacks_lu(x):
        return _shared.from_pivots(Elimination(backend).signed_pivots(x))
    wide = _in_double(x)
    if is_forward():  # PyTorch's forward rule takes the factors for constants
        sign, logarithm = _shared.from_pivots(_pivots(wide))
    else:
        sign, logarithm = torch.linalg.slogdet(wide)
    return (sign, logarithm) if wide is x else (sign.to(x.dtype), logarithm.float())


@declare.kernel
def _balanced_det(x: Native) -> Native:
    return _det(x) if x.dtype in _DOUBLE and x.is_cpu else _shared.det(_det, x)


@declare.kernel
def _balanced_slogdet(x: Native) -> tuple[Native, Native]:
    return _slogdet(x) if x.dtype in _DOUBLE and x.is_cpu else _shared.slogdet(_slogdet, x)


take_keywords("det slogdet")
