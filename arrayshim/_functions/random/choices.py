"""Random picks among given things."""

from __future__ import annotations

import math
import operator
from typing import Any

from ..._core.shapes import normalize_axis, require_elements
from ..._core.types import DType, Native, Size
from ..._formulas.scaling import Scaling
from ..._formulas.scans import bisected, longest
from ..._formulas.words import Pair, Words
from ..definition import define, kernel
from .keys import KEY, WORD, Shape
from .numbers import Drawing

_FEW_SCORES = 2**20
_SCORES_PER_ELEMENT = 16


class Choices(Drawing, name="random"):
    def falling_words(self, key: Native, shape: tuple[Size, ...], dtype: DType) -> Pair:
        """`word_pairs` for 1 less the uniform numbers."""
        a, b = map(self.xp.bitwise_invert, self.extras.word_pairs(key, shape, dtype))
        return a, b

    def with_gumbel_noise(self, key: Native, shape: tuple[Size, ...], logits: Native) -> Native:
        """The greatest of these scores is a draw. The largest logit must be near 0."""
        xp, dtype = self.xp, logits.dtype
        tail = self.fraction(self.falling_words(key, shape, dtype), dtype)
        tail = xp.minimum(tail, 1 - self.dtypes.finfo(dtype).eps / 2)
        return xp.subtract(logits, xp.log(-xp.log1p(-tail)))

    @kernel
    def _searched(self, key: Native, weights: Native, shape: tuple[Size, ...]) -> Native:
        """Indices along the last axis of `weights`, whose other axes broadcast to the shape."""
        xp, last, device = self.xp, weights.ndim - 1, self.backend.device(weights)
        weights = Scaling(self.backend).near_one(weights, (last,))[0]
        words = self.falling_words(key, shape, weights.dtype)
        if not last and self.widest_real(device) == xp.float64:
            # A parallel sum may rise over a weight of 0, or fall, by rounding.
            running = xp.where(weights > 0, xp.cumulative_sum(self.widest(weights)), 0.0)
            running = self.extras.cumulative_max(running)
            targets = xp.multiply(self.part(running, 0, -1), self.fraction(words, xp.float64))
            return xp.searchsorted(running, targets)

        # Running sums in float32 would swallow the small weights.
        exact, (*rows, count) = Words(self.backend), self.sizes(weights)
        sums = exact.running_sums(weights * (2.0**31 / xp.sum(weights, axis=-1, keepdims=True)))
        whole, rest = [self.part(x, last, -1) for x in sums]
        targets = exact.plus(exact.share_of(whole, words), exact.upper_of_product(words[0], rest))
        starts = xp.reshape(xp.multiply(xp.arange(math.prod(rows), device=device), count), (*rows,))
        tables = [xp.reshape(x, (-1,)) for x in sums]

        def is_passed(places: Native) -> Native:
            flat = xp.reshape(xp.add(starts, places), (-1,))
            a, b = [xp.reshape(xp.take(table, flat), shape) for table in tables]
            return exact.less_equal((a, b), targets)

        zeros = xp.zeros(shape, dtype=starts.dtype, device=device)
        return bisected(self, is_passed, zeros, count - 1, longest(self, weights, last))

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
        sizes = self.draw_shape(shape, logits.dtype, (*own[:axis], *own[axis + 1 :]))
        peak = self.xp.max(logits, axis=axis, keepdims=True)
        error = ValueError("The logits cannot be NaN, or all be -inf along the axis.")
        peak = self.backend.require(self.xp.greater(peak, -math.inf), error, peak)
        return self._categorical(key, logits, peak, sizes, axis)

    @kernel
    def _categorical(
        self, key: Native, logits: Native, peak: Native, shape: tuple[Size, ...], axis: int
    ) -> Native:
        xp, own = self.xp, self.sizes(logits)
        logits = xp.where(xp.equal(logits, peak), 0.0, xp.subtract(logits, peak))
        if not [size for size in (*shape, *own) if type(size) is not int]:
            # A score for each class in each draw gives the numbers of `jax.random`.
            room = _SCORES_PER_ELEMENT * (math.prod(shape) + math.prod(own))
            if math.prod(shape) * own[axis] > max(room, _FEW_SCORES):
                return self._searched(key, xp.exp(xp.moveaxis(logits, axis, -1)), shape)
        place = len(shape) + 1 - logits.ndim + axis
        scores = self.with_gumbel_noise(key, (*shape[:place], own[axis], *shape[place:]), logits)
        return xp.argmax(scores, axis=place)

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
            step = xp.argsort(self.extras.bits(own, (count,)), stable=True)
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
            picks = self.cast(self.extras.integers(key, (draws,), count, dtype=dtype), index)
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
        if replace:
            return self._searched(key, p, (draws,))
        logits = self.xp.log(p)
        scores = self.with_gumbel_noise(key, self.sizes(p), logits - self.xp.max(logits))
        return self.extras.top_k(scores, draws).indices
