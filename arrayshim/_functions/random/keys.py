"""Keys, and the random words that each stands for."""

from __future__ import annotations

import math
import operator
from typing import Any

from ..._core.lattice import BITS
from ..._core.types import Device, DType, Native, Size
from ..._formulas.threefry import PARITY, threefry
from ..._formulas.words import Pair
from ..definition import define, kernel
from ..extras_chapter import ExtrasChapter

Shape = int | tuple[int, ...]
KEY = ("key",)
WORD = 2**32
_TOO_WIDE = "The number {} does not fit into 32 bits."


class Keyed(ExtrasChapter, name="random"):
    def checked(self, key: Native) -> Native:
        key, advice = self.array(key), "Make one with key(), or take one row of split()."
        if key.dtype != self.xp.uint32:
            raise TypeError(f"A key is of uint32, not {self.dtypes.name_of(key)}. {advice}")
        if self.shape(key) not in ((2,), (None,)):
            raise ValueError(f"A key has the shape (2,), not {self.shape(key)}. {advice}")
        return key

    def of_kind(self, dtype: DType | None, default: str, kind: str) -> DType:
        """The default is the same on every backend, since the numbers depend on it."""
        if dtype is None:
            return self.dtypes.by_name[default]
        dtype = self.dtypes.requested(dtype)
        if not self.xp.isdtype(dtype, tuple(kind.split(" or "))):
            raise TypeError(f"`dtype` must be {kind}, not {self.dtypes.names[dtype]}.")
        if self.dtypes.held(name := self.dtypes.names[dtype]) != name:  # fewer bits would be wrong
            raise TypeError(f"{self.backend.library} cannot hold {name} as it is set up now.")
        return dtype

    def unsigned(self, width: int) -> DType:
        return self.dtypes.by_name[f"uint{width}"]

    def width(self, dtype: DType) -> int:
        return BITS[self.dtypes.names[dtype]]


class Keys(Keyed, name="random"):
    @define((), accepts="all", result="requested")
    def key(self, seed: int | Native, *, xp: Any, device: Device | None = None) -> Native:
        """The key for an integer of up to 64 bits: two uint32 in the namespace `xp`."""
        xp = self.xp
        if not self.is_array(seed):
            if not -(2**63) <= (seed := operator.index(seed)) < 2**64:
                raise ValueError(f"The seed {seed} does not fit into 64 bits.")
            return xp.asarray([seed // WORD % WORD, seed % WORD], dtype=xp.uint32, device=device)
        number = self.single_integer(seed, "seed")
        if self.width(number.dtype) < 64:
            high = xp.negative(self.cast(xp.less(number, 0), xp.int32))
        else:
            high = xp.bitwise_right_shift(number, 32)
        return xp.asarray(
            xp.stack([self.cast(x, xp.uint32) for x in (high, number)]), device=device
        )

    def single_integer(self, x: Native, role: str) -> Native:
        if (x := self.integer_array(x, role)).ndim:
            raise ValueError(f"The {role} must be one integer, not of shape {self.shape(x)}.")
        return x

    @define(KEY, accepts="integral", result="same")
    def split(self, key: Native, /, n: int = 2) -> Native:
        """`n` new, independent keys, as the rows of an array. Do not use the old key again."""
        (count,) = self.new_sizes((n,), self.xp.uint32)
        return self._split(self.checked(key), count)

    @kernel
    def _split(self, key: Native, count: Size) -> Native:
        return self.xp.stack(self.extras.stream(key, 0, count), axis=1)

    @define(KEY, accepts="integral", result="same")
    def fold_in(self, key: Native, data: int | Native, /) -> Native:
        """A new key for an integer of 32 bits, such as a step's number: that row of `split`."""
        xp, key = self.xp, self.checked(key)
        if self.is_array(data):
            data = self.single_integer(data, "data")
            if self.width(data.dtype) > 32:
                data = self.within(data, -WORD // 2, WORD - 1, _TOO_WIDE)
            word = self.cast(data, xp.uint32)
        elif -WORD // 2 <= (number := operator.index(data)) < WORD:
            word = self.backend.scalar(number % WORD, xp.uint32, key)
        else:
            raise ValueError(_TOO_WIDE.format(data))
        return xp.concat(self.extras.hashed(key, xp.reshape(word, (1,))))

    @define(KEY, accepts="integral", result="requested")
    def bits(self, key: Native, /, shape: Shape = (), *, dtype: DType | None = None) -> Native:
        """Unsigned integers whose every bit is random, by default uint32."""
        dtype = self.of_kind(dtype, "uint32", "unsigned integer")
        return self._bits(self.checked(key), self.new_sizes(shape, dtype), self.width(dtype))

    @kernel
    def _bits(self, key: Native, shape: tuple[Size, ...], width: int) -> Native:
        return self.xp.reshape(self._words(key, 0, math.prod(shape), width), shape)

    @kernel
    def _words(self, key: Native, start: int, count: Size, width: int) -> Native:
        """A stretch of the key's numbers of this many bits."""
        xp, (a, b) = self.xp, self.extras.stream(key, start, count)
        if width < 64:
            return self.cast(xp.bitwise_xor(a, b), self.unsigned(width))
        high = xp.bitwise_left_shift(self.cast(a, xp.uint64), 32)
        return xp.bitwise_or(high, self.cast(b, xp.uint64))


class Streams(Keyed, name="internal"):
    @define(KEY, accepts="integral", result="same")
    def word_pairs(self, key: Native, shape: tuple[Size, ...], dtype: DType) -> Pair:
        """The 64 bits after the point, in two uint32, of the `uniform` numbers of a dtype.

        Those use only the first few, which do not resolve a small probability.
        """
        a, b = self._word_pairs(key, shape)
        return (a, b) if self.width(dtype) == 64 else (self.xp.bitwise_xor(a, b), a)

    @kernel
    def _word_pairs(self, key: Native, shape: tuple[Size, ...]) -> Pair:
        a, b = self.stream(key, 0, math.prod(shape))
        return self.xp.reshape(a, shape), self.xp.reshape(b, shape)

    @define(KEY, accepts="integral", result="same")
    def hashed(self, key: Native, counters: Native) -> Pair:
        """The two words for each of these 1-d uint32."""
        return self._hash(key, 0, counters)

    @define(KEY, accepts="integral", result="same")
    def stream(self, key: Native, start: int, count: Size) -> tuple[Native, ...]:
        """The two words for each of the 64-bit counters from `start` on."""
        xp, (high, low) = self.xp, divmod(start, WORD)
        if type(count) is int and count > (room := WORD - low):
            parts = self.stream(key, start, room), self.stream(key, start + room, count - room)
            return tuple([xp.concat(pair) for pair in zip(*parts, strict=True)])
        counters = xp.arange(count, dtype=xp.uint32, device=self.backend.device(key))
        return self._hash(key, high, xp.add(counters, low) if low else counters)

    @kernel
    def _hash(self, key: Native, high: int, low: Native) -> tuple[Native, Native]:
        """Threefry of each counter. Their low words are 1-d."""
        xp, first, second = self.xp, self.part(key, 0, 0), self.part(key, 0, 1)

        def mix(b: Native, bits: int, a: Native) -> Native:
            halves = xp.bitwise_left_shift(b, bits), xp.bitwise_right_shift(b, 32 - bits)
            return xp.bitwise_xor(xp.bitwise_or(*halves), a)

        keys = first, second, xp.bitwise_xor(xp.bitwise_xor(first, second), PARITY)
        return threefry(keys, xp.add(first, high), xp.add(low, second), xp.add, mix)
