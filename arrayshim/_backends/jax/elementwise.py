"""Elementwise functions. A mend of several operations is one jitted call."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from ..._core.naming import named, with_methods_of
from ..._core.types import Native, Scalar
from ..._formulas.complex import ComplexFunctions
from ..._formulas.elementwise import Elementwise
from .backend import backend, dtypes, on_host

Binary = Callable[..., Native]

_complex, _elementwise = ComplexFunctions(backend), Elementwise(backend)
_REAL_SCALARS = (int, float)
_COMPLEX, _INTEGRAL = dtypes.complex, dtypes.integral


def _mend_complex(name: str, mended: Callable[[Native], Native]) -> Callable[..., Native]:
    own, jitted = getattr(jnp, name), jax.jit(mended)

    def function(x: Native, /) -> Native:
        return jitted(x) if getattr(x, "dtype", None) in _COMPLEX else own(x)

    return named(name, function)


def _with_special_cases(name: str) -> Callable[..., Native]:
    """XLA ignores the sign of a zero part, and gives NaN for most infinite input."""
    return _mend_complex(name, lambda z: _complex.with_special_cases(name, getattr(jnp, name), z))


abs = _mend_complex("abs", lambda z: _complex.abs(jnp.abs, z))
acos = _with_special_cases("acos")
acosh = _with_special_cases("acosh")
asin = _with_special_cases("asin")
asinh = _with_special_cases("asinh")
atan = _with_special_cases("atan")
atanh = _with_special_cases("atanh")
cos = _with_special_cases("cos")
cosh = _with_special_cases("cosh")
exp = _with_special_cases("exp")
expm1 = _with_special_cases("expm1")
log = _with_special_cases("log")
log10 = _with_special_cases("log10")
log1p = _with_special_cases("log1p")
log2 = _with_special_cases("log2")
sin = _with_special_cases("sin")
sinh = _with_special_cases("sinh")
sqrt = _with_special_cases("sqrt")
tan = _with_special_cases("tan")
tanh = _with_special_cases("tanh")


@jax.jit
def _sign(x: Native) -> Native:
    if x.dtype in _COMPLEX:
        return _complex.sign(x)
    own = jnp.sign(x)
    return jnp.where(own == 0, 0, own)  # JAX keeps the sign of -0


def sign(x: Native, /) -> Native:
    """-1, 0 or 1, or for a complex number the point on the unit circle in its direction."""
    return _sign(x)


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
    name: str, kernel: Binary | None = None, integer: Callable[[int, Any], Any] = _typed
) -> Binary:
    own = getattr(jnp, name)
    kernel = kernel or own

    def function(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
        if type(x2) is int:
            x2 = integer(x2, x1)
        elif type(x1) is int:
            x1 = integer(x1, x2)
        return kernel(x1, x2)

    return with_methods_of(own, named(name, function))


def _comparison(name: str) -> Binary:
    own = getattr(jnp, name)

    def function(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
        if type(x2) is int:
            if not dtypes.fits(x2, getattr(x1, "dtype", None)):
                return own(*_elementwise.comparable(x1, x2))
            x2 = _typed(x2, x1)
        elif type(x1) is int:
            if not dtypes.fits(x1, getattr(x2, "dtype", None)):
                return own(*_elementwise.comparable(x1, x2))
            x1 = _typed(x1, x2)
        return own(x1, x2)

    return named(name, function)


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
    a, b = _elementwise.promote(x1, x2)
    exact = jax.lax.stop_gradient(divide(a, b))
    is_special = jnp.isinf(a) | jnp.isinf(b) | (b == 0)
    return jnp.where(is_special, jnp.floor(exact), jnp.copysign(own, exact))


@jax.jit
def _remainder(x1: Native, x2: Native) -> Native:
    own = jnp.remainder(x1, x2)
    if own.dtype not in dtypes.real_floating:
        return own
    return _elementwise.mend_remainder(own, jnp.astype(x2, own.dtype))


def _additive(name: str) -> Binary:
    own = getattr(jnp, name)

    def kernel(x1: Native | Scalar, x2: Native | Scalar) -> Native:
        # Under jit, XLA drops the addition of a constant zero, though -0 + 0 is +0.
        if type(x2) in _REAL_SCALARS and x2 == 0 and isinstance(x1, jax.core.Tracer):
            x2 = jax.lax.optimization_barrier(x2)
        elif type(x1) in _REAL_SCALARS and x1 == 0 and isinstance(x2, jax.core.Tracer):
            x1 = jax.lax.optimization_barrier(x1)
        return own(x1, x2)

    return _binary(name, kernel)


add = _additive("add")
bitwise_and = _binary("bitwise_and")
bitwise_left_shift = _binary("bitwise_left_shift")
bitwise_or = _binary("bitwise_or")
bitwise_right_shift = _binary("bitwise_right_shift")
bitwise_xor = _binary("bitwise_xor")
floor_divide = _binary("floor_divide", _floor_divide)
maximum = _binary("maximum")
minimum = _binary("minimum")
multiply = _binary("multiply")
pow = _binary("pow")
remainder = _binary("remainder", _remainder)
subtract = _additive("subtract")

atan2 = _binary("atan2", integer=_float_for)
copysign = _binary("copysign", integer=_float_for)
divide = _binary("divide", _divide, integer=_float_for)
hypot = _binary("hypot", integer=_float_for)
logaddexp = _binary("logaddexp", integer=_float_for)
nextafter = _binary("nextafter", integer=_float_for)

equal = _comparison("equal")
greater = _comparison("greater")
greater_equal = _comparison("greater_equal")
less = _comparison("less")
less_equal = _comparison("less_equal")
not_equal = _comparison("not_equal")


def clip(
    x: Native, /, min: Native | Scalar | None = None, max: Native | Scalar | None = None
) -> Native:
    """Limit the elements of `x` to a range, keeping its dtype."""
    if not (type(min) is type(max) is float and x.dtype in dtypes.real_floating):
        # JAX would promote `x` to the dtype of the bounds.
        bounds = (
            _elementwise.clip_bound(x, min, lower=True),
            _elementwise.clip_bound(x, max, lower=False),
        )
        min, max = [_typed(bound, x) if type(bound) is int else bound for bound in bounds]
    return jnp.clip(x, min, max)


def where(
    condition: Native, x1: Native | Scalar = None, x2: Native | Scalar = None, /, **kwargs: Any
) -> Native:
    """Choose from `x1` where the condition holds, and from `x2` elsewhere."""
    if type(x2) is int:
        x2 = _typed(x2, x1)
    elif type(x1) is int:
        x1 = _typed(x1, x2)
    return jnp.where(condition, x1, x2, **kwargs)
