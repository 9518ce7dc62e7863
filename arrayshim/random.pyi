# Generated from the definitions by `python tools/stubs.py`. Do not edit.

from typing import Any

from ._core.types import Device, DType, Native
from ._functions.random.keys import Shape

def bernoulli(key: Native, /, p: float | Native = 0.5, shape: Shape | None = None) -> Native:
    """booleans that are true with the probability `p`, in its shape unless one is given."""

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

def fold_in(key: Native, data: int | Native, /) -> Native:
    """A new key for an integer of 32 bits, such as a step's number: that row of `split`."""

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

def normal(key: Native, /, shape: Shape = (), *, dtype: DType | None = None) -> Native:
    """Normal numbers of mean 0 and variance 1, by default float32. They may be complex."""

def permutation(key: Native, x: int | Native, /, *, axis: int = 0) -> Native:
    """The slices of `x` along an axis in a random order, or the numbers below a count."""

def split(key: Native, /, n: int = 2) -> Native:
    """`n` new, independent keys, as the rows of an array. Do not use the old key again."""

def uniform(key: Native, /, shape: Shape = (), *, dtype: DType | None = None) -> Native:
    """Evenly spread floats from 0 up to but not including 1, by default float32."""
