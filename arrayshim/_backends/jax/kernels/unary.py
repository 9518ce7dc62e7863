"""Elementwise functions of one array."""

from __future__ import annotations

import functools

import jax.numpy as jnp

from ...._core.types import Native
from ...._formulas.complex import WITH_SPECIAL_CASES
from ...._formulas.slopes import Slopes
from ...._formulas.transcendental import Transcendental
from ..backend import backend, declare, dtypes
from .fusion import fenced
from .rules import Function, as_one_call, on_dtypes, with_rules


class _Values(Transcendental):
    def harmless(self, tabulated: Native, part: Native) -> Native:
        return part  # these are never differentiated, and XLA can then share work with the table


formulas, slopes = _Values(backend), Slopes(backend)

declare.native(
    jnp,
    """bitwise_invert ceil conj floor imag isfinite isinf isnan logical_not negative positive real
    round signbit square trunc""",
)


KERNELS: dict[str, Function] = {}  # by name


def _unary(name: str, for_real: Function, for_complex: Function) -> None:
    kernel = KERNELS[name] = as_one_call(
        name,
        lambda x: (for_complex if getattr(x, "dtype", None) in dtypes.complex else for_real)(x),
    )
    declare.overrides(**{name: lambda x, /: kernel(x)})


def _sign(x: Native) -> Native:
    own = jnp.sign(x)
    return jnp.where(own == 0, 0, own)  # JAX keeps the sign of -0


def _turn_of_sign(tangent: Native, value: Native, z: Native) -> Native:
    is_flat = ~jnp.isfinite(z) | (z == 0)
    z, value = jnp.where(is_flat, 1, z), jnp.where(is_flat, 0, value)
    return 1j * value * jnp.imag(tangent * backend.xp.reciprocal(z))


_unary("abs", jnp.abs, functools.partial(formulas.abs, jnp.abs))
_unary("sign", _sign, with_rules(formulas.sign, _turn_of_sign))
# JAX's derivative squares the operand, and a complex square that overflows has a NaN part.
_unary("reciprocal", jnp.reciprocal, with_rules(jnp.reciprocal, lambda t, y, z: -t * y * y))


def _log1p(x: Native) -> Native:
    return jnp.where(x < -0.25, jnp.log(1 + x), jnp.log1p(x))


def _atanh(x: Native) -> Native:
    return (_log1p(x) - _log1p(-x)) * 0.5


def _unfused(own: Function) -> Function:
    return lambda x: fenced(own(fenced(x))) if x.dtype == jnp.float32 else own(x)


# By name, the real dtypes that need a mend, and their formula.
_OF_REALS: dict[str, tuple[str, Function]] = {
    # XLA rounds `x - log(2)` in these.
    "sinh": ("float32 float64", formulas.sinh),
    "cosh": ("float32 float64", formulas.cosh),
    # Its log1p is 100 ULP off near -0.4, and so is what it builds on that.
    "log1p": ("float64", _log1p),
    "atanh": ("float64", _atanh),
    "exp": ("float32", _unfused(jnp.exp)),
    "expm1": ("float32 float64", _unfused(jnp.expm1)),
    # It is JAX's derivative that overflows or cancels in these, and in expm1.
    **{n: ("float32 float64", getattr(jnp, n)) for n in ("acos", "acosh", "asin", "asinh")},
}
# XLA's complex functions overflow early, and cancel near their zeros and poles.
# https://github.com/tensorflow/tensorflow/issues/116944
_OF_COMPLEX: dict[str, Function] = {
    **{n: getattr(formulas, n) for n in ("cos", "cosh", "exp", "expm1", "sin", "sinh")},
    **{n: getattr(formulas, n) for n in ("log", "tan", "tanh")},
    **{
        name: functools.partial(getattr(formulas, name), getattr(jnp, name))
        for name in ("atan", "atanh", "log1p")
    },
    "log2": functools.partial(formulas.log, base=2),
    "log10": functools.partial(formulas.log, base=10),
}


def _transcendental(name: str) -> None:
    own, slope = getattr(jnp, name), getattr(slopes, name)

    def of_complex(z: Native) -> Native:
        # XLA ignores the sign of a zero part, and gives NaN for most infinite input.
        return formulas.with_special_cases(name, _OF_COMPLEX.get(name, own), z)

    def complex_rule(tangent: Native, value: Native, z: Native) -> Native:
        is_flat = slopes.is_tabulated(name, z)
        found = slope(slopes.harmless(is_flat, z), slopes.harmless(is_flat, value))
        return tangent * jnp.where(is_flat, 0, found)

    for_real = own
    if name in _OF_REALS:
        names, formula = _OF_REALS[name]
        mended = with_rules(formula, lambda tangent, value, x: tangent * slope(x, value))
        for_real = on_dtypes(dtypes.among(*names.split()), own, mended)
    _unary(name, for_real, with_rules(of_complex, complex_rule))


for _name in WITH_SPECIAL_CASES:
    _transcendental(_name)
