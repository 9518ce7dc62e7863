"""The linear algebra extension. A matrix is the last two axes, and any before them a stack."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any, Literal

from .._core.lattice import SCALAR_RANK
from .._core.shapes import broadcast_shapes, differ, normalize_axes
from .._core.types import Axes, DType, EigResult, Native, QRResult, SlogdetResult, SVDResult
from .._formulas.determinants import Determinants
from .._formulas.elimination import Elimination
from .._formulas.scaling import Scaling
from .definition import PAIR, Chapter, X, define, kernel, primitive, require_choice
from .products import vectors_last

Pair = tuple[Native, Native]
_NORMS = ("fro", "nuc", None, 1, -1, 2, -2, math.inf, -math.inf)


class Linalg(Chapter, name="linalg"):
    def square(self, x: Native) -> Native:
        x = self.with_dimensions(x, 2)
        rows, columns = self.shape(x)[-2:]
        if differ(rows, columns):
            raise ValueError(f"It needs square matrices, not {rows} by {columns}.")
        return self.matching(x, -1, x, -2)

    def on_floats(self, kernel: Callable[..., Any], x: Native, *args: Any) -> Any:
        """Call a kernel with floats of at least single precision, which are all that LAPACK has."""
        x, single = self.floating(x), self.xp.float32
        if x.dtype not in self.dtypes.half:
            return kernel(x, *args)

        def restored(part: Native) -> Native:
            return self.xp.astype(part, x.dtype) if part.dtype == single else part

        result = kernel(self.xp.astype(x, single), *args)
        return tuple(map(restored, result)) if isinstance(result, tuple) else restored(result)

    # Parts and products

    @define(X, accepts="all", result="same")
    def diagonal(self, x: Native, /, *, offset: int = 0) -> Native:
        """A diagonal of each matrix. One that lies outside the matrix is empty."""
        return self._diagonal(self.with_dimensions(x, 2), operator.index(offset))

    @kernel
    def _diagonal(self, x: Native, offset: int) -> Native:
        xp = self.xp
        if offset:
            x = self.part(x, x.ndim - (1 if offset > 0 else 2), slice(abs(offset), None))
        *stack, rows, columns = self.sizes(x)
        is_known = not (self.backend.owns(rows) or self.backend.owns(columns))
        length = min(rows, columns) if is_known else xp.minimum(rows, columns)
        places = xp.multiply(xp.arange(length, device=self.backend.device(x)), columns + 1)
        return xp.take(xp.reshape(x, (*stack, rows * columns)), places, axis=-1)

    @define(X, accepts="numeric", result="accumulated")
    def trace(self, x: Native, /, *, offset: int = 0, dtype: DType | None = None) -> Native:
        """The sum along a diagonal of each matrix."""
        return self._trace(self.with_dimensions(x, 2), operator.index(offset), dtype)

    @kernel
    def _trace(self, x: Native, offset: int, dtype: DType | None) -> Native:
        return self.xp.sum(self.xp.linalg.diagonal(x, offset=offset), axis=-1, dtype=dtype)

    @define(PAIR, accepts="numeric", result="same")
    def cross(self, x1: Native, x2: Native, /, *, axis: int = -1) -> Native:
        """The cross products of vectors of size 3 along an axis. The other axes broadcast."""
        x1, x2 = vectors_last(self, x1, x2, axis)
        if differ(self.shape(x1)[-1], 3) or differ(self.shape(x2)[-1], 3):
            raise ValueError("It needs vectors of size 3.")
        return self._cross(x1, x2, axis)

    @kernel
    def _cross(self, x1: Native, x2: Native, axis: int) -> Native:
        """The operands have their vectors last, and the result along `axis`."""
        xp = self.xp
        if self.shape(x1)[-1] is None:
            x1 = self.matching(x1, -1, xp.zeros(3), 0)
        components = [
            xp.subtract(xp.multiply(x1[..., i], x2[..., j]), xp.multiply(x1[..., j], x2[..., i]))
            for i, j in ((1, 2), (2, 0), (0, 1))
        ]
        return xp.stack(components, axis=axis)

    @define(PAIR, accepts="numeric", result="same")
    def outer(self, x1: Native, x2: Native, /) -> Native:
        """The matrix of each element of the vector `x1` times each of the vector `x2`."""
        x1, x2 = self.array(x1), self.array(x2)
        if x1.ndim != 1 or x2.ndim != 1:
            raise ValueError(f"It needs 1-d arrays, not {x1.ndim}-d and {x2.ndim}-d ones.")
        return self._outer(x1, x2)

    @kernel
    def _outer(self, x1: Native, x2: Native) -> Native:
        return self.xp.multiply(self.xp.expand_dims(x1, 1), x2)

    @define(X, accepts="floating", result="floating")
    def matrix_power(self, x: Native, n: int, /) -> Native:
        """Each square matrix to the integer power `n`. A negative one inverts it first.

        Unless `n` is negative, integers stay integers.
        """
        return self._matrix_power(self.square(x), operator.index(n))

    @kernel
    def _matrix_power(self, x: Native, n: int) -> Native:
        xp = self.xp
        if n == 0:
            ones = xp.ones_like(x)
            return xp.tril(xp.triu(ones))
        result = base = xp.linalg.inv(x) if n < 0 else self.copied(x)
        for digit in f"{abs(n):b}"[1:]:
            result = xp.matmul(result, result)
            if digit == "1":
                result = xp.matmul(result, base)
        return result

    # Norms

    def extreme(
        self, pick: Callable[..., Native], sizes: Native, axes: tuple[int, ...], keepdims: bool
    ) -> Native:
        """The `max` or `min` of non-negative values, or 0 if there are none."""
        is_empty = 0 in [self.shape(sizes)[axis] for axis in axes]
        return (self.xp.sum if is_empty else pick)(sizes, axis=axes, keepdims=keepdims)

    @define(X, accepts="floating", result="real")
    def vector_norm(
        self, x: Native, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
    ) -> Native:
        """The norm of the vectors along some axes, or of the flattened array.

        It is `sum(abs(x) ** ord) ** (1 / ord)`. An `ord` of 0 counts what is not zero, and inf
        and -inf give the largest and the smallest magnitude.
        """
        x = self.array(x)
        if isinstance(ord, str):
            raise ValueError(f"`ord` must be a number, not {ord!r}.")
        axes = normalize_axes(axis, x.ndim)
        return self.on_floats(self._vector_norm, x, axes, bool(keepdims), float(ord))

    @kernel
    def _vector_norm(self, x: Native, axes: tuple[int, ...], keepdims: bool, ord: float) -> Native:
        xp = self.xp
        if ord == 0:
            count = xp.count_nonzero(x, axis=axes, keepdims=keepdims)
            return xp.astype(count, self.dtypes.real_of(x.dtype))
        if ord == 2:
            return Scaling(self.backend).length(x, axes, keepdims)
        sizes = xp.abs(x)
        if ord == 1:
            return xp.sum(sizes, axis=axes, keepdims=keepdims)
        if ord == math.inf:
            return self.extreme(xp.max, sizes, axes, keepdims)
        if ord == -math.inf:
            return xp.min(sizes, axis=axes, keepdims=keepdims)
        if 0 < ord < 1:  # such a power only brings a number nearer to 1
            return xp.pow(xp.sum(xp.pow(sizes, ord), axis=axes, keepdims=keepdims), 1 / ord)
        # The term that counts for most becomes 1.
        scaling = Scaling(self.backend)
        unit = scaling.divisor(self.extreme(xp.max if ord > 0 else xp.min, sizes, axes, True))
        total = xp.sum(xp.pow(xp.divide(sizes, unit), ord), axis=axes, keepdims=True)
        return scaling.restored(xp.pow(total, 1 / ord), unit, axes, keepdims)

    @define(X, accepts="floating", result="real")
    def matrix_norm(
        self,
        x: Native,
        /,
        *,
        keepdims: bool = False,
        ord: float | Literal["fro", "nuc"] | None = "fro",
    ) -> Native:
        """The norm of each matrix that `ord` names.

        "fro" is the root of the summed squares, and "nuc" the sum of the singular values. 1, 2
        and inf give the largest column sum of magnitudes, singular value and row sum, and their
        negatives the smallest.
        """
        require_choice("ord", ord, *_NORMS)
        x = self.with_dimensions(x, 2)
        return self.on_floats(self._matrix_norm, x, bool(keepdims), "fro" if ord is None else ord)

    @kernel
    def _matrix_norm(self, x: Native, keepdims: bool, ord: Any) -> Native:
        linalg = self.xp.linalg
        if ord == "fro":
            return linalg.vector_norm(x, axis=(-2, -1), keepdims=keepdims)
        if ord in (2, -2, "nuc"):
            sizes = linalg.svdvals(x)
        else:
            sizes = linalg.vector_norm(x, axis=-2 if ord in (1, -1) else -1, ord=1)
        of_sizes = 1 if ord == "nuc" else math.copysign(math.inf, ord)
        norm = linalg.vector_norm(sizes, axis=-1, ord=of_sizes)
        return self.xp.expand_dims(norm, (-2, -1)) if keepdims else norm

    # By elimination. The defaults take a step for each row, and so need to know how many.

    @define(X, accepts="floating", result="floating")
    def det(self, x: Native, /) -> Native:
        """The determinant of each square matrix."""
        return self.on_floats(self._balanced_det, self.square(x))

    @kernel
    def _balanced_det(self, x: Native) -> Native:
        return Determinants(self.backend).det(self._det, x)

    @kernel
    def _det(self, x: Native) -> Native:
        return Scaling(self.backend).product(Elimination(self.backend).signed_pivots(x))

    @define(X, accepts="floating", result="several", fields=SlogdetResult)
    def slogdet(self, x: Native, /) -> SlogdetResult:
        """The `sign` of each determinant, and the logarithm of its magnitude as `logabsdet`.

        The sign has the dtype of `x`, and the logarithm is real. A singular matrix gives 0 and
        -inf.
        """
        return SlogdetResult(*self.on_floats(self._balanced_slogdet, self.square(x)))

    @kernel
    def _balanced_slogdet(self, x: Native) -> Pair:
        return Determinants(self.backend).slogdet(self._slogdet, x)

    @kernel
    def _slogdet(self, x: Native) -> Pair:
        return Determinants(self.backend).from_pivots(Elimination(self.backend).signed_pivots(x))

    @define(X, accepts="floating", result="floating")
    def inv(self, x: Native, /) -> Native:
        """The inverse of each square matrix.

        For a singular one, the backend either raises or gives infinities or NaN.
        """
        return self.on_floats(self._inv, self.square(x))

    @kernel
    def _inv(self, x: Native) -> Native:
        return self.xp.linalg.solve(x, self.xp.linalg.matrix_power(x, 0))

    @define(PAIR, accepts="floating", result="floating")
    def solve(self, x1: Native, x2: Native, /) -> Native:
        """The array that the square matrices `x1` multiply to give `x2`.

        `x2` is one vector if it is 1-d, and otherwise a stack of matrices. The stacks broadcast.
        A singular matrix is treated as in `inv`.
        """
        xp = self.xp
        x1, x2 = self.promote(self.square(x1), self.with_dimensions(x2, 1), floating=True)
        columns = xp.expand_dims(x2, 1) if x2.ndim == 1 else x2
        x1 = self.matching(x1, -1, columns, -2)
        broadcast_shapes(self.shape(x1)[:-2], self.shape(columns)[:-2])
        result = self.on_floats(lambda a: self._solve(a, self.cast(columns, a.dtype)), x1)
        return xp.squeeze(result, -1) if x2.ndim == 1 else result

    @kernel
    def _solve(self, x1: Native, x2: Native) -> Native:
        """Both are stacks of matrices, which have yet to be broadcast."""
        return Elimination(self.backend).solve(x1, x2)

    @define(X, accepts="floating", result="floating")
    def cholesky(self, x: Native, /, *, upper: bool = False) -> Native:
        """The lower triangular L for which `L @ conj(L).mT` is the Hermitian matrix `x`.

        With `upper`, it is the conjugate transpose of L. For a matrix that is not positive
        definite, the backend either raises or gives NaN.
        """
        x = self.square(x)
        if upper:
            return self.adjoint(self.on_floats(self._cholesky, self.adjoint(x)))
        return self.on_floats(self._cholesky, x)

    @kernel
    def _cholesky(self, x: Native) -> Native:
        return Elimination(self.backend).cholesky(x)

    # Decompositions

    @define(X, accepts="floating", result="floating", fields=QRResult)
    def qr(self, x: Native, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
        """`Q` with orthonormal columns and an upper triangular `R`, whose product is `x`.

        With `mode="complete"`, `Q` is square. Otherwise it has no more columns than `x`.
        """
        require_choice("mode", mode, "reduced", "complete")
        return QRResult(*self.on_floats(self._qr, self.with_dimensions(x, 2), mode))

    @primitive("qr")
    def _qr(self, x: Native, mode: str) -> Pair: ...

    @define(X, accepts="floating", result="complex", fields=EigResult)
    def eig(self, x: Native, /) -> EigResult:
        """The `eigenvalues` of each square matrix, in no order, and unit `eigenvectors` as columns.

        A matrix with an infinity or a NaN gives NaN or raises, and never hangs.
        """
        return EigResult(*self.on_floats(self._eig, self.square(x)))

    @primitive("eig")
    def _eig(self, x: Native) -> Pair: ...

    @define(X, accepts="floating", result="complex")
    def eigvals(self, x: Native, /) -> Native:
        """The eigenvalues alone, as `eig` gives them."""
        return self.on_floats(self._eigvals, self.square(x))

    @kernel
    def _eigvals(self, x: Native) -> Native:
        return self.xp.linalg.eig(x)[0]

    @define(X, accepts="floating", result="several", fields=EigResult)
    def eigh(self, x: Native, /) -> EigResult:
        """The real, ascending `eigenvalues` of each Hermitian matrix, and its `eigenvectors`.

        Those are orthonormal columns, in the dtype of `x`.
        """
        return EigResult(*self.on_floats(self._eigh, self.square(x)))

    @primitive("eigh")
    def _eigh(self, x: Native) -> Pair: ...

    @define(X, accepts="floating", result="real")
    def eigvalsh(self, x: Native, /) -> Native:
        """The ascending eigenvalues of each Hermitian matrix."""
        return self.on_floats(self._eigvalsh, self.square(x))

    @kernel
    def _eigvalsh(self, x: Native) -> Native:
        return self.xp.linalg.eigh(x)[0]

    @define(X, accepts="floating", result="several", fields=SVDResult)
    def svd(self, x: Native, /, *, full_matrices: bool = True) -> SVDResult:
        """`U`, the real and descending singular values `S`, and `Vh`, whose product is `x`.

        `U` and `Vh` have the dtype of `x`. With `full_matrices` they are square, and otherwise
        have one column and one row for each singular value. A matrix with an infinity or a NaN
        gives NaN or raises, and never hangs.
        """
        return SVDResult(*self.on_floats(self._svd, self.with_dimensions(x, 2), full_matrices))

    @primitive("svd")
    def _svd(self, x: Native, full_matrices: bool) -> tuple[Native, Native, Native]: ...

    @define(X, accepts="floating", result="real")
    def svdvals(self, x: Native, /) -> Native:
        """The singular values of each matrix, largest first."""
        return self.on_floats(self._svdvals, self.with_dimensions(x, 2))

    @kernel
    def _svdvals(self, x: Native) -> Native:
        return self.xp.linalg.svd(x, full_matrices=False)[1]

    # From the singular values. `rtol` reaches a kernel as a number, or an array of their dtype.

    def on_tolerance(self, kernel: Callable[..., Native], x: Native, rtol: Any) -> Native:
        xp, x = self.xp, self.floating(self.with_dimensions(x, 2))
        real = self.dtypes.real_of(self.dtypes.result_type(x.dtype, xp.float32))
        if rtol is None:
            sizes = [self.backend.size_as_operand(x, axis) for axis in (-2, -1)]
            longest = xp.maximum(*sizes) if any(map(self.backend.owns, sizes)) else max(sizes)
            longest = self.cast(longest, real) if self.backend.owns(longest) else longest
            rtol = longest * self.dtypes.finfo(x.dtype).eps
        elif type(rtol := self.operand(rtol)) not in SCALAR_RANK:
            broadcast_shapes(self.shape(x)[:-2], self.shape(rtol))
            rtol = self.cast(rtol, real)
        return self.on_floats(kernel, x, rtol)

    def significant(self, singular: Native, rtol: Any) -> Native:
        xp = self.xp
        largest = self.part(singular, singular.ndim - 1, slice(1))
        rtol = xp.expand_dims(rtol, -1) if self.backend.owns(rtol) else rtol
        return xp.greater(singular, xp.multiply(largest, rtol))

    @define(X, accepts="floating", result="index")
    def matrix_rank(self, x: Native, /, *, rtol: float | Native | None = None) -> Native:
        """How many singular values of each matrix exceed `rtol` times its largest.

        `rtol` defaults to the dtype's `eps` times the longer side, and may vary over the stack.
        """
        return self.on_tolerance(self._matrix_rank, x, rtol)

    @kernel
    def _matrix_rank(self, x: Native, rtol: Any) -> Native:
        return self.xp.count_nonzero(self.significant(self.xp.linalg.svdvals(x), rtol), axis=-1)

    @define(X, accepts="floating", result="floating")
    def pinv(self, x: Native, /, *, rtol: float | Native | None = None) -> Native:
        """The pseudo-inverse of each matrix, from the singular values that `matrix_rank` counts.

        `rtol` is as in that function.
        """
        return self.on_tolerance(self._pinv, x, rtol)

    @kernel
    def _pinv(self, x: Native, rtol: Any) -> Native:
        xp = self.xp
        u, singular, vh = xp.linalg.svd(x, full_matrices=False)
        kept = self.significant(singular, rtol)
        inverted = xp.where(kept, xp.divide(1.0, xp.where(kept, singular, 1.0)), 0.0)
        scaled = xp.multiply(self.adjoint(vh), xp.expand_dims(inverted, -2))
        return xp.matmul(scaled, self.adjoint(u))
