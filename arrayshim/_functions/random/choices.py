"""Random picks among given things, by the same steps as in `jax.random`."""

from __future__ import annotations

import math
import operator
from typing import Any

from ..._core.shapes import normalize_axis, require_elements
from ..._core.types import DType, Native, Size
from ..definition import define, kernel
from .keys import KEY, WORD, Shape
from .numbers import Drawing


class Choices(Drawing, name="random"):
    def gumbel(self, key: Native, shape: tuple[Size, ...], dtype: DType) -> Native:
        xp, uniform = self.xp, self.beyond.uniform(key, shape, dtype=dtype)
        return -xp.log(-xp.log(xp.maximum(uniform, self.dtypes.finfo(dtype).smallest_normal)))

    def precise(self, x: Native) -> Native:
        """Half precision would make the rarer outcomes impossible."""
        x = self.backend.stop_gradient(self.real(x))
        return x if x.dtype == self.xp.float64 else self.cast(x, self.xp.float32)

    @define(KEY, accepts="integral", result="index")
    def categorical(
        self, key: Native, logits: Native, /, *, axis: int = -1, shape: Shape | None = None
    ) -> Native:
        """Indices along an axis of `logits`, each with the probability that `softmax` gives it.

        The result has the other axes, or a `shape` to which those broadcast.
        """
        key, logits = self.checked(key), self.precise(logits)
        axis = normalize_axis(axis, logits.ndim)
        require_elements(self.shape(logits), (axis,))
        own = self.sizes(logits)
        sizes = self.fitting(shape, logits.dtype, (*own[:axis], *own[axis + 1 :]))
        place = len(sizes) + 1 - logits.ndim + axis
        return self._categorical(key, logits, (*sizes[:place], own[axis], *sizes[place:]), place)

    @kernel
    def _categorical(
        self, key: Native, logits: Native, shape: tuple[Size, ...], axis: int
    ) -> Native:
        return self.xp.argmax(self.xp.add(self.gumbel(key, shape, logits.dtype), logits), axis=axis)

    def population(self, x: Any, axis: int) -> tuple[Native | None, int, int]:
        """The array, unless `x` is a count; the axis; and how many there are to pick from."""
        if not self.is_array(x):
            if (count := operator.index(x)) < 0:
                raise ValueError(f"A count cannot be negative: {x}.")
            return None, normalize_axis(axis, 1), count
        axis = normalize_axis(axis, x.ndim)
        if (size := self.shape(x)[axis]) is None:
            raise ValueError("It needs to know the size of the axis.")
        return x, axis, size

    @define(KEY, accepts="integral", result="requested")
    def permutation(self, key: Native, x: int | Native, /, *, axis: int = 0) -> Native:
        """The slices of `x` along an axis in a random order, or the numbers below a count."""
        key, (array, axis, count) = self.checked(key), self.population(x, axis)
        self.new_sizes(count, self.xp.uint32)
        order = self._shuffled(key, count)
        return order if array is None else self.xp.take(array, order, axis=axis)

    @kernel
    def _shuffled(self, key: Native, count: int) -> Native:
        """Sorted by random words, so often that ties in all of them are unlikely."""
        xp = self.xp
        order = xp.arange(count, device=self.backend.device(key))
        for turn in range(math.ceil(3 * math.log(max(count, 1)) / math.log(WORD - 1))):
            key, own = self.two_keys(key)
            step = xp.argsort(self.beyond.bits(own, (count,)), stable=True)
            order = xp.take(order, step) if turn else step
        return order

    @define(KEY, accepts="integral", result="requested")
    def choice(
        self,
        key: Native,
        x: int | Native,
        /,
        shape: Shape = (),
        *,
        replace: bool = True,
        p: Native | None = None,
        axis: int = 0,
    ) -> Native:
        """Random slices of `x` along an axis, or for a count, numbers below it.

        `shape` takes the place of that axis. Without `replace`, none is picked twice. `p` has a
        weight for each, and need not add up to 1.
        """
        xp, key, (array, axis, count) = self.xp, self.checked(key), self.population(x, axis)
        index = self.dtypes.default(int)
        sizes = self.new_sizes(shape, index)
        draws: Any = math.prod(sizes)
        if (draws and not count) or (not replace and draws > count):
            raise ValueError(f"It cannot pick {draws} out of {count}.")
        if p is not None:
            p = self.weights(p, count, min(draws, 1) if replace else draws)
        if not draws:
            picks = xp.zeros(0, dtype=index, device=self.backend.device(key))
        elif p is not None:
            picks = self._weighted_picks(key, p, draws, bool(replace))
        elif replace:
            dtype = xp.int32 if count < 2**31 else xp.int64
            picks = self.cast(self.beyond.integers(key, (draws,), count, dtype=dtype), index)
        else:
            picks = self.part(self.permutation(key, count), 0, slice(draws))
        if array is None:
            return xp.reshape(picks, sizes)
        around = self.sizes(array)
        return xp.reshape(
            xp.take(array, picks, axis=axis), (*around[:axis], *sizes, *around[axis + 1 :])
        )

    def weights(self, given: Native, count: int, needed: int) -> Native:
        xp, p = self.xp, self.precise(given)
        if self.shape(p) not in ((count,), (None,)):
            raise ValueError(f"`p` must have the shape {(count,)}, not {self.shape(p)}.")
        p = self.finite_weights(p, "`p` must be finite, and nowhere negative.")
        error = ValueError(f"`p` must be positive in at least {needed} place(s).")
        return self.backend.require(xp.greater_equal(xp.count_nonzero(p), needed), error, p)

    @kernel
    def _weighted_picks(self, key: Native, p: Native, draws: int, replace: bool) -> Native:
        xp = self.xp
        if not replace:
            scores = xp.add(self.gumbel(key, self.sizes(p), p.dtype), xp.log(p))
            return self.beyond.top_k(scores, draws).indices
        # A parallel sum may rise over a weight of 0, or fall, by rounding.
        running = self.beyond.cumulative_max(xp.where(p > 0, xp.cumulative_sum(p), 0.0))
        shares = 1 - self.beyond.uniform(key, (draws,), dtype=p.dtype)
        return xp.searchsorted(running, xp.multiply(self.part(running, 0, -1), shares))
