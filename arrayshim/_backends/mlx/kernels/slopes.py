"""Derivatives in place of MLX's, which square an operand and so overflow, or lack digits."""

from __future__ import annotations

from typing import Any

import mlx.core as mx

from ...._assembly.elementwise import Kernel
from ...._core.types import Native
from ...._formulas.slopes import elementwise_changes
from ..backend import backend
from ..support.rules import as_tuple, mapped_first, with_derivative
from ..support.tracing import is_shapeless, is_traced

_xp, _CHANGES = backend.xp, elementwise_changes(backend)


def _with_rules(own: Kernel, *rules: Any) -> Kernel:
    """A real or holomorphic function of operands of one shape, with a rule for each."""
    function: Any = mx.custom_function(own)

    @function.jvp
    def forward(operands: Any, tangents: Any) -> Native:
        operands = as_tuple(operands)
        value, pairs = function(*operands), zip(rules, as_tuple(tangents), strict=True)
        first, *rest = [rule(t, value, *operands) for rule, t in pairs if t is not None]
        return sum(rest, first)

    @function.vjp
    def backward(operands: Any, cotangent: Native, value: Native) -> Any:
        return [mx.conj(rule(mx.conj(cotangent), value, *as_tuple(operands))) for rule in rules]

    @function.vmap
    def mapped(operands: Any, axes: Any) -> tuple[Native, int]:
        return function(*mapped_first(operands, axes)), 0

    return function


def mended(name: str, own: Kernel, when_shapeless: Kernel | None = None) -> Kernel:
    """With the derivative of that name. A shapeless graph cannot hold a rule."""
    ruled = _with_rules(own, *_CHANGES[name])

    def kernel(*operands: Native) -> Native:
        if not any(map(is_traced, operands)):
            return own(*operands)
        if is_shapeless():
            return (when_shapeless or own)(*operands)
        return ruled(*mx.broadcast_arrays(*operands))

    return kernel


_divide, atan2 = mended("divide", mx.divide), mended("atan2", mx.arctan2)


def divide(a: Native, b: Native) -> Native:
    return _divide(a, b) if is_traced(b) else mx.divide(a, b)


_modulus = with_derivative(mx.abs, lambda z, value, dz: (mx.real(mx.conj(_xp.sign(z)) * dz),))


def modulus(z: Native) -> Native:
    """MLX's complex `abs` has a second derivative of 0."""
    if not is_traced(z):
        return mx.abs(z)
    return _xp.hypot(mx.real(z), mx.imag(z)) if is_shapeless() else _modulus(z)[0]
