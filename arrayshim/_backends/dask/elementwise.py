"""Elementwise functions: those of `arrayshim.numpy`, on each block."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np

from ..._core.lattice import SCALAR_RANK
from ..._core.naming import named
from ..._core.types import Native, Scalar
from ..numpy.namespace import xp as eager
from .backend import as_dask
from .blocks import elementwise


def _with_scalars(function: Callable[..., Any], scalars: dict[int, Any], *blocks: Any) -> Any:
    operands = list(blocks)
    for position, scalar in scalars.items():
        operands.insert(position, scalar)
    return function(*operands)


def _map(name: str, *operands: Any) -> Native:
    scalars = {i: x for i, x in enumerate(operands) if x is None or type(x) in SCALAR_RANK}
    if len(scalars) == len(operands):
        del scalars[0]
    arrays = [as_dask(x) for i, x in enumerate(operands) if i not in scalars]
    kernel = functools.partial(_with_scalars, getattr(eager, name), scalars)
    # NumPy refuses bad dtypes and integers out of range even without elements.
    with np.errstate(all="ignore"):
        dtype = kernel(*[np.empty(0, x.dtype) for x in arrays]).dtype
    return elementwise(kernel, *arrays, dtype=dtype, name=name)


def _dasks_own(name: str) -> Any:
    """For `out=`, `where=` and the like. Dask has only NumPy's older names."""
    return getattr(da, name, None) or getattr(da, getattr(np, name).__name__)


def _unary(name: str) -> Callable[..., Native]:
    def function(x: Native, /, *args: Any, **kwargs: Any) -> Native:
        return _dasks_own(name)(x, *args, **kwargs) if args or kwargs else _map(name, x)

    return named(name, function)


def _binary(name: str) -> Callable[..., Native]:
    def function(x1: Native | Scalar, x2: Native | Scalar, /, **kwargs: Any) -> Native:
        return _dasks_own(name)(x1, x2, **kwargs) if kwargs else _map(name, x1, x2)

    return named(name, function)


def clip(
    x: Native, /, min: Native | Scalar | None = None, max: Native | Scalar | None = None
) -> Native:
    """Limit the elements of `x` to a range, keeping its dtype."""
    return _map("clip", as_dask(x), min, max)


def where(condition: Native, /, x: Native | Scalar = None, y: Native | Scalar = None) -> Native:
    """Choose from `x` where the condition holds, and from `y` elsewhere."""
    if x is None and y is None:
        return da.where(condition)
    if x is None or y is None:
        raise ValueError("where() needs both values or neither.")
    return _map("where", as_dask(condition), x, y)


abs = _unary("abs")
acos = _unary("acos")
acosh = _unary("acosh")
asin = _unary("asin")
asinh = _unary("asinh")
atan = _unary("atan")
atanh = _unary("atanh")
bitwise_invert = _unary("bitwise_invert")
ceil = _unary("ceil")
conj = _unary("conj")
cos = _unary("cos")
cosh = _unary("cosh")
exp = _unary("exp")
expm1 = _unary("expm1")
floor = _unary("floor")
imag = _unary("imag")
isfinite = _unary("isfinite")
isinf = _unary("isinf")
isnan = _unary("isnan")
log = _unary("log")
log10 = _unary("log10")
log1p = _unary("log1p")
log2 = _unary("log2")
logical_not = _unary("logical_not")
negative = _unary("negative")
positive = _unary("positive")
real = _unary("real")
reciprocal = _unary("reciprocal")
round = _unary("round")
sign = _unary("sign")
signbit = _unary("signbit")
sin = _unary("sin")
sinh = _unary("sinh")
sqrt = _unary("sqrt")
square = _unary("square")
tan = _unary("tan")
tanh = _unary("tanh")
trunc = _unary("trunc")

add = _binary("add")
atan2 = _binary("atan2")
bitwise_and = _binary("bitwise_and")
bitwise_left_shift = _binary("bitwise_left_shift")
bitwise_or = _binary("bitwise_or")
bitwise_right_shift = _binary("bitwise_right_shift")
bitwise_xor = _binary("bitwise_xor")
copysign = _binary("copysign")
divide = _binary("divide")
equal = _binary("equal")
floor_divide = _binary("floor_divide")
greater = _binary("greater")
greater_equal = _binary("greater_equal")
hypot = _binary("hypot")
less = _binary("less")
less_equal = _binary("less_equal")
logaddexp = _binary("logaddexp")
logical_and = _binary("logical_and")
logical_or = _binary("logical_or")
logical_xor = _binary("logical_xor")
maximum = _binary("maximum")
minimum = _binary("minimum")
multiply = _binary("multiply")
nextafter = _binary("nextafter")
not_equal = _binary("not_equal")
pow = _binary("pow")
remainder = _binary("remainder")
subtract = _binary("subtract")
