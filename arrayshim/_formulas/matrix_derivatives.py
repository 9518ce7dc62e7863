"""How the results of linear algebra change with a matrix. Each rule takes stacks of them.

A rule gets the operands, the results and the operands' tangents, and gives the results' tangents.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from .._core.control_flow import Arrays
from .._core.types import Native
from .portable import Portable
from .rules import ruled
from .scaling import Scaling

Tangents = tuple[Native, ...]


class MatrixDerivatives(Portable):
    def attached(
        self, rule: Callable[..., Tangents], compute: Callable[..., Any], *xs: Native
    ) -> Any:
        """What `compute` gives for the operands, differentiating by one of the rules below."""
        transforms = self.backend.transforms
        if not any(map(transforms.may_differentiate, xs)) or 0 in self.backend.shape(xs[0]):
            return compute(*xs)
        found = compute(*map(self.backend.stop_gradient, xs))
        is_several = isinstance(found, (tuple, list))

        def change(given: Arrays, results: Arrays, tangents: Arrays) -> Arrays:
            return list(rule(*given, *results, *tangents))

        results = ruled(
            transforms, list(found) if is_several else [found], list(xs), change, is_forward=True
        )
        return tuple(results) if is_several else results[0]

    def _off_diagonal(self, like: Native) -> Native:
        """For square matrices of the size of its last axis."""
        places = self.xp.arange(self.backend.sizes(like)[-1], device=self.backend.device(like))
        return self.xp.not_equal(places[:, None], places)

    def _diagonal(self, x: Native) -> Native:
        return self.xp.sum(self.xp.where(self._off_diagonal(x), 0.0, x), axis=-1)

    def _over(self, x: Native, divisor: Native, values: Native, counts: Native = True) -> Native:
        """The quotient where it `counts`, and 0 elsewhere.

        A divisor that is lost in the rounding of the values leaves vectors without a derivative.
        That gives NaN, not a finite guess, unless the vectors go unused.
        """
        xp, backend = self.xp, self.backend
        largest = xp.max(xp.abs(backend.stop_gradient(values)), axis=-1, keepdims=True)[..., None]
        is_lost = xp.less_equal(
            xp.abs(backend.stop_gradient(divisor)), largest * self.dtypes.finfo(x.dtype).eps
        )
        is_sound, is_lost = xp.logical_and(~is_lost, counts), xp.logical_and(is_lost, counts)
        result = xp.multiply(
            x, xp.where(is_sound, xp.reciprocal(xp.where(is_sound, divisor, 1.0)), 0.0)
        )
        if backend.has_values(is_lost) and not backend.item(xp.any(is_lost)):
            return result
        zeros = xp.zeros_like(backend.stop_gradient(x))
        undefined = backend.transforms.nan_unless_zero(backend.select(is_lost, x, zeros))
        return result + backend.select(is_lost, undefined, zeros)

    def _over_gaps(self, x: Native, values: Native) -> Native:
        gaps = values[..., None, :] - values[..., :, None]
        return self._over(x, gaps, values, self._off_diagonal(values))

    def _hermitian(self, x: Native) -> Native:
        return (x + self.adjoint(x)) * 0.5

    def _may_exceed(self, x: Native, axis: int, other: Native, other_axis: int) -> bool:
        sizes = self.backend.shape(x)[axis], self.backend.shape(other)[other_axis]
        return sizes[0] is None or sizes[1] is None or sizes[0] > sizes[1]

    def _completed(self, basis: Native, tangent: Native) -> Native:
        """The tangent of a whole orthonormal basis, from that of its first columns."""
        if not self._may_exceed(basis, -1, tangent, -1):
            return tangent
        matmul, known = self.xp.matmul, self.backend.sizes(tangent)[-1]
        rest = -matmul(basis[..., :known], matmul(self.adjoint(tangent), basis[..., known:]))
        return self.xp.concat([tangent, rest], axis=-1)

    def _product(self, *factors: Native) -> Native:
        return functools.reduce(self.xp.matmul, factors)

    def inv(self, x: Native, inverse: Native, dx: Native) -> Tangents:
        return (-self._product(inverse, dx, inverse),)

    def solve(self, a: Native, b: Native, x: Native, da: Native, db: Native) -> Tangents:
        xp = self.xp
        return (xp.matmul(xp.linalg.inv(a), xp.subtract(db, xp.matmul(da, x))),)

    def cholesky(self, x: Native, lower: Native, dx: Native) -> Tangents:
        xp, undo = self.xp, self.xp.linalg.inv(lower)
        inner = self._product(undo, self._hermitian(dx), self.adjoint(undo))
        return (xp.matmul(lower, xp.tril(inner) + xp.tril(inner, k=-1)) * 0.5,)

    def qr(self, x: Native, q: Native, r: Native, dx: Native) -> Tangents:
        xp, size = self.xp, min(x.shape[-2:])
        scaled = xp.matmul(dx[..., :size], xp.linalg.inv(r[..., :size, :size]))
        projected = xp.matmul(self.adjoint(q[..., :size]), scaled)
        below = xp.tril(projected, k=-1)
        turn = below - self.adjoint(below) - projected
        if x.dtype in self.dtypes.complex:  # the diagonal of `r` stays real
            turn = turn + xp.triu(xp.tril(projected - self._hermitian(projected)))
        dq = self._completed(q, xp.matmul(q[..., :size], turn) + scaled)
        return dq, xp.triu(xp.matmul(self.adjoint(q), dx - xp.matmul(dq, r)))

    def eigh(self, x: Native, values: Native, vectors: Native, dx: Native) -> Tangents:
        inner = self._product(self.adjoint(vectors), self._hermitian(dx), vectors)
        return self.xp.real(self._diagonal(inner)), self.xp.matmul(
            vectors, self._over_gaps(inner, values)
        )

    def eigvalsh(self, x: Native, values: Native, dx: Native) -> Tangents:
        xp, vectors = self.xp, self.xp.linalg.eigh(x)[1]
        moved = xp.matmul(self._hermitian(dx), vectors)
        return (xp.real(xp.sum(xp.conj(vectors) * moved, axis=-2)),)

    def eig(self, x: Native, values: Native, vectors: Native, dx: Native) -> Tangents:
        xp = self.xp
        inner = self._product(xp.linalg.inv(vectors), self.cast(dx, vectors.dtype), vectors)
        moved = xp.matmul(vectors, self._over_gaps(inner, values))
        growth = xp.real(xp.sum(xp.conj(vectors) * moved, axis=-2, keepdims=True))
        return self._diagonal(inner), moved - xp.multiply(vectors, growth)

    def eigvals(self, x: Native, values: Native, dx: Native) -> Tangents:
        values, vectors = self.xp.linalg.eig(x)
        return self.eig(x, values, vectors, dx)[:1]

    def svd(self, x: Native, full_u: Native, s: Native, full_vh: Native, dx: Native) -> Tangents:
        xp, size, row = self.xp, self.backend.sizes(s)[-1], s[..., None, :]
        full_v, is_pair = self.adjoint(full_vh), self._off_diagonal(s)
        u, v = full_u[..., :size], full_v[..., :size]
        inner = self._product(self.adjoint(u), dx, v)
        # Each of u and v turns by the sum or the difference of these two.
        together = self._over_gaps(self._hermitian(inner), s)
        if x.dtype in self.dtypes.complex:  # a pair of vectors also turns by a phase
            is_pair = xp.logical_or(is_pair, row > 0)
        apart = self._over(inner - self._hermitian(inner), row + s[..., :, None], s, is_pair)
        du, dv = xp.matmul(u, together + apart), xp.matmul(v, together - apart)
        if self._may_exceed(x, -2, x, -1):
            du = du + self._over(xp.matmul(dx, v) - xp.matmul(u, inner), row, s)
        if self._may_exceed(x, -1, x, -2):
            dv = dv + self._over(
                xp.matmul(self.adjoint(dx), u) - xp.matmul(v, self.adjoint(inner)), row, s
            )
        dvh = self.adjoint(self._completed(full_v, dv))
        return self._completed(full_u, du), xp.real(self._diagonal(inner)), dvh

    def svdvals(self, x: Native, values: Native, dx: Native) -> Tangents:
        xp, (u, _, vh) = self.xp, self.xp.linalg.svd(x, full_matrices=False)
        return (xp.real(xp.sum(xp.conj(u) * xp.matmul(dx, self.adjoint(vh)), axis=-2)),)

    def pinv(self, x: Native, inverse: Native, dx: Native) -> Tangents:
        """Not through the singular vectors, which have no derivative where values repeat."""
        xp, product, across, dxh = self.xp, self._product, self.adjoint(inverse), self.adjoint(dx)
        if not self._may_exceed(x, -2, x, -1) and self._may_exceed(x, -1, x, -2):
            return (self.adjoint(*self.pinv(self.adjoint(x), across, dxh)),)
        # No product is square in the longer side, and a scale keeps the inverse's square in range.
        size = Scaling(self.backend).unit(inverse, (inverse.ndim - 2, inverse.ndim - 1))
        outside, pulled = dxh - product(dxh, x, inverse), product(dxh, across)
        square = pulled - product(inverse, x, pulled) - product(inverse, dx)
        at_constant_rank = product(square, inverse) + product(
            inverse, xp.divide(across, size), xp.multiply(outside, size)
        )
        # What the singular values that it drops add, if they are not 0.
        u, s, vh = xp.linalg.svd(x, full_matrices=False)
        kept = xp.real(self._diagonal(product(vh, inverse, u))) * s > 0.5
        pairs, is_mixed = (
            (s[..., None, :], s[..., :, None]),
            xp.logical_xor(kept[..., None, :], kept[..., :, None]),
        )
        large = xp.where(is_mixed, xp.maximum(*pairs), 1.0)
        ratio = xp.where(is_mixed, xp.minimum(*pairs), 0.0) / large
        turned = product(self.adjoint(u), dx, self.adjoint(vh))
        turned = xp.multiply(
            turned + xp.multiply(ratio, self.adjoint(turned)), ratio / (1 - ratio * ratio)
        )
        dropped = product(
            self.adjoint(vh), xp.divide(xp.divide(turned, large), large), self.adjoint(u)
        )
        return (at_constant_rank + dropped,)

    def slogdet(self, x: Native, sign: Native, logarithm: Native, dx: Native) -> Tangents:
        """It is NaN for a singular matrix, unless that one's results go unused."""
        xp, is_regular = self.xp, self.xp.isfinite(logarithm)
        identity = self.cast(~self._off_diagonal(x), x.dtype)
        inverse = xp.linalg.inv(xp.where(is_regular[..., None, None], x, identity))
        change = xp.sum(xp.matrix_transpose(inverse) * dx, axis=(-2, -1))
        undefined = self.backend.transforms.nan_unless_zero(xp.where(is_regular, 0.0, change))
        change = xp.where(is_regular, change, undefined)
        return (change - self.cast(xp.real(change), x.dtype)) * sign, xp.real(change)

    def det(self, x: Native, value: Native, dx: Native) -> Tangents:
        return (self.xp.sum(self.cofactors(x) * dx, axis=(-2, -1)),)

    def products_of_others(self, x: Native) -> Native:
        def before(row: Native) -> Native:
            return self.xp.cumulative_prod(row, axis=-1, include_initial=True)[..., :-1]

        return before(x) * self.xp.flip(before(self.xp.flip(x, axis=-1)), axis=-1)

    def _frame(self, x: Native) -> tuple[Native, Native, Native, Native]:
        """The phase of the determinant, and the conjugated singular vectors round the values."""
        xp, (u, s, vh) = self.xp, self.xp.linalg.svd(x)
        phase = (xp.linalg.det(u) * xp.linalg.det(vh))[..., None, None]
        return phase, xp.conj(u), s, xp.conj(vh)

    def cofactors(self, x: Native) -> Native:
        """From singular values, since a singular matrix has them too."""
        xp = self.xp

        def compute(x: Native) -> Native:
            phase, u, s, vh = self._frame(x)
            return phase * xp.matmul(xp.multiply(u, self.products_of_others(s)[..., None, :]), vh)

        def change(x: Native, _: Native, dx: Native) -> Tangents:
            (phase, u, s, vh), is_pair = self._frame(x), self._off_diagonal(x)
            turned = self._product(xp.matrix_transpose(u), dx, xp.matrix_transpose(vh))
            minors = xp.where(
                is_pair, self.products_of_others(xp.where(is_pair, s[..., None, :], 1.0)), 0.0
            )
            diagonal = xp.sum(xp.multiply(minors, self._diagonal(turned)[..., None, :]), axis=-1)
            inner = xp.where(
                is_pair, -xp.multiply(minors, xp.matrix_transpose(turned)), diagonal[..., None]
            )
            return (phase * self._product(u, inner, vh),)

        return self.attached(change, compute, x)
