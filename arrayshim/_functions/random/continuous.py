"""Continuous distributions with parameters, in which their draws have gradients."""

from __future__ import annotations

import math
from typing import Any

from ..._core.types import DType, Native, Size
from ..._formulas.densities import Densities
from ..._formulas.patching import recomputed
from ..._formulas.rules import ruled
from ..definition import define, kernel
from .keys import KEY, Shape
from .numbers import Drawing

Pair = tuple[Native, Native]
Sizes = tuple[Size, ...]
_TRIALS = 9  # each fails at most once in 20 times


class Continuous(Drawing, name="random"):
    def prepared(
        self, key: Native, dtype: DType | None, shape: Shape | None, *given: Any
    ) -> tuple[Native, DType, Sizes, list[Native]]:
        """The key, the result's dtype and shape, and the parameters in the dtype to compute in."""
        key, dtype = self.checked(key), self.of_kind(dtype, "float32", "real floating")
        arrays = self.parameters(key, self.dtypes.result_type(dtype, self.xp.float32), *given)
        return key, dtype, self.common_shape(shape, dtype, arrays), arrays

    def positive(self, x: Native, role: str) -> Native:
        error = ValueError(f"`{role}` must be positive and finite.")
        return self.backend.require((x > 0) & self.xp.isfinite(x), error, x)

    @define(KEY, accepts="integral", result="requested")
    def exponential(
        self, key: Native, /, shape: Shape = (), *, dtype: DType | None = None
    ) -> Native:
        """Exponential numbers of mean 1, by default float32."""
        dtype = self.of_kind(dtype, "float32", "real floating")
        wide, sizes = self.dtypes.result_type(dtype, self.xp.float32), self.new_sizes(shape, dtype)
        return self.cast(self._exponential(self.checked(key), sizes, wide), dtype)

    @kernel
    def _exponential(self, key: Native, shape: Sizes, dtype: DType) -> Native:
        below, above = self.both_sides(key, shape, dtype)
        return self.xp.log1p(below / above)  # which is precise at both ends

    # The gamma distribution, and its kin

    def gamma_trial(self, a: Native, first: Native, second: Native) -> Native:
        """Marsaglia and Tsang's, from two uniform numbers and a shape from 1 on, or else 0."""
        xp, d = self.xp, a - 1 / 3
        w = self.as_normal(first, math.sqrt(2)) / xp.sqrt(d * 9)
        inside = xp.where(w > -1, w, 0.0)
        direct = xp.log1p(inside) - w * (1 - w * (0.5 - w * (1 / 3)))
        series = xp.square(w * w) * (w * (0.2 - w * (1 / 6 - w * (1 / 7))) - 0.25)
        chance = xp.exp(xp.where(xp.abs(w) < 0.01, series, direct) * d * 3)
        is_kept = xp.logical_and(w > -1, second < chance)
        near = d + d * (w * (3 + w * (3 + w)))
        return xp.where(is_kept, xp.where(w > -0.25, near, d * xp.square(1 + w) * (1 + w)), 0.0)

    @kernel
    def _gamma_draws(self, key: Native, a: Native) -> Native:
        """For shapes from 1 on."""
        xp, sizes = self.xp, self.sizes(a)

        def drawn(key: Native) -> tuple[Native, list[Native]]:
            key, own = self.two_keys(key)
            return key, [self.extras.uniform(k, sizes, dtype=a.dtype) for k in self.two_keys(own)]

        def step(key: Native, found: Native) -> Pair:
            key, numbers = drawn(key)
            return key, xp.where(found > 0, found, self.gamma_trial(a, *numbers))

        if not (self.backend.can_read(a) and self.backend.can_read(key)):
            found = self.transforms.repeated(_TRIALS, step, (key, xp.zeros_like(a)))[1]
        else:
            key, numbers = drawn(key)
            found = self.gamma_trial(a, *numbers)
            for _ in range(_TRIALS - 1):
                if not self.may_hold(has_failed := xp.equal(found, 0)):
                    break
                key, numbers = drawn(key)
                found = recomputed(self, found, has_failed, self.gamma_trial, a, *numbers)
        return xp.where(found > 0, found, a)

    def gamma_factors(self, key: Native, a: Native, shape: Sizes) -> Pair:
        """A draw is the first times the exponential of the second, which may underflow."""
        xp, (first, second), a = self.xp, self.two_keys(key), self.xp.broadcast_to(a, shape)
        fixed = self.backend.stop_gradient(a)
        is_small = fixed < 1
        core = self._gamma_draws(first, xp.where(is_small, fixed + 1, fixed))
        if not self.may_hold(is_small):
            exponent = xp.zeros_like(core)
        else:
            boost = -self._exponential(second, shape, a.dtype) / fixed
            exponent = xp.where(
                is_small, xp.maximum(boost, self.dtypes.finfo(a.dtype).min / 4), 0.0
            )
        if not self.transforms.may_differentiate(a):
            return core, exponent
        given = [a, xp.log(core)]
        return core, ruled(self.transforms, [exponent], given, self.change, is_forward=True)[0]

    def change(self, given: list[Native], results: list[Native], tangents: Any) -> list[Native]:
        """How the logarithm of a draw moves with the shape, so as to keep its quantile."""
        xp, a, log = self.xp, given[0], given[1] + results[0]
        x = xp.maximum(xp.exp(log), self.dtypes.finfo(a.dtype).smallest_normal)

        def ratio(shapes: list[Native]) -> tuple[list[Native], list[Native]]:
            is_low, found = Densities(self.backend, self.extras).gamma_ratio(shapes[0], x)
            return [xp.where(is_low, -found, found)], []

        (value,), _, pull = self.transforms.pullback(ratio, [a])
        (slope,) = pull([xp.ones_like(self.backend.stop_gradient(value))])
        return [(value * (log - self.extras.digamma(a)) + slope) * tangents[0]]

    @define(KEY, accepts="integral", result="requested")
    def gamma(
        self,
        key: Native,
        /,
        a: Native | float,
        shape: Shape | None = None,
        *,
        dtype: DType | None = None,
    ) -> Native:
        """Gamma numbers of mean `a` and scale 1, by default float32 and in the shape of `a`."""
        key, dtype, sizes, (a,) = self.prepared(key, dtype, shape, a)
        core, exponent = self.gamma_factors(key, self.positive(a, "a"), sizes)
        return self.cast(core * self.xp.exp(exponent), dtype)

    @define(KEY, accepts="integral", result="requested")
    def beta(
        self,
        key: Native,
        /,
        a: Native | float,
        b: Native | float,
        shape: Shape | None = None,
        *,
        dtype: DType | None = None,
    ) -> Native:
        """Beta numbers of mean `a / (a + b)`, by default float32 and in the shape of those two."""
        key, dtype, sizes, (a, b) = self.prepared(key, dtype, shape, a, b)
        first, second = self.two_keys(key)
        x, p = self.gamma_factors(first, self.positive(a, "a"), sizes)
        y, q = self.gamma_factors(second, self.positive(b, "b"), sizes)
        return self.cast(self.extras.expit(self.xp.log(x / y) + (p - q)), dtype)

    @define(KEY, accepts="integral", result="requested")
    def dirichlet(
        self,
        key: Native,
        /,
        alpha: Native,
        shape: Shape | None = None,
        *,
        dtype: DType | None = None,
    ) -> Native:
        """Shares that add up to 1 along a last axis like that of `alpha`, by default float32.

        `shape` has the axes before that, by default those of `alpha`.
        """
        xp, alpha = self.xp, self.with_dimensions(alpha, 1)
        key, dtype, _, (alpha,) = self.prepared(key, dtype, None, alpha)
        sizes = self.with_event(shape, dtype, alpha)
        core, exponent = self.gamma_factors(key, self.positive(alpha, "alpha"), sizes)
        if 0 in self.shape(core):
            return self.cast(core, dtype)
        peak = xp.max(self.backend.stop_gradient(exponent), axis=-1, keepdims=True)
        draws = core * xp.exp(exponent - peak)
        return self.cast(draws / xp.sum(draws, axis=-1, keepdims=True), dtype)

    def with_event(self, shape: Shape | None, dtype: DType, vectors: Native) -> Sizes:
        *stack, length = self.sizes(vectors)
        return self.new_sizes((*self.draw_shape(shape, dtype, tuple(stack)), length), dtype)

    # The normal distribution's kin

    @define(KEY, accepts="integral", result="requested")
    def truncated_normal(
        self,
        key: Native,
        /,
        lower: Native | float,
        upper: Native | float,
        shape: Shape | None = None,
        *,
        dtype: DType | None = None,
    ) -> Native:
        """Standard normal numbers between two bounds, which may be infinite or far in a tail."""
        key, dtype, sizes, (lower, upper) = self.prepared(key, dtype, shape, lower, upper)
        error = ValueError("`lower` must be less than `upper`.")
        lower = self.backend.require(self.xp.less(lower, upper), error, lower)
        sides = self.both_sides(key, sizes, lower.dtype)
        return self.cast(self._truncated_quantile(lower, upper, *sides), dtype)

    @kernel
    def _truncated_quantile(
        self, lower: Native, upper: Native, below: Native, above: Native
    ) -> Native:
        """It works in the left tail, whose probabilities have logarithms in range."""
        xp, log_ndtr, is_turned = self.xp, self.extras.log_ndtr, lower > -upper
        a, b = xp.where(is_turned, -upper, lower), xp.where(is_turned, -lower, upper)
        u, v = xp.where(is_turned, above, below), xp.where(is_turned, below, above)
        b = xp.where(b > 12, 12.0, b)  # no draw gets further than that
        far = xp.where(b < 0, b * 1.01, 0.0) - 12
        a, top = xp.where(a < far, far, a), log_ndtr(b)
        drop = log_ndtr(a) - top
        is_high = v * xp.expm1(drop) > -0.5
        share = xp.log1p(xp.where(is_high, v * xp.expm1(drop), 0.0))
        x = self.normal_quantile(top + xp.where(is_high, share, xp.log(u + v * xp.exp(drop))))
        # Over a short stretch the density is a line, and the two logarithms are too alike.
        width, middle = b - a, (a + b) * 0.5
        is_short = width * (1 - middle) < self.dtypes.finfo(x.dtype).eps ** (1 / 3)
        x = xp.where(is_short, a + width * (u - u * v * middle * width * 0.5), x)
        x = xp.where(x < a, a, xp.where(x > b, b, x))
        return xp.where(is_turned, -x, x)

    def normal_quantile(self, log: Native) -> Native:
        """The inverse of `log_ndtr`."""
        xp, extras, is_far, is_high = self.xp, self.extras, log < -80, log > -0.7
        tail = xp.where(is_high, -xp.expm1(log), xp.exp(xp.where(is_far, -1.0, log)))
        near = extras.ndtri(tail)
        near = xp.where(is_high, -near, near)
        if not self.may_hold(is_far):
            return near
        log = xp.where(is_far, log, -80.0)
        x = -xp.sqrt(log * -2 - xp.log(log * (-4 * math.pi)))
        for _ in range(3):
            inverse_slope = extras.erfcx(x * -math.sqrt(0.5)) * math.sqrt(math.pi / 2)
            x = x - (extras.log_ndtr(x) - log) * inverse_slope
        return xp.where(is_far, x, near)

    @define(KEY, accepts="integral", result="requested")
    def multivariate_normal(
        self,
        key: Native,
        /,
        mean: Native,
        cov: Native,
        shape: Shape | None = None,
        *,
        dtype: DType | None = None,
    ) -> Native:
        """Normal vectors with this mean and covariance, which may be singular.

        `shape` has the axes before that of a vector, by default those of the two stacks.
        """
        xp, key, dtype = self.xp, self.checked(key), self.of_kind(dtype, "float32", "real floating")
        mean, cov = self.with_dimensions(mean, 1), self.with_dimensions(cov, 2)
        cov = self.matching(self.matching(cov, -1, mean, -1), -2, mean, -1)
        wide = self.dtypes.result_type(dtype, xp.float32)
        eps = max([self.dtypes.finfo(one).eps for one in (wide, self.floating(cov).dtype)])
        mean, cov = self.parameters(key, wide, mean, cov)
        variances = xp.linalg.diagonal(cov)
        sizes = self.with_event(shape, dtype, xp.broadcast_arrays(mean, variances)[0])
        draws = self.extras.normal(key, sizes, dtype=wide)
        if 0 in self.shape(draws):
            return self.cast(draws, dtype)
        # The symmetric root of the correlations is the same on every backend, whatever the scales.
        scales = xp.sqrt(xp.where(variances > 0, variances, 1.0))
        cov = cov / scales[..., None] / scales[..., None, :]
        fixed, noise = self.backend.stop_gradient(cov), 4 * eps * self.shape(cov)[-1]  # type: ignore[operator]
        is_sound = xp.all(xp.abs(fixed - xp.matrix_transpose(fixed)) <= eps**0.5)
        is_sound = xp.logical_and(
            is_sound, xp.linalg.eigvalsh(self.finite_part(fixed)) >= -(eps**0.5)
        )
        error = ValueError("`cov` must be finite, symmetric and positive semidefinite.")
        root = self.extras.matrix_function(
            self.backend.require(is_sound, error, cov),
            lambda w: self.root(xp.where(w > noise, w, 0.0)),
        )
        if root.ndim == 2:
            return self.cast(xp.matmul(draws, root) * scales + mean, dtype)
        return self.cast(xp.matmul(draws[..., None, :], root)[..., 0, :] * scales + mean, dtype)
