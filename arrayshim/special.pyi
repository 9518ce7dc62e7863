# Generated from the definitions by `python tools/stubs.py`. Do not edit.

from typing import Any

from ._core.types import Axes, Native

def betainc(a: Native | float, b: Native | float, x: Native | float, /) -> Native:
    """The share of the beta function's integral for `a` and `b` that lies below `x`."""

def betaln(x1: Native | float, x2: Native | float, /) -> Native:
    """The logarithm of the magnitude of the beta function, whatever the operands' ratio."""

def chdtr(df: Native | float, x: Native | float, /) -> Native:
    """The probability that a chi-squared variable with `df` degrees of freedom is below `x`."""

def chdtrc(df: Native | float, x: Native | float, /) -> Native:
    """`1 - chdtr(df, x)`, also where that is tiny."""

def digamma(x: Native, /) -> Native:
    """The derivative of `gammaln`. It is -inf at 0, and NaN at the other poles."""

def entr(x: Native, /) -> Native:
    """`-x * log(x)`, but 0 at 0 and -inf below."""

def erf(x: Native, /) -> Native:
    """The error function."""

def erfc(x: Native, /) -> Native:
    """`1 - erf(x)`, also where that is tiny."""

def erfcx(x: Native, /) -> Native:
    """`exp(x * x) * erfc(x)`, also where the two are out of range."""

def erfinv(x: Native, /) -> Native:
    """The inverse of `erf`. It is NaN outside -1 to 1."""

def expit(x: Native, /) -> Native:
    """The logistic function, `1 / (1 + exp(-x))`."""

def gamma(x: Native, /) -> Native:
    """The gamma function. It is infinite at 0, and NaN at the other poles."""

def gammainc(a: Native | float, x: Native | float, /) -> Native:
    """The share of the gamma function's integral for `a` that lies below `x`."""

def gammaincc(a: Native | float, x: Native | float, /) -> Native:
    """`1 - gammainc(a, x)`, also where that is tiny."""

def gammaln(x: Native, /) -> Native:
    """The logarithm of the magnitude of the gamma function. It is infinite at the poles."""

def i0(x: Native, /) -> Native:
    """The modified Bessel function of order 0. As in SciPy, it is NaN at the infinities."""

def i0e(x: Native, /) -> Native:
    """`exp(-abs(x)) * i0(x)`, also where `i0` overflows."""

def i1(x: Native, /) -> Native:
    """The modified Bessel function of order 1. As in SciPy, it is NaN at the infinities."""

def i1e(x: Native, /) -> Native:
    """`exp(-abs(x)) * i1(x)`, also where `i1` overflows."""

def log_expit(x: Native, /) -> Native:
    """The logarithm of `expit`, also where that rounds to 0 or 1."""

def log_ndtr(x: Native, /) -> Native:
    """The logarithm of `ndtr`, also where that rounds to 0 or 1."""

def log_softmax(x: Native, /, *, axis: Axes = None) -> Native:
    """The logarithm of `softmax`, also where that underflows."""

def logit(x: Native, /) -> Native:
    """The inverse of `expit`, `log(x / (1 - x))`. It is NaN outside 0 to 1."""

def logsumexp(
    x: Native,
    /,
    *,
    axis: Axes = None,
    b: Native | float | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
) -> Any:
    """`log(sum(b * exp(x)))` along some axes or all, without overflow, or -inf for none."""

def ndtr(x: Native, /) -> Native:
    """The probability that a standard normal variable is below `x`."""

def ndtri(x: Native, /) -> Native:
    """The inverse of `ndtr`. It is NaN outside 0 to 1."""

def polygamma(n: Native | int, x: Native, /) -> Native:
    """The `n`-th derivative of `digamma`. `n` is an integer, or an array of them, from 0 on."""

def rel_entr(x1: Native | float, x2: Native | float, /) -> Native:
    """`x1 * log(x1 / x2)`, if both are positive."""

def softmax(x: Native, /, *, axis: Axes = None) -> Native:
    """`exp(x)` over its sum along some axes, by default all, without overflow."""

def stdtr(df: Native | float, t: Native | float, /) -> Native:
    """The probability that Student's variable with `df` degrees of freedom is below `t`."""

def xlog1py(x1: Native | complex, x2: Native | complex, /) -> Native:
    """`x1 * log1p(x2)`, but 0 where `x1` is, unless `x2` is NaN."""

def xlogy(x1: Native | complex, x2: Native | complex, /) -> Native:
    """`x1 * log(x2)`, but 0 where `x1` is, unless `x2` is NaN."""
