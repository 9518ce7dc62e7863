"""Elementwise functions of several operands.

JAX promotes them itself, since only that keeps a weak type weak.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from ...._assembly.own_arguments import CLIP_ALIASES
from ...._core.types import Native, Scalar
from ...._formulas.floating import Floating
from ..backend import backend, declare, dtypes, on_host, portable
from .fusion import fenced, with_nan_of
from .rules import Function, as_one_call, on_dtypes, with_rules
from .signs import INT32, compared, require_signed_fit
from .unary import formulas, slopes

_floating = Floating(backend)
_REAL_SCALARS = (int, float)
_COMPLEX, _INTEGRAL, _REAL = dtypes.complex, dtypes.integral, dtypes.real_floating
_ANY_COMPLEX = _COMPLEX | {complex}
_SINGLE_OR_DOUBLE = dtypes.among("float32", "float64")

declare.native(jnp, "logical_and logical_or logical_xor")


def _typed(number: int, other: Any) -> Any:
    """JAX wraps a Python integer that is out of range, and takes none beyond the default dtype."""
    dtype = getattr(other, "dtype", None)
    if dtype in _INTEGRAL and not getattr(other, "weak_type", False):
        dtypes.require_fit(number, dtype)
        return number if -(2**31) <= number < 2**31 else on_host(number, dtype)
    return number if -(2**31) <= number < 2**31 or dtype in _INTEGRAL else float(number)


def _float_for(number: int, other: Any) -> Any:
    if getattr(other, "dtype", None) in _INTEGRAL:
        return on_host(float(number), dtypes.floating(other.dtype))
    return float(number)


KERNELS: dict[str, Function] = {}  # by name


def _binary(
    name: str,
    kernel: Function | None = None,
    integer: Callable[[int, Any], Any] = _typed,
    *,
    minds_signs: bool = False,  # whether a uint32 that is read as negative would mislead it
) -> None:
    kernel = KERNELS[name] = kernel or getattr(jnp, name)

    def function(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
        if type(x2) is int:
            return kernel(x1, integer(x2, x1))
        result = kernel(integer(x1, x2) if type(x1) is int else x1, x2)
        if minds_signs and result.dtype is INT32:
            require_signed_fit((x1, x2))
        return result

    declare.overrides(**{name: function})


def _comparison(name: str) -> None:
    own = KERNELS[name] = getattr(jnp, name)
    exact = as_one_call(name, functools.partial(compared, own))

    def function(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
        if type(x2) is int:
            if dtypes.fits(x2, getattr(x1, "dtype", None)):
                return own(x1, _typed(x2, x1))
        elif type(x1) is not int:
            return exact(x1, x2)
        elif dtypes.fits(x1, getattr(x2, "dtype", None)):
            return own(_typed(x1, x2), x2)
        return own(*portable.comparable(x1, x2))

    declare.overrides(**{name: function})


def _quotient(a: Native, b: Native) -> Native:
    # XLA multiplies by the reciprocal of a broadcast or constant divisor, which is not correctly
    # rounded and can underflow. It cannot if the divisor depends on the dividend. It would also
    # turn (a / b) / c into a / (b * c), which can overflow.
    return fenced(jnp.divide(a, b if a.dtype in _COMPLEX else jnp.where(jnp.isnan(a), a, b)))


_mended_quotient = with_rules(
    _quotient,
    lambda tangent, value, a, b: tangent / b,
    lambda tangent, value, a, b: -tangent * _divide(value, b),  # JAX's squares `b`
)
_divide: Function = as_one_call("divide", on_dtypes(dtypes.inexact, jnp.divide, _mended_quotient))


@jax.jit
def _floor_divide(x1: Native, x2: Native) -> Native:
    own = jnp.floor_divide(x1, x2)
    if own.dtype not in dtypes.real_floating:
        return own
    # JAX follows Python at infinities, loses a zero's sign, and in 0.8 gives NaN for x // 0.
    a, b = portable.promote(x1, x2)
    exact = lax.stop_gradient(_divide(a, b))
    is_special = jnp.isinf(a) | jnp.isinf(b) | (b == 0)
    return jnp.where(is_special, jnp.floor(exact), jnp.copysign(own, exact))


@jax.jit
def _remainder(x1: Native, x2: Native) -> Native:
    own = jnp.remainder(x1, x2)
    if own.dtype not in dtypes.real_floating:
        return own
    # https://github.com/jax-ml/jax/issues/40028
    return _floating.mend_remainder(own, jnp.astype(x2, own.dtype))


def _additive(name: str) -> None:
    own = getattr(jnp, name)

    def kernel(x1: Native | Scalar, x2: Native | Scalar) -> Native:
        # Under jit, XLA drops the addition of a constant zero, though -0 + 0 is +0.
        if type(x2) in _REAL_SCALARS and x2 == 0 and isinstance(x1, jax.core.Tracer):
            x2 = lax.optimization_barrier(x2)
        elif type(x1) in _REAL_SCALARS and x1 == 0 and isinstance(x2, jax.core.Tracer):
            x1 = lax.optimization_barrier(x1)
        return own(x1, x2)

    _binary(name, kernel)


def _extreme(name: str) -> None:
    own = getattr(jnp, name)
    _binary(name, as_one_call(name, lambda a, b: with_nan_of(own(a, b), a, b)), minds_signs=True)


_mended_power = with_rules(
    functools.partial(formulas.pow, jnp.pow),
    lambda tangent, value, z, w: (
        tangent * w * _complex_power(z, jnp.where((z == 0) & (w == 0), 1, w) - 1)
    ),
    lambda tangent, value, z, w: tangent * (value * backend.xp.log(jnp.where(z == 0, 1, z))),
)
_complex_power: Function = as_one_call("pow", on_dtypes(_COMPLEX, jnp.pow, _mended_power))


def _pow(x1: Any, x2: Any) -> Native:
    dtype = getattr(x1, "dtype", type(x1))
    if type(x2) is int:  # JAX multiplies this out, and each factor can add half an ULP
        is_long = 16 < abs(x2) < 2**24 and dtype in _SINGLE_OR_DOUBLE
        return jnp.pow(x1, float(x2) if is_long else x2)
    if type(x2) is float and x2 == 2 and dtype in _ANY_COMPLEX:
        return jnp.pow(x1, 2)  # through a logarithm, the square of 3j is not real
    other = getattr(x2, "dtype", type(x2))
    if (dtype in _ANY_COMPLEX or other in _ANY_COMPLEX) and (other not in _INTEGRAL or x2.ndim):
        return _complex_power(x1, x2)
    return jnp.pow(x1, x2)


def _share(x: Native, y: Native) -> Native:
    """The part of `exp(x) + exp(y)` that is the first."""
    return lax.logistic(jnp.where(jnp.isinf(x) & (x == y), 0, x - y))


def _with_slopes(name: str, first: Function, second: Function) -> None:
    """JAX's own derivatives of these overflow or cancel, and hypot's second is wrong at ties."""
    own = getattr(jnp, name)
    mended = with_rules(
        own,
        lambda tangent, value, a, b: tangent * first(a, b),
        lambda tangent, value, a, b: tangent * second(a, b),
    )
    _binary(name, as_one_call(name, on_dtypes(_REAL, own, mended)), integer=_float_for)


_additive("add")
_additive("subtract")
_binary("divide", _divide, integer=_float_for)
_binary("pow", _pow)
_binary("floor_divide", _floor_divide, minds_signs=True)
_binary("remainder", _remainder, minds_signs=True)
_binary("bitwise_right_shift", minds_signs=True)
_extreme("maximum")
_extreme("minimum")
_with_slopes("atan2", slopes.atan2, lambda y, x: -slopes.atan2(x, y))
_with_slopes("hypot", slopes.hypot, lambda x, y: slopes.hypot(y, x))
_with_slopes("logaddexp", _share, lambda x, y: _share(y, x))
for _name in ("bitwise_and", "bitwise_left_shift", "bitwise_or", "bitwise_xor", "multiply"):
    _binary(_name)
for _name in ("copysign", "nextafter"):
    _binary(_name, integer=_float_for)
for _name in ("equal", "greater", "greater_equal", "less", "less_equal", "not_equal"):
    _comparison(_name)


# Three operands


@jax.jit
def clipped(x: Native, low: Any, high: Any) -> Native:
    bounds = [bound for bound in (low, high) if bound is not None]
    return with_nan_of(jnp.clip(x, low, high), x, *bounds)


declare.own_arguments("clip", aliases=CLIP_ALIASES)  # JAX would promote `x` to the bounds' dtype


@declare.kernel
def _clip(x: Native, low: Any, high: Any) -> Native:
    return clipped(x, *[_typed(b, x) if type(b) is int else b for b in (low, high)])


@declare.override
def where(
    condition: Native, x1: Native | Scalar = None, x2: Native | Scalar = None, /, **kwargs: Any
) -> Native:
    if type(x2) is int:
        return jnp.where(condition, x1, _typed(x2, x1), **kwargs)
    result = jnp.where(condition, _typed(x1, x2) if type(x1) is int else x1, x2, **kwargs)
    if x1 is not None and result.dtype is INT32:
        require_signed_fit((x1, x2))
    return result
