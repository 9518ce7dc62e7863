"""The determinant.

PyTorch's own multiplies the pivots as they come, so a partial product can leave the range. Its
second derivative is wrong at a singular matrix, and under `torch.func` NaN at the identity.
"""

from __future__ import annotations

import math

import torch
from torch.compiler import is_compiling

from ..._core.types import Native
from ..._formulas.scaling import Scaling
from .backend import backend, declare, dtypes, on_parts
from .keywords import widened
from .scaling import power_of_two
from .transforms import is_recording, may_be_transformed

_own, _scaling = torch.linalg.det, Scaling(backend)
_FEW = 12  # no product of so many float32 pivots leaves the range of float64 and comes back
_MANTISSAS = 100  # a product of so many is a normal number
_CORNER = 3  # the order of the block that is expanded as a polynomial


def _value(x: Native) -> Native:
    order = x.shape[-1]
    is_known = type(order) is int
    if is_known and order <= _FEW and x.dtype is torch.float32 and not x.is_mps:
        return _own(x.double()).float()
    if is_known and order <= (1 if x.is_complex() else 2):
        return _own(x)
    factors, swaps, _ = torch.linalg.lu_factor_ex(x.mT)  # LAPACK's layout, so without reordering
    pivots = factors.diagonal(0, -2, -1)
    pivots = torch.where(swaps == torch.arange(1, order + 1, device=x.device), pivots, -pivots)
    if is_compiling() or x.is_complex() or may_be_transformed(x) or order > _MANTISSAS:
        return _scaling.product(pivots)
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
    order, lower, upper = torch.linalg.lu(torch.where(is_flat[..., None, None], identity, first))

    last = order.mT @ last
    solved = torch.linalg.solve_triangular(
        lower[..., :lead, :], last[..., :lead, :], upper=False, unitriangular=True
    )
    corner = last[..., lead:, :] - lower[..., lead:, :] @ solved
    places = order.real.argmax(-1)
    swaps = (places[..., :, None] > places[..., None, :]).triu().sum((-2, -1))
    pivots = upper.diagonal(0, -2, -1)
    sizes = pivots.detach().abs()
    factor = (pivots / sizes).prod(-1) * _expanded(corner) * (1 - 2 * (swaps % 2))
    return factor, torch.where(is_flat, -math.inf, sizes.log().sum(-1))


def _change(x: Native) -> Native:
    """Zero, with the derivatives of the determinant."""
    logarithm = 0
    for axis in (-1, -2):  # balance the rows, and then the columns
        sizes = x.detach().abs().amax(axis, True)
        unit = power_of_two(torch.where(sizes == 0, 1, sizes))
        x, logarithm = x * unit.reciprocal(), logarithm + unit.log2().sum((-2, -1))
    if type(x.shape[-1]) is int and x.shape[-1] <= _CORNER:
        factor = _expanded(x)
    else:
        factor, of_pivots = _eliminated(x)
        logarithm = logarithm + of_pivots / math.log(2)
    root = (logarithm / 2).exp2().clamp_max(dtypes.finfo(x.dtype).max)
    return ((factor.detach() - factor) * root * root).nan_to_num(0).neg()


@declare.kernel
def _det(x: Native) -> Native:
    if not (is_recording(x) and x.shape[-1]):
        return _value(x)
    value, change = _value(x.detach()), _change(x)
    return on_parts(torch.add, value, change) if x.is_complex() else value + change


declare.overrides(det=widened("det"))
