"""Functions of square matrices."""

from __future__ import annotations

import math
from typing import Any

from ..._core.types import Native
from ..._formulas.rules import ruled
from ..definition import define, kernel
from ..extras_chapter import ExtrasChapter, Function

UNSEEN_SQUARINGS = 40  # if their number cannot be read, this many are made, and the rest masked


def _pade(degree: int) -> list[float]:
    return [math.comb(degree, k) / math.perm(2 * degree, k) for k in range(degree + 1)]


# By precision, the approximant's coefficients and the norm up to which it is exact (Higham, 2005).
_PADE = {"float32": (_pade(7), 3.9), "float64": (_pade(13), 5.3)}


def within_reach(backend: Any, x: Native, counts: Native) -> Native:
    fits = counts <= UNSEEN_SQUARINGS
    error = ValueError("Where its values cannot be read, a matrix's norm must be below 1e12.")
    return backend.require(fits, error, backend.xp.where(fits, x, math.nan))


class MatrixFunctions(ExtrasChapter, name="extra"):
    def of_square(self, function: Function, a: Native, *options: Any) -> Native:
        a = self.floating(self.with_dimensions(a, 2))
        a = self.matching(a, -1, a, -2)
        return self.copied(a) if 0 in self.shape(a) else function(a, *options)

    @define(("a",), accepts="floating", result="floating")
    def expm(self, a: Native, /) -> Native:
        """The exponential of each matrix."""
        return self.of_square(lambda a: self.in_full_precision(self._expm, [a]), a)

    @kernel
    def _expm(self, a: Native) -> Native:
        return self._squared(*self._root_of_expm(a))

    @kernel
    def _root_of_expm(self, a: Native) -> tuple[Native, Native]:
        """The exponential of `a / 2**count`, and that count for each matrix."""
        xp, fixed = self.xp, self.backend.stop_gradient(a)
        terms, reach = _PADE[self.dtypes.names[self.dtypes.real_of(a.dtype)]]

        def log_norm(x: Native) -> Native:
            sums = xp.sum(xp.abs(x), axis=-2, keepdims=True)
            return xp.log2(xp.max(sums, axis=-1, keepdims=True) + 1e-30)

        # A matrix that is far from normal needs less scaling than its own norm suggests.
        square, size = xp.matmul(fixed, fixed), log_norm(fixed)
        powers = xp.maximum(log_norm(square) * 0.5, log_norm(xp.matmul(square, fixed)) * (1 / 3))
        counts = xp.ceil(xp.where(powers < size, powers, size) - math.log2(reach))
        counts = xp.where((counts > 0) & xp.isfinite(size), counts, 0.0)
        a = xp.multiply(xp.where(xp.isfinite(size), a, 0.0), xp.pow(0.5, counts))

        identity = xp.eye(self.sizes(a)[-1], dtype=a.dtype, device=self.backend.device(a))
        a2 = xp.matmul(a, a)
        a4 = xp.matmul(a2, a2)
        a6 = xp.matmul(a4, a2)

        def polynomial(c: list[float]) -> Native:
            low = a6 * c[3] + a4 * c[2] + a2 * c[1] + identity * c[0]
            return low + xp.matmul(a6, a6 * c[6] + a4 * c[5] + a2 * c[4]) if c[4:] else low

        even, odd = polynomial(terms[::2]), xp.matmul(a, polynomial(terms[1::2]))
        root = xp.linalg.solve(even - odd, odd + odd) + identity
        return xp.where(xp.isfinite(size), root, math.nan), counts

    @kernel
    def _squared(self, x: Native, counts: Native) -> Native:
        xp, bounds = self.xp, self.bounds(counts)
        most = int(bounds[1]) if bounds else UNSEEN_SQUARINGS
        for turn in range(most):
            square = xp.matmul(x, x)
            x = square if bounds and turn < bounds[0] else xp.where(counts > turn, square, x)
        return x if bounds else within_reach(self.backend, x, counts)

    @define(("a",), accepts="floating", result="requested")
    def matrix_function(self, a: Native, f: Function, /) -> Native:
        """The Hermitian matrices of the lower triangles, with `f` applied to their eigenvalues.

        `f` must work element by element. The gradient is right where eigenvalues repeat too, and
        the second derivative there is NaN.
        """
        if not callable(f):
            raise TypeError(f"`f` must be a function, not {type(f).__name__}.")
        return self.of_square(self.of_eigenvalues, a, f)

    def of_eigenvalues(self, given: Native, f: Function) -> Native:
        xp, a, stop_gradient = self.xp, self.at_least_single(given), self.backend.stop_gradient

        def applied(values: Native) -> Native:
            found = self.floating(self.array(f(self.copied(values))))
            if found.ndim != values.ndim:
                raise ValueError(f"`f` must keep the shape, but gave {self.shape(found)}.")
            return self.matching(found, -1, values, -1)

        values, vectors = xp.linalg.eigh(a)
        if not self.transforms.may_differentiate(a):
            result = self.composed(vectors, applied(values))
        else:
            ones = xp.ones_like(stop_gradient(values))
            pushed = self.transforms.pushforward(lambda x: ([applied(*x)], []), [values], [ones])
            (heights,), _, (slopes,) = pushed
            result = self.composed(stop_gradient(vectors), stop_gradient(heights))
            arrays = [a, heights, values, vectors, slopes]
            (result,) = ruled(self.transforms, [result], arrays, self.change, is_forward=True)
        return self.cast(result, given.dtype) if result.dtype == a.dtype else result

    def composed(self, vectors: Native, heights: Native) -> Native:
        scaled = self.xp.multiply(vectors, heights[..., None, :])
        return self.xp.matmul(scaled, self.adjoint(vectors))

    def change(self, arrays: list[Native], _: Any, tangents: list[Native]) -> list[Native]:
        """By the divided differences of `f` (Daleckii and Krein)."""
        xp, (_, heights, values, vectors, slopes) = self.xp, arrays

        def pairs(x: Native) -> tuple[Native, Native]:
            return x[..., :, None], x[..., None, :]

        gaps, mean = xp.subtract(*pairs(values)), xp.add(*pairs(slopes)) * 0.5
        is_same = xp.equal(gaps, 0)
        quotient = xp.divide(xp.subtract(*pairs(heights)), xp.where(is_same, 1.0, gaps))
        # The mean slope serves wherever it is within the rounding of the quotient.
        sizes = xp.add(*pairs(xp.abs(heights) + self.finite_part(xp.abs(slopes * values))))
        noise = sizes * (4 * self.dtypes.finfo(values.dtype).eps)
        is_same = xp.logical_or(is_same, xp.abs(xp.multiply(quotient - mean, gaps)) <= noise)
        is_diagonal = xp.equal(*pairs(self.numbers(values, values.ndim - 1)))
        factors = xp.where(is_diagonal, 0.0, xp.where(is_same, mean, quotient))
        moved = (tangents[0] + self.adjoint(tangents[0])) * 0.5
        inner = xp.multiply(factors, xp.matmul(xp.matmul(self.adjoint(vectors), moved), vectors))
        turned = xp.matmul(xp.matmul(vectors, inner), self.adjoint(vectors))
        return [turned + self.composed(vectors, tangents[1])]
