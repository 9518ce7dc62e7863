"""Random numbers from random bits. They are those of `jax.random` wherever that is unbiased."""

from __future__ import annotations

import math
import operator
from typing import Any

from ..._core.shapes import broadcast_shapes, differ
from ..._core.types import DType, Native, Size
from ..._formulas.words import Pair, Words
from ..definition import define, kernel
from .keys import KEY, WORD, Keyed, Shape


class Drawing(Keyed, name="random"):
    def draw_shape(self, shape: Shape | None, dtype: DType, *sizes: tuple[Size, ...]) -> Any:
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

    def precise(self, x: Native) -> Native:
        """Half precision would make the rarer outcomes impossible."""
        # https://github.com/jax-ml/jax/issues/28022
        # https://github.com/pytorch/pytorch/issues/175046
        x = self.backend.stop_gradient(self.real(x))
        return x if x.dtype == self.xp.float64 else self.cast(x, self.xp.float32)

    def fraction(self, words: Pair, dtype: DType) -> Native:
        """What `word_pairs` stand for: above 0, up to 1, and with all its digits however small."""
        upper, lower = [self.cast(word, dtype) for word in words]
        return (upper + (lower + 0.5) * 2.0**-32) * 2.0**-32

    def both_sides(
        self, key: Native, shape: tuple[Size, ...], dtype: DType, like: DType | None = None
    ) -> Pair:
        """The `fraction` of `uniform` numbers, `like` those of another dtype, and 1 less it."""
        a, b = self.extras.word_pairs(key, shape, dtype if like is None else like)
        invert = self.xp.bitwise_invert
        return self.fraction((a, b), dtype), self.fraction((invert(a), invert(b)), dtype)

    def as_normal(self, uniform: Native, scale: float) -> Native:
        least = self.dtypes.finfo(uniform.dtype).eps / 2 - 1  # the float above -1
        return self.xp.multiply(self.extras.erfinv(uniform * 2 + least), scale)

    def parameters(self, key: Native, dtype: DType, *given: Any) -> list[Native]:
        """Real arrays and Python numbers, as arrays of this dtype."""
        return [
            self.cast(self.real(x), dtype)
            if self.is_array(x)
            else self.backend.scalar(float(x), dtype, key)
            for x in map(self.operand, given)
        ]

    def common_shape(self, shape: Shape | None, dtype: DType, arrays: list[Native]) -> Any:
        return self.draw_shape(shape, dtype, self.sizes(self.xp.broadcast_arrays(*arrays)[0]))

    def two_keys(self, key: Native) -> list[Native]:
        keys = self.extras.split(key)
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
        if dtype in self.dtypes.half:
            rounded = self.cast(self._uniform(key, shape, xp.float32), dtype)
            return xp.minimum(rounded, 1 - step / 2)
        digits, width = round(-math.log2(step)), self.width(dtype)
        bits = self.extras.bits(key, shape, dtype=self.unsigned(width))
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
        if dtype in self.dtypes.half:
            return self.cast(self._normal(key, shape, self.xp.float32, scale), dtype)
        return self.as_normal(self._uniform(key, shape, dtype), scale)

    @define(KEY, accepts="integral", result="bool")
    def bernoulli(
        self, key: Native, /, p: float | Native = 0.5, shape: Shape | None = None
    ) -> Native:
        """Booleans that are true with the probability `p`, in its shape unless one is given."""
        xp, key, p = self.xp, self.checked(key), self.operand(p)
        p = self.checked_number(
            p, 0, 1, "`p` must lie between 0 and 1, unlike the value {} it has."
        )
        if self.is_array(p):
            p = self.precise(p)
            is_likely, rare = xp.greater(p, 0.5), xp.minimum(p, 1 - p)
        else:
            is_likely = self.backend.scalar(bool(p > 0.5), xp.bool, key)
            rare = self.backend.scalar(float(min(p, 1 - p)), xp.float32, key)
        sizes = self.draw_shape(shape, rare.dtype, self.sizes(rare))
        return self._bernoulli(key, sizes, rare, is_likely)

    @kernel
    def _bernoulli(
        self, key: Native, shape: tuple[Size, ...], rare: Native, is_likely: Native
    ) -> Native:
        """`rare` is the probability of the less likely outcome, which floats hold more finely."""
        xp, flip = self.xp, self.xp.multiply(self.cast(is_likely, self.xp.uint32), WORD - 1)
        a, b = [xp.bitwise_xor(x, flip) for x in self.extras.word_pairs(key, shape, rare.dtype)]
        return xp.logical_xor(xp.less(self.fraction((a, b), rare.dtype), rare), is_likely)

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
        and must fit the dtype.
        """
        xp, key, dtype = self.xp, self.checked(key), self.of_kind(dtype, "int32", "integral")
        low, high = map(self.bound, (0, low) if high is None else (low, high))
        arrays = [one for one in (low, high) if self.is_array(one)]
        sizes = self.draw_shape(shape, dtype, *map(self.sizes, arrays))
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
        is_wide = None if arrays else (high - low) ** 2 > modulus
        low, high = [
            self.cast(one, unsigned)
            if self.is_array(one)
            else self.backend.scalar(one % modulus, unsigned, key)
            for one in (low, high)
        ]
        span = xp.where(is_open, xp.subtract(high, low), 1) if arrays else xp.subtract(high, low)
        return self.cast(self._integers(key, sizes, low, span, is_wide), dtype)

    def bound(self, given: Any) -> Any:
        if self.is_array(given) and given.dtype not in self.dtypes.integral:
            raise TypeError(f"The bounds must be integers, not {self.dtypes.name_of(given)}.")
        return given if self.is_array(given) else operator.index(given)

    @kernel
    def _integers(
        self, key: Native, shape: tuple[Size, ...], low: Native, span: Native, is_wide: bool | None
    ) -> Native:
        """All unsigned. A span of 0 stands for every number of the dtype.

        A wide span exceeds half a word. None means that this is not known.
        """
        xp, dtype, root = self.xp, span.dtype, 2 ** (self.width(span.dtype) // 2)
        first, second = self.two_keys(key)
        lower, is_whole = self.extras.bits(second, shape, dtype=dtype), xp.equal(span, 0)
        span = xp.where(is_whole, 1, span)
        rest = xp.remainder(lower, span)

        def narrow(upper: Native) -> Native:
            """The remainder of the two words, whose steps would wrap round for a wide span."""
            factor = xp.remainder(xp.square(xp.remainder(root, span)), span)
            return xp.remainder(xp.add(xp.multiply(xp.remainder(upper, span), factor), rest), span)

        if is_wide is False:
            return xp.add(low, narrow(self.extras.bits(first, shape, dtype=dtype)))
        if dtype == xp.uint32:
            others = self.extras.word_pairs(first, shape, dtype)
        else:
            others = xp.unstack(self.extras.bits(first, (2, *shape), dtype=dtype))
        # A word past the last whole span would favour its start, and so two others are used.
        is_fair = xp.less_equal(xp.subtract(lower, rest), xp.subtract(0, span))
        offset = xp.where(is_fair, rest, Words(self.backend).share_of(span, others)[0])
        if is_wide is None:
            offset = xp.where(xp.greater(span, root), offset, narrow(others[0]))
        return xp.add(low, xp.where(is_whole, lower, offset))
