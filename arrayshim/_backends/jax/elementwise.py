"""Elementwise functions. A mend of several operations is one jitted call."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from ..._core.naming import with_methods_of
from ..._core.types import Native, Scalar
from ..._formulas.complex import ComplexFunctions
from ..._formulas.floating import Floating
from .backend import backend, declare, dtypes, on_host, portable

Function = Callable[..., Native]

_complex, _floating = ComplexFunctions(backend), Floating(backend)
_REAL_SCALARS = (int, float)
_COMPLEX, _INTEGRAL = dtypes.complex, dtypes.integral
_WITH_SPECIAL_CASES = """acos acosh asin asinh atan atanh cos cosh exp expm1 log log10 log1p log2
    sin sinh sqrt tan tanh"""

declare.native(
    jnp,
    """bitwise_invert ceil conj floor imag isfinite isinf isnan logical_and logical_not logical_or
    logical_xor negative positive real reciprocal round signbit square trunc""",
)


# One operand


def _unary(name: str, own: Function, for_complex: Function) -> None:
    jitted = jax.jit(for_complex)

    def function(x: Native, /) -> Native:
        try:
            return jitted(x) if getattr(x, "dtype", None) in _COMPLEX else own(x)
        except Exception as error:
            declare.explain(name, error, x)
            raise

    declare.overrides(**{name: function})


@jax.jit
def _sign(x: Native) -> Native:
    if x.dtype in _COMPLEX:
        return _complex.sign(x)
    own = jnp.sign(x)
    return jnp.where(own == 0, 0, own)  # JAX keeps the sign of -0


def _with_special_cases(name: str) -> None:
    """XLA ignores the sign of a zero part, and gives NaN for most infinite input."""
    own = getattr(jnp, name)
    _unary(name, own, lambda z: _complex.with_special_cases(name, own, z))


_unary("abs", jnp.abs, lambda z: _complex.abs(jnp.abs, z))
_unary("sign", _sign, _sign)
for _name in _WITH_SPECIAL_CASES.split():
    _with_special_cases(_name)


# Two operands. JAX promotes them itself, since only that keeps a weak type weak.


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


def _binary(
    name: str, kernel: Function | None = None, integer: Callable[[int, Any], Any] = _typed
) -> None:
    own = getattr(jnp, name)
    kernel = kernel or own

    def function(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
        try:
            if type(x2) is int:
                return kernel(x1, integer(x2, x1))
            return kernel(integer(x1, x2) if type(x1) is int else x1, x2)
        except Exception as error:
            declare.explain(name, error, x1, x2)
            raise

    declare.overrides(**{name: with_methods_of(own, function)})


def _comparison(name: str) -> None:
    own = getattr(jnp, name)

    def function(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
        try:
            if type(x2) is int:
                if dtypes.fits(x2, getattr(x1, "dtype", None)):
                    return own(x1, _typed(x2, x1))
            elif type(x1) is not int:
                return own(x1, x2)
            elif dtypes.fits(x1, getattr(x2, "dtype", None)):
                return own(_typed(x1, x2), x2)
            return own(*portable.comparable(x1, x2))
        except Exception as error:
            declare.explain(name, error, x1, x2)
            raise

    declare.overrides(**{name: function})


@jax.jit
def _divide(x1: Native, x2: Native) -> Native:
    dtype = jax.eval_shape(jnp.divide, x1, x2).dtype
    if dtype not in dtypes.real_floating:
        return jnp.divide(x1, x2)
    # XLA multiplies by the reciprocal of a broadcast or constant divisor, which is not
    # correctly rounded and can underflow. It cannot if the divisor depends on the dividend.
    a, b = [x if x.dtype in dtypes.real_floating else x.astype(dtype) for x in (x1, x2)]
    return jnp.divide(a, jnp.where(jnp.isnan(a), a, b))


@jax.jit
def _floor_divide(x1: Native, x2: Native) -> Native:
    own = jnp.floor_divide(x1, x2)
    if own.dtype not in dtypes.real_floating:
        return own
    # JAX follows Python at infinities, loses a zero's sign, and in 0.8 gives NaN for x // 0.
    a, b = portable.promote(x1, x2)
    exact = jax.lax.stop_gradient(_divide(a, b))
    is_special = jnp.isinf(a) | jnp.isinf(b) | (b == 0)
    return jnp.where(is_special, jnp.floor(exact), jnp.copysign(own, exact))


@jax.jit
def _remainder(x1: Native, x2: Native) -> Native:
    own = jnp.remainder(x1, x2)
    if own.dtype not in dtypes.real_floating:
        return own
    return _floating.mend_remainder(own, jnp.astype(x2, own.dtype))


def _additive(name: str) -> None:
    own = getattr(jnp, name)

    def kernel(x1: Native | Scalar, x2: Native | Scalar) -> Native:
        # Under jit, XLA drops the addition of a constant zero, though -0 + 0 is +0.
        if type(x2) in _REAL_SCALARS and x2 == 0 and isinstance(x1, jax.core.Tracer):
            x2 = jax.lax.optimization_barrier(x2)
        elif type(x1) in _REAL_SCALARS and x1 == 0 and isinstance(x2, jax.core.Tracer):
            x1 = jax.lax.optimization_barrier(x1)
        return own(x1, x2)

    _binary(name, kernel)


_additive("add")
_additive("subtract")
_binary("divide", _divide, integer=_float_for)
_binary("floor_divide", _floor_divide)
_binary("remainder", _remainder)
for _name in ("and", "left_shift", "or", "right_shift", "xor"):
    _binary(f"bitwise_{_name}")
for _name in ("maximum", "minimum", "multiply", "pow"):
    _binary(_name)
for _name in ("atan2", "copysign", "hypot", "logaddexp", "nextafter"):
    _binary(_name, integer=_float_for)
for _name in ("equal", "greater", "greater_equal", "less", "less_equal", "not_equal"):
    _comparison(_name)


# Three operands


@declare.override
def clip(x: Native, /, min: Any = None, max: Any = None) -> Native:
    if type(min) is type(max) is float and getattr(x, "dtype", None) in dtypes.real_floating:
        return jnp.clip(x, min, max)
    return declare.checked.clip(x, min, max)  # JAX would promote `x` to the dtype of the bounds


@declare.kernel
def _clip(x: Native, low: Any, high: Any) -> Native:
    return jnp.clip(x, *[_typed(b, x) if type(b) is int else b for b in (low, high)])


@declare.override
def where(
    condition: Native, x1: Native | Scalar = None, x2: Native | Scalar = None, /, **kwargs: Any
) -> Native:
    try:
        if type(x2) is int:
            return jnp.where(condition, x1, _typed(x2, x1), **kwargs)
        return jnp.where(condition, _typed(x1, x2) if type(x1) is int else x1, x2, **kwargs)
    except Exception as error:
        if x1 is not None:  # alone, the condition asks for JAX's `nonzero`
            declare.explain("where", error, condition, x1, x2)
        raise
