"""Random numbers from random bits, by the same steps as in `jax.random`."""

from __future__ import annotations

import math
import operator
from typing import Any

from ..._core.shapes import broadcast_shapes, differ
from ..._core.types import DType, Native, Size
from ..definition import define, kernel
from .keys import KEY, Keyed, Shape


class Drawing(Keyed, name="random"):
    def fitting(self, shape: Shape | None, dtype: DType, *sizes: tuple[Size, ...]) -> Any:
        """The shape of a draw, to which its parameters have to broadcast."""
        if shape is None:
            return sizes[0]
        given = self.new_sizes(shape, dtype)
        known = [tuple([n if type(n) is int else None for n in one]) for one in (given, *sizes)]
        whole = broadcast_shapes(*known)
        if len(whole) > len(given) or [
            1 for pair in zip(whole, known[0], strict=True) if differ(*pair)
        ]:
            raise ValueError(f"The parameters broadcast to the shape {whole}, not to {known[0]}.")
        return given

    def checked_number(self, given: Any, low: Any, high: Any, message: str) -> Any:
        if self.is_array(given):
            return self.within(self.real(given), low, high, message)
        if not low <= given <= high:
            raise ValueError(message.format(given))
        return given

    def two_keys(self, key: Native) -> list[Native]:
        keys = self.beyond.split(key)
        return [self.part(keys, 0, 0), self.part(keys, 0, 1)]


class Numbers(Drawing, name="random"):
    @define(KEY, accepts="integral", result="requested")
    def uniform(self, key: Native, /, shape: Shape = (), *, dtype: DType | None = None) -> Native:
        """Evenly spread floats from 0 up to but not including 1, by default float32."""
        dtype = self.of_kind(dtype, "float32", "real floating")
        return self._uniform(self.checked(key), self.new_sizes(shape, dtype), dtype)

    @kernel
    def _uniform(self, key: Native, shape: tuple[Size, ...], dtype: DType) -> Native:
        """As many bits as the fraction of a float between 1 and 2 has. Each step is exact."""
        xp, step = self.xp, self.dtypes.finfo(dtype).eps
        digits = round(-math.log2(step))
        width = 8 if digits < 8 else self.width(dtype)
        bits = self.beyond.bits(key, shape, dtype=self.unsigned(width))
        return xp.multiply(self.cast(xp.bitwise_right_shift(bits, width - digits), dtype), step)

    @define(KEY, accepts="integral", result="requested")
    def normal(self, key: Native, /, shape: Shape = (), *, dtype: DType | None = None) -> Native:
        """Normal numbers of mean 0 and variance 1, by default float32. They may be complex."""
        dtype = self.of_kind(dtype, "float32", "real floating or complex floating")
        key, sizes, real = (
            self.checked(key),
            self.new_sizes(shape, dtype),
            self.dtypes.real_of(dtype),
        )
        if dtype == real:
            return self._normal(key, sizes, dtype, math.sqrt(2))
        return self.backend.complex(
            *[self._normal(one, sizes, real, 1.0) for one in self.two_keys(key)]
        )

    @kernel
    def _normal(self, key: Native, shape: tuple[Size, ...], dtype: DType, scale: float) -> Native:
        least = self.dtypes.finfo(dtype).eps / 2 - 1  # the float above -1
        return self.xp.multiply(
            self.beyond.erfinv(self._uniform(key, shape, dtype) * 2 + least), scale
        )

    @define(KEY, accepts="integral", result="bool")
    def bernoulli(
        self, key: Native, /, p: float | Native = 0.5, shape: Shape | None = None
    ) -> Native:
        """Booleans that are true with the probability `p`, in its shape unless one is given."""
        xp, key, p = self.xp, self.checked(key), self.operand(p)
        p = self.checked_number(
            p, 0, 1, "`p` must lie between 0 and 1, unlike the value {} it has."
        )
        if not self.is_array(p):
            p = self.backend.scalar(float(p), xp.float32, key)
        elif p.dtype not in self.dtypes.inexact:
            p = self.cast(p, xp.float32)
        return xp.less(self._uniform(key, self.fitting(shape, p.dtype, self.sizes(p)), p.dtype), p)

    @define(KEY, accepts="integral", result="requested")
    def integers(
        self,
        key: Native,
        /,
        shape: Shape,
        low: int | Native = 0,
        high: int | Native | None = None,
        *,
        dtype: DType | None = None,
    ) -> Native:
        """Integers from `low` up to but not including `high`, by default int32.

        A single bound is `high`, with 0 for `low`. Bounds that are arrays broadcast to the shape,
        and must fit the dtype. For a range of more than a few million numbers, ask for 64 bits:
        with 32, some numbers are likelier than others by up to the range's share of 2**32.
        """
        xp, key, dtype = self.xp, self.checked(key), self.of_kind(dtype, "int32", "integral")
        low, high = map(self.bound, (0, low) if high is None else (low, high))
        arrays = [one for one in (low, high) if self.is_array(one)]
        sizes = self.fitting(shape, dtype, *map(self.sizes, arrays))
        limits, unsigned = self.dtypes.iinfo(dtype), self.unsigned(max(self.width(dtype), 32))
        message = f"The bound {{}} is beyond {self.dtypes.names[dtype]}."
        low = self.checked_number(low, limits.min, limits.max, message)
        high = self.checked_number(high, limits.min, limits.max + 1, message)
        error = ValueError("`low` must be less than `high`.")
        if arrays:
            is_open = xp.less(low, high)
            is_open = self.backend.require(is_open, error, is_open)
        elif not low < high:
            raise error

        modulus = 2 ** self.width(unsigned)
        low, high = [
            self.cast(one, unsigned)
            if self.is_array(one)
            else self.backend.scalar(one % modulus, unsigned, key)
            for one in (low, high)
        ]
        span = xp.where(is_open, xp.subtract(high, low), 1) if arrays else xp.subtract(high, low)
        return self.cast(self._integers(key, sizes, low, span), dtype)

    def bound(self, given: Any) -> Any:
        if self.is_array(given) and given.dtype not in self.dtypes.integral:
            raise TypeError(f"The bounds must be integers, not {self.dtypes.name_of(given)}.")
        return given if self.is_array(given) else operator.index(given)

    @kernel
    def _integers(self, key: Native, shape: tuple[Size, ...], low: Native, span: Native) -> Native:
        """All unsigned. A span of 0 stands for every number of the dtype."""
        xp, dtype, is_whole = self.xp, span.dtype, self.xp.equal(span, 0)
        upper, lower = [self.beyond.bits(one, shape, dtype=dtype) for one in self.two_keys(key)]
        span = xp.where(is_whole, 1, span)
        root = xp.remainder(2 ** (self.width(dtype) // 2), span)
        carried = xp.multiply(
            xp.remainder(upper, span), xp.remainder(xp.multiply(root, root), span)
        )
        offset = xp.remainder(xp.add(carried, xp.remainder(lower, span)), span)
        return xp.add(low, xp.where(is_whole, lower, offset))
