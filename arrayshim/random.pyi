# Generated from the definitions by `python tools/stubs.py`. Do not edit.

from typing import Any

from ._core.types import Device, DType, Native
from ._functions.random.keys import Shape

def bernoulli(key: Native, /, p: float | Native = 0.5, shape: Shape | None = None) -> Native:
    """booleans that are true with the probability `p`, in its shape unless one is given."""

def beta(
    key: Native,
    /,
    a: Native | float,
    b: Native | float,
    shape: Shape | None = None,
    *,
    dtype: DType | None = None,
) -> Native:
    """Beta numbers of mean `a / (a + b)`, by default float32 and in the shape of those two."""

def binomial(
    key: Native,
    /,
    n: Native | int,
    p: Native | float,
    shape: Shape | None = None,
    *,
    dtype: DType | None = None,
) -> Native:
    """How many of `n` trials succeed, each with the probability `p`, by default as int32."""

def bits(key: Native, /, shape: Shape = (), *, dtype: DType | None = None) -> Native:
    """Unsigned integers whose every bit is random, by default uint32."""

def categorical(
    key: Native, logits: Native, /, *, axis: int = -1, shape: Shape | None = None
) -> Native:
    """Indices along an axis of `logits`, each with the probability that `softmax` gives it."""

def choice(
    key: Native,
    x: int | Native,
    /,
    shape: Shape = (),
    *,
    replace: bool = True,
    p: Native | None = None,
    axis: int = 0,
) -> Native:
    """Random slices of `x` along an axis, or for a count, numbers below it."""

def dirichlet(
    key: Native, /, alpha: Native, shape: Shape | None = None, *, dtype: DType | None = None
) -> Native:
    """Shares that add up to 1 along a last axis like that of `alpha`, by default float32."""

def exponential(key: Native, /, shape: Shape = (), *, dtype: DType | None = None) -> Native:
    """Exponential numbers of mean 1, by default float32."""

def fold_in(key: Native, data: int | Native, /) -> Native:
    """A new key for an integer of 32 bits, such as a step's number: that row of `split`."""

def gamma(
    key: Native, /, a: Native | float, shape: Shape | None = None, *, dtype: DType | None = None
) -> Native:
    """Gamma numbers of mean `a` and scale 1, by default float32 and in the shape of `a`."""

def integers(
    key: Native,
    /,
    shape: Shape,
    low: int | Native = 0,
    high: int | Native | None = None,
    *,
    dtype: DType | None = None,
) -> Native:
    """Integers from `low` up to but not including `high`, by default int32."""

def key(seed: int | Native, *, xp: Any, device: Device | None = None) -> Native:
    """The key for an integer of up to 64 bits: two uint32 in the namespace `xp`."""

def multivariate_normal(
    key: Native,
    /,
    mean: Native,
    cov: Native,
    shape: Shape | None = None,
    *,
    dtype: DType | None = None,
) -> Native:
    """Normal vectors with this mean and covariance, which may be singular."""

def normal(key: Native, /, shape: Shape = (), *, dtype: DType | None = None) -> Native:
    """Normal numbers of mean 0 and variance 1, by default float32. They may be complex."""

def permutation(key: Native, x: int | Native, /, *, axis: int = 0) -> Native:
    """The slices of `x` along an axis in a random order, or the numbers below a count."""

def poisson(
    key: Native, /, lam: Native | float, shape: Shape | None = None, *, dtype: DType | None = None
) -> Native:
    """Poisson counts of mean `lam`, by default int32 and in the shape of `lam`."""

def split(key: Native, /, n: int = 2) -> Native:
    """`n` new, independent keys, as the rows of an array. Do not use the old key again."""

def truncated_normal(
    key: Native,
    /,
    lower: Native | float,
    upper: Native | float,
    shape: Shape | None = None,
    *,
    dtype: DType | None = None,
) -> Native:
    """Standard normal numbers between two bounds, which may be infinite or far in a tail."""

def uniform(key: Native, /, shape: Shape = (), *, dtype: DType | None = None) -> Native:
    """Evenly spread floats from 0 up to but not including 1, by default float32."""
