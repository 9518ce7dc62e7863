"""Derivatives in place of MLX's, which square an operand and so overflow, or lack digits."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ...._assembly.elementwise import Kernel
from ...._core.types import Native
from ...._formulas.slopes import Slopes
from ..backend import backend
from ..support.rules import as_tuple, mapped_first, with_derivative
from ..support.tracing import is_shapeless, is_traced

# It gets an operand's tangent, all the operands and the value, and gives the value's tangent.
Rule = Callable[..., Native]

_xp, _slopes = backend.xp, Slopes(backend)


def _with_rules(own: Kernel, *rules: Rule) -> Kernel:
    """A real or holomorphic function of operands of one shape, with a rule for each."""
    function: Any = mx.custom_function(own)

    @function.jvp
    def forward(operands: Any, tangents: Any) -> Native:
        operands = as_tuple(operands)
        value, pairs = function(*operands), zip(rules, as_tuple(tangents), strict=True)
        first, *rest = [rule(t, *operands, value) for rule, t in pairs if t is not None]
        return sum(rest, first)

    @function.vjp
    def backward(operands: Any, cotangent: Native, value: Native) -> Any:
        return [mx.conj(rule(mx.conj(cotangent), *as_tuple(operands), value)) for rule in rules]

    @function.vmap
    def mapped(operands: Any, axes: Any) -> tuple[Native, int]:
        return function(*mapped_first(operands, axes)), 0

    return function


# A shapeless graph cannot hold a rule, so each of these has something else for that.


def mended(name: str, own: Kernel) -> Kernel:
    """A function of one operand, with the derivative of that name."""
    slope = getattr(_slopes, name)
    ruled = _with_rules(own, lambda tangent, x, value: tangent * slope(x, value))
    return lambda x: ruled(x) if is_traced(x) and not is_shapeless() else own(x)


_divide = _with_rules(
    mx.divide,
    lambda tangent, a, b, value: divide(tangent, b),
    lambda tangent, a, b, value: -tangent * divide(value, b),
)


def divide(a: Native, b: Native) -> Native:
    if is_traced(b) and not is_shapeless():
        return _divide(*mx.broadcast_arrays(a, b))
    return mx.divide(a, b)


def _symmetric(own: Kernel, slope: Kernel, sign: int, when_shapeless: Kernel) -> Kernel:
    """The derivative in the second operand is `sign` times that in the first, with both swapped."""
    ruled = _with_rules(
        own,
        lambda tangent, a, b, value: tangent * slope(a, b),
        lambda tangent, a, b, value: tangent * (sign * slope(b, a)),
    )

    def kernel(a: Native, b: Native) -> Native:
        if not (is_traced(a) or is_traced(b)):
            return own(a, b)
        return when_shapeless(a, b) if is_shapeless() else ruled(*mx.broadcast_arrays(a, b))

    return kernel


atan2 = _symmetric(mx.arctan2, _slopes.atan2, -1, mx.arctan2)


def hypot(own: Kernel, formula: Kernel) -> Kernel:
    return _symmetric(own, _slopes.hypot, 1, formula)


_modulus = with_derivative(mx.abs, lambda z, value, dz: (mx.real(mx.conj(_xp.sign(z)) * dz),))


def modulus(z: Native) -> Native:
    """MLX's complex `abs` has a second derivative of 0."""
    if not is_traced(z):
        return mx.abs(z)
    return _xp.hypot(mx.real(z), mx.imag(z)) if is_shapeless() else _modulus(z)[0]
