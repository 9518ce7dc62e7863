# Generated from the definitions by `python tools/stubs.py`. Do not edit.
"""The static type of `xp`."""

from __future__ import annotations

from builtins import bool as Bool
from collections.abc import Sequence
from typing import Literal, Protocol

from .dtypes import FloatInfo, IntInfo
from .inspection import Info
from .types import (
    Axes,
    Device,
    DType,
    EigResult,
    Native,
    Norm,
    QRResult,
    Scalar,
    SlogdetResult,
    SVDResult,
    TensorAxes,
    UniqueAllResult,
    UniqueCountsResult,
    UniqueInverseResult,
)


class Linalg(Protocol):
    def cholesky(self, x: Native, /, *, upper: Bool = False) -> Native:
        """The lower triangular L for which `L @ conj(L).mT` is the Hermitian matrix `x`."""

    def cross(self, x1: Native, x2: Native, /, *, axis: int = -1) -> Native:
        """The cross products of vectors of size 3 along an axis. The other axes broadcast."""

    def det(self, x: Native, /) -> Native:
        """The determinant of each square matrix."""

    def diagonal(self, x: Native, /, *, offset: int = 0) -> Native:
        """A diagonal of each matrix. One that lies outside the matrix is empty."""

    def eig(self, x: Native, /) -> EigResult:
        """The `eigenvalues` of each square matrix, in no order, and unit `eigenvectors` as columns."""

    def eigh(self, x: Native, /) -> EigResult:
        """The real, ascending `eigenvalues` of each Hermitian matrix, and its `eigenvectors`."""

    def eigvals(self, x: Native, /) -> Native:
        """The eigenvalues alone, as `eig` gives them."""

    def eigvalsh(self, x: Native, /) -> Native:
        """The ascending eigenvalues of each Hermitian matrix."""

    def inv(self, x: Native, /) -> Native:
        """The inverse of each square matrix."""

    def matmul(self, x1: Native, x2: Native, /) -> Native:
        """The matrix product over the last two axes. The axes before those broadcast."""

    def matrix_norm(
        self,
        x: Native,
        /,
        *,
        keepdims: Bool = False,
        ord: float | Literal["fro", "nuc"] | None = "fro",
    ) -> Native:
        """The norm of each matrix that `ord` names."""

    def matrix_power(self, x: Native, n: int, /) -> Native:
        """Each square matrix to the integer power `n`. A negative one inverts it first."""

    def matrix_rank(self, x: Native, /, *, rtol: float | Native | None = None) -> Native:
        """How many singular values of each matrix exceed `rtol` times its largest."""

    def matrix_transpose(self, x: Native, /) -> Native:
        """`x` with its last two axes swapped."""

    def outer(self, x1: Native, x2: Native, /) -> Native:
        """The matrix of each element of the vector `x1` times each of the vector `x2`."""

    def pinv(self, x: Native, /, *, rtol: float | Native | None = None) -> Native:
        """The pseudo-inverse of each matrix, from the singular values that `matrix_rank` counts."""

    def qr(self, x: Native, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
        """`Q` with orthonormal columns and an upper triangular `R`, whose product is `x`."""

    def slogdet(self, x: Native, /) -> SlogdetResult:
        """The `sign` of each determinant, and the logarithm of its magnitude as `logabsdet`."""

    def solve(self, x1: Native, x2: Native, /) -> Native:
        """The array that the square matrices `x1` multiply to give `x2`."""

    def svd(self, x: Native, /, *, full_matrices: Bool = True) -> SVDResult:
        """`U`, the real and descending singular values `S`, and `Vh`, whose product is `x`."""

    def svdvals(self, x: Native, /) -> Native:
        """The singular values of each matrix, largest first."""

    def tensordot(self, x1: Native, x2: Native, /, *, axes: TensorAxes = 2) -> Native:
        """The sum of products over pairs of axes, which do not broadcast."""

    def trace(self, x: Native, /, *, offset: int = 0, dtype: DType | None = None) -> Native:
        """The sum along a diagonal of each matrix."""

    def vecdot(self, x1: Native, x2: Native, /, *, axis: int = -1) -> Native:
        """The dot products of the conjugate of `x1` with `x2`. The other axes broadcast."""

    def vector_norm(
        self, x: Native, /, *, axis: Axes = None, keepdims: Bool = False, ord: float = 2
    ) -> Native:
        """The norm of the vectors along some axes, or of the flattened array."""


class FFT(Protocol):
    def fft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The discrete Fourier transform along an axis, cut or padded with zeros to `n` points."""

    def fftfreq(
        self, n: int, /, *, d: float = 1.0, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """The frequency of each term of `fft`, for `n` samples that are `d` apart."""

    def fftn(
        self,
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        """`fft` along each of `axes`, or all, with the numbers of points in `s`."""

    def fftshift(self, x: Native, /, *, axes: int | Sequence[int] | None = None) -> Native:
        """A spectrum with its zero frequency moved to the middle of `axes`, or of all."""

    def hfft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The real `fft` of a Hermitian signal of `n` points, given its first m terms."""

    def ifft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The inverse of `fft`, of a spectrum cut or padded with zeros to `n` points."""

    def ifftn(
        self,
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        """The inverse of `fftn`, with `s` and `axes` as in that function."""

    def ifftshift(self, x: Native, /, *, axes: int | Sequence[int] | None = None) -> Native:
        """The inverse of `fftshift` along `axes`, or all."""

    def ihfft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The inverse of `hfft`: the first `n // 2 + 1` terms of the `ifft` of a real spectrum."""

    def irfft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The real signal of `n` points that has this `rfft`."""

    def irfftn(
        self,
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        """The inverse of `rfftn`, with the sizes `s` along `axes`."""

    def rfft(
        self, x: Native, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Native:
        """The first `n // 2 + 1` terms of the `fft` of a real signal. The rest mirror them."""

    def rfftfreq(
        self, n: int, /, *, d: float = 1.0, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """The frequency of each term of `rfft`, for `n` samples that are `d` apart."""

    def rfftn(
        self,
        x: Native,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Native:
        """`rfft` along the last of `axes`, and `fft` along the others. `s` is as in `fftn`."""


class Namespace(Protocol):
    """The static type of `xp`: the Array API standard, plus `float16` and `bfloat16`."""

    __name__: str
    __array_api_version__: str
    e: float
    inf: float
    nan: float
    newaxis: None
    pi: float
    bool: DType
    int8: DType
    int16: DType
    int32: DType
    int64: DType
    uint8: DType
    uint16: DType
    uint32: DType
    uint64: DType
    float16: DType
    bfloat16: DType
    float32: DType
    float64: DType
    complex64: DType
    complex128: DType

    @property
    def linalg(self) -> Linalg: ...
    @property
    def fft(self) -> FFT: ...
    def __array_namespace_info__(self) -> Info: ...
    def abs(self, x: Native, /) -> Native:
        """The magnitude of each element. That of the least signed integer is itself."""

    def acos(self, x: Native, /) -> Native:
        """The angle from 0 to pi that has this cosine. A real beyond ±1 gives NaN."""

    def acosh(self, x: Native, /) -> Native:
        """The inverse of `cosh` that has no negative real part. A real below 1 gives NaN."""

    def add(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 + x2`. Integers wrap round, but a Python one out of range raises OverflowError."""

    def all(self, x: Native, /, *, axis: Axes = None, keepdims: Bool = False) -> Native:
        """Whether no element is false or zero, along some axes or all. True for no elements."""

    def any(self, x: Native, /, *, axis: Axes = None, keepdims: Bool = False) -> Native:
        """Whether some element is true or not zero, along some axes or all. NaN is not zero."""

    def arange(
        self,
        start: float,
        /,
        stop: float | None = None,
        step: float = 1,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """Values that are `step` apart, from `start` up to but without `stop`."""

    def argmax(self, x: Native, /, *, axis: int | None = None, keepdims: Bool = False) -> Native:
        """The index of the first largest element along an axis, or in the flattened array."""

    def argmin(self, x: Native, /, *, axis: int | None = None, keepdims: Bool = False) -> Native:
        """The index of the first smallest element along an axis, or in the flattened array."""

    def argsort(
        self, x: Native, /, *, axis: int = -1, descending: Bool = False, stable: Bool = True
    ) -> Native:
        """The indices that put `x` in order along an axis, as `sort` does."""

    def asarray(
        self,
        obj: object,
        /,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        copy: Bool | None = None,
    ) -> Native:
        """`obj` as an array. It may be an array, a buffer, a number or nested sequences."""

    def asin(self, x: Native, /) -> Native:
        """The angle from -pi/2 to pi/2 that has this sine. A real beyond ±1 gives NaN."""

    def asinh(self, x: Native, /) -> Native:
        """The inverse of `sinh`."""

    def astype(
        self, x: Native, dtype: DType, /, *, copy: Bool = True, device: Device | None = None
    ) -> Native:
        """`x` cast to `dtype`. With `copy=False`, `x` itself if nothing has to change."""

    def atan(self, x: Native, /) -> Native:
        """The angle from -pi/2 to pi/2 that has this tangent."""

    def atan2(self, x1: Native | float, x2: Native | float, /) -> Native:
        """The angle, from -pi to pi, of the point at height `x1` and horizontal position `x2`."""

    def atanh(self, x: Native, /) -> Native:
        """The inverse of `tanh`. It is infinite at ±1, and a real beyond those gives NaN."""

    def bitwise_and(self, x1: Native | int, x2: Native | int, /) -> Native:
        """The bits that are set in both."""

    def bitwise_invert(self, x: Native, /) -> Native:
        """Each element with all its bits flipped."""

    def bitwise_left_shift(self, x1: Native | int, x2: Native | int, /) -> Native:
        """The bits of `x1` moved `x2` places up. A shift by the width or more gives 0."""

    def bitwise_or(self, x1: Native | int, x2: Native | int, /) -> Native:
        """The bits that are set in either."""

    def bitwise_right_shift(self, x1: Native | int, x2: Native | int, /) -> Native:
        """The bits of `x1` moved `x2` places down, keeping the sign, however far that is."""

    def bitwise_xor(self, x1: Native | int, x2: Native | int, /) -> Native:
        """The bits that are set in exactly one."""

    def broadcast_arrays(self, *arrays: Native) -> tuple[Native, ...]:
        """Each of `arrays`, in its own dtype, broadcast to their common shape."""

    def broadcast_shapes(self, *shapes: tuple[int | None, ...]) -> tuple[int | None, ...]:
        """The shape that `shapes` broadcast to. None is a size that is not known."""

    def broadcast_to(self, x: Native, /, shape: tuple[int, ...]) -> Native:
        """`x` repeated along new leading axes, and its axes of size 1, to fill `shape`."""

    def can_cast(self, from_: DType | Native, to: DType, /) -> Bool:
        """Whether promoting `from_`, a dtype or an array, with the dtype `to` gives `to`."""

    def ceil(self, x: Native, /) -> Native:
        """Each element rounded up to a whole number."""

    def clip(
        self, x: Native, /, min: float | Native | None = None, max: float | Native | None = None
    ) -> Native:
        """Each element limited to the range from `min` to `max`. None sets no limit."""

    def concat(self, arrays: Sequence[Native], /, *, axis: int | None = 0) -> Native:
        """`arrays` one after another along an axis. With `axis=None`, flattened first."""

    def conj(self, x: Native, /) -> Native:
        """The complex conjugate of each element. Real numbers stay as they are."""

    def copysign(self, x1: Native | float, x2: Native | float, /) -> Native:
        """The magnitude of `x1` with the sign bit of `x2`."""

    def cos(self, x: Native, /) -> Native:
        """The cosine of each angle, in radians."""

    def cosh(self, x: Native, /) -> Native:
        """The hyperbolic cosine of each element."""

    def count_nonzero(self, x: Native, /, *, axis: Axes = None, keepdims: Bool = False) -> Native:
        """How many elements are not zero, along some axes or all. NaN is not zero."""

    def cumulative_prod(
        self,
        x: Native,
        /,
        *,
        axis: int | None = None,
        dtype: DType | None = None,
        include_initial: Bool = False,
    ) -> Native:
        """The running products along an axis, which a 1-d array need not name."""

    def cumulative_sum(
        self,
        x: Native,
        /,
        *,
        axis: int | None = None,
        dtype: DType | None = None,
        include_initial: Bool = False,
    ) -> Native:
        """The running sums along an axis, which a 1-d array need not name."""

    def diff(
        self,
        x: Native,
        /,
        *,
        axis: int = -1,
        n: int = 1,
        prepend: Native | None = None,
        append: Native | None = None,
    ) -> Native:
        """Each element less the one before it along an axis, taken `n` times over."""

    def divide(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 / x2`, correctly rounded for real numbers."""

    def empty(
        self,
        shape: int | tuple[int, ...],
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """An array of this `shape` with unspecified values. The default dtype is real floating."""

    def empty_like(
        self, x: Native, /, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """Unspecified values, in the shape of `x` and by default in its dtype."""

    def equal(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 == x2`. NaN equals nothing. A Python integer of any size compares by its value."""

    def exp(self, x: Native, /) -> Native:
        """e to the power of each element."""

    def expand_dims(self, x: Native, /, axis: int | tuple[int, ...]) -> Native:
        """`x` with an axis of size 1 at each of these positions of the result."""

    def expm1(self, x: Native, /) -> Native:
        """`exp(x) - 1`, keeping its accuracy near 0."""

    def eye(
        self,
        n_rows: int,
        n_cols: int | None = None,
        /,
        *,
        k: int = 0,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """A matrix of zeros with ones on the diagonal `k` places above the main one."""

    def finfo(self, type: DType | Native, /) -> FloatInfo:
        """The limits of a floating-point `type`, a dtype or an array, as Python numbers."""

    def flip(self, x: Native, /, *, axis: Axes = None) -> Native:
        """`x` in reverse order along these axes, or along all."""

    def floor(self, x: Native, /) -> Native:
        """Each element rounded down to a whole number."""

    def floor_divide(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`x1 / x2`, rounded down. With an infinite operand, it is the floor of that quotient."""

    def from_dlpack(
        self, x: object, /, *, device: Device | None = None, copy: Bool | None = None
    ) -> Native:
        """Another library's array, with its dtype, taken through DLPack."""

    def full(
        self,
        shape: int | tuple[int, ...],
        fill_value: complex,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """An array of this `shape`, full of `fill_value`, whose kind sets the default dtype."""

    def full_like(
        self,
        x: Native,
        /,
        fill_value: Scalar,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """`fill_value` throughout, in the shape of `x` and by default in its dtype."""

    def greater(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`x1 > x2`, false for NaN. A Python integer of any size compares by its value."""

    def greater_equal(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`x1 >= x2`, false for NaN. A Python integer of any size compares by its value."""

    def hypot(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`sqrt(x1**2 + x2**2)`, without overflow on the way. An infinity outweighs a NaN."""

    def iinfo(self, type: DType | Native, /) -> IntInfo:
        """The limits of an integer `type`, a dtype or an array, as Python numbers."""

    def imag(self, x: Native, /) -> Native:
        """The imaginary part of each element. It may be a view of `x`."""

    def isdtype(self, dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> Bool:
        """Whether `dtype` is the dtype `kind`, is of that kind, or matches any in such a tuple."""

    def isfinite(self, x: Native, /) -> Native:
        """Whether each element is neither infinite nor NaN, in both parts if it is complex."""

    def isin(self, x1: Native | int, x2: Native | int, /, *, invert: Bool = False) -> Native:
        """Whether each element of `x1` occurs anywhere in `x2` or, with `invert`, does not."""

    def isinf(self, x: Native, /) -> Native:
        """Whether each element is infinite, in either part if it is complex."""

    def isnan(self, x: Native, /) -> Native:
        """Whether each element is NaN, in either part if it is complex."""

    def less(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`x1 < x2`, false for NaN. A Python integer of any size compares by its value."""

    def less_equal(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`x1 <= x2`, false for NaN. A Python integer of any size compares by its value."""

    def linspace(
        self,
        start: complex,
        stop: complex,
        /,
        num: int,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        endpoint: Bool = True,
    ) -> Native:
        """`num` evenly spaced values from `start` to `stop`, which `endpoint=False` leaves out."""

    def log(self, x: Native, /) -> Native:
        """The natural logarithm: NaN for a negative real, and cut there for complex numbers."""

    def log10(self, x: Native, /) -> Native:
        """The logarithm to base 10."""

    def log1p(self, x: Native, /) -> Native:
        """`log(1 + x)`, keeping its accuracy near 0."""

    def log2(self, x: Native, /) -> Native:
        """The logarithm to base 2. It is exact for whole powers of 2."""

    def logaddexp(self, x1: Native | float, x2: Native | float, /) -> Native:
        """`log(exp(x1) + exp(x2))`, without overflow on the way."""

    def logical_and(self, x1: Native | Bool, x2: Native | Bool, /) -> Native:
        """Whether both are true. A number is true unless it is zero."""

    def logical_not(self, x: Native, /) -> Native:
        """Whether each element is false. A number is false if it is zero."""

    def logical_or(self, x1: Native | Bool, x2: Native | Bool, /) -> Native:
        """Whether at least one is true. A number is true unless it is zero."""

    def logical_xor(self, x1: Native | Bool, x2: Native | Bool, /) -> Native:
        """Whether exactly one is true. A number is true unless it is zero."""

    def matmul(self, x1: Native, x2: Native, /) -> Native:
        """The matrix product over the last two axes. The axes before those broadcast."""

    def matrix_transpose(self, x: Native, /) -> Native:
        """`x` with its last two axes swapped."""

    def max(self, x: Native, /, *, axis: Axes = None, keepdims: Bool = False) -> Native:
        """The largest element along some axes, or all, and NaN if there is one."""

    def maximum(self, x1: Native | float, x2: Native | float, /) -> Native:
        """The larger of each pair, or NaN if either is."""

    def mean(self, x: Native, /, *, axis: Axes = None, keepdims: Bool = False) -> Native:
        """The arithmetic mean along some axes, or all. That of no elements is NaN."""

    def meshgrid(self, *arrays: Native, indexing: Literal["xy", "ij"] = "xy") -> tuple[Native, ...]:
        """For each of the 1-d `arrays`, its coordinate at every point of their grid."""

    def min(self, x: Native, /, *, axis: Axes = None, keepdims: Bool = False) -> Native:
        """The smallest element along some axes, or all, and NaN if there is one."""

    def minimum(self, x1: Native | float, x2: Native | float, /) -> Native:
        """The smaller of each pair, or NaN if either is."""

    def moveaxis(
        self, x: Native, source: int | tuple[int, ...], destination: int | tuple[int, ...], /
    ) -> Native:
        """`x` with each `source` axis moved to its `destination`. The others keep their order."""

    def multiply(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 * x2`. Integers wrap round, but a Python one out of range raises OverflowError."""

    def negative(self, x: Native, /) -> Native:
        """Each element with its sign changed. Unsigned integers wrap round."""

    def nextafter(self, x1: Native | float, x2: Native | float, /) -> Native:
        """The neighbour of `x1` in the direction of `x2`, among the dtype's values."""

    def nonzero(self, x: Native, /) -> tuple[Native, ...]:
        """The indices of the elements that are not zero, in row-major order: an array an axis."""

    def not_equal(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 != x2`, which holds for NaN. A Python integer of any size compares by its value."""

    def ones(
        self,
        shape: int | tuple[int, ...],
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """An array of this `shape`, full of ones. The default dtype is real floating."""

    def ones_like(
        self, x: Native, /, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """Ones, in the shape of `x` and by default in its dtype."""

    def permute_dims(self, x: Native, /, axes: tuple[int, ...]) -> Native:
        """`x` with its axes in the order `axes`, which names each once."""

    def positive(self, x: Native, /) -> Native:
        """Each element as it is."""

    def pow(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1` to the power `x2`. What a negative integer exponent gives is the backend's own."""

    def prod(
        self, x: Native, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: Bool = False
    ) -> Native:
        """The product along some axes, or all, of `x` cast to `dtype`. That of no elements is 1."""

    def real(self, x: Native, /) -> Native:
        """The real part of each element. It may be a view of `x`."""

    def reciprocal(self, x: Native, /) -> Native:
        """1 divided by each element."""

    def remainder(self, x1: Native | float, x2: Native | float, /) -> Native:
        """What `floor_divide` leaves over. It has the sign of `x2`, even if it is zero."""

    def repeat(self, x: Native, repeats: Native | int, /, *, axis: int | None = None) -> Native:
        """Each element `repeats` times in a row, along an axis or else in the flattened array."""

    def reshape(self, x: Native, /, shape: tuple[int, ...], *, copy: Bool | None = None) -> Native:
        """The same elements, in row-major order, in a new `shape`. One size may be -1."""

    def result_type(self, *arrays_and_dtypes: Native | complex | DType) -> DType:
        """The dtype that `arrays_and_dtypes` promote to. Python scalars may be among them."""

    def roll(self, x: Native, /, shift: int | tuple[int, ...], *, axis: Axes = None) -> Native:
        """`x` moved `shift` places along each axis. What falls off the end comes in at the start."""

    def round(self, x: Native, /) -> Native:
        """Each element, or each complex part, rounded to the nearest whole number. Ties go even."""

    def searchsorted(
        self,
        x1: Native,
        x2: Native | float,
        /,
        *,
        side: Literal["left", "right"] = "left",
        sorter: Native | None = None,
    ) -> Native:
        """Where each value of `x2` would go in the ascending 1-d array `x1`."""

    def sign(self, x: Native, /) -> Native:
        """-1, 0 or 1, or for a complex number the point on the unit circle in its direction."""

    def signbit(self, x: Native, /) -> Native:
        """Whether each element has its sign bit set, as -0.0 has."""

    def sin(self, x: Native, /) -> Native:
        """The sine of each angle, in radians."""

    def sinh(self, x: Native, /) -> Native:
        """The hyperbolic sine of each element."""

    def sort(
        self, x: Native, /, *, axis: int = -1, descending: Bool = False, stable: Bool = True
    ) -> Native:
        """A copy of `x` in order along an axis. NaN counts as the largest, and -0.0 equals 0.0."""

    def sqrt(self, x: Native, /) -> Native:
        """The square root: NaN for a negative real, and the principal one of a complex number."""

    def square(self, x: Native, /) -> Native:
        """Each element times itself."""

    def squeeze(self, x: Native, /, axis: int | tuple[int, ...]) -> Native:
        """`x` without these axes, each of which must have size 1."""

    def stack(self, arrays: Sequence[Native], /, *, axis: int = 0) -> Native:
        """`arrays`, all of one shape, one after another along a new axis."""

    def std(
        self, x: Native, /, *, axis: Axes = None, correction: float = 0.0, keepdims: Bool = False
    ) -> Native:
        """The standard deviation along some axes, or all: the square root of `var`."""

    def subtract(self, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1 - x2`. Integers wrap round, but a Python one out of range raises OverflowError."""

    def sum(
        self, x: Native, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: Bool = False
    ) -> Native:
        """The sum along some axes, or all, of `x` cast to `dtype`. That of no elements is 0."""

    def take(self, x: Native, indices: Native, /, *, axis: int | None = None) -> Native:
        """The slices of `x` at `indices` along an axis, which a 1-d array need not name."""

    def take_along_axis(self, x: Native, indices: Native, /, *, axis: int = -1) -> Native:
        """Elements along an axis, with their own `indices` at each place of the other axes."""

    def tan(self, x: Native, /) -> Native:
        """The tangent of each angle, in radians."""

    def tanh(self, x: Native, /) -> Native:
        """The hyperbolic tangent of each element."""

    def tensordot(self, x1: Native, x2: Native, /, *, axes: TensorAxes = 2) -> Native:
        """The sum of products over pairs of axes, which do not broadcast."""

    def tile(self, x: Native, repetitions: tuple[int, ...], /) -> Native:
        """The whole of `x`, as many times along each axis as `repetitions` says."""

    def tril(self, x: Native, /, *, k: int = 0) -> Native:
        """Each matrix, with zeros above the diagonal that is `k` places above the main one."""

    def triu(self, x: Native, /, *, k: int = 0) -> Native:
        """Each matrix, with zeros below the diagonal that is `k` places above the main one."""

    def trunc(self, x: Native, /) -> Native:
        """Each element rounded towards zero."""

    def unique_all(self, x: Native, /) -> UniqueAllResult:
        """What `unique_inverse` and `unique_counts` give, and the `indices` of first occurrence."""

    def unique_counts(self, x: Native, /) -> UniqueCountsResult:
        """The `values` of `unique_values`, and their `counts` in the default index dtype."""

    def unique_inverse(self, x: Native, /) -> UniqueInverseResult:
        """The `values` of `unique_values`, and the `inverse_indices` into them that rebuild `x`."""

    def unique_values(self, x: Native, /) -> Native:
        """The distinct values of the flattened array."""

    def unstack(self, x: Native, /, *, axis: int = 0) -> tuple[Native, ...]:
        """The slices of `x` along an axis, which they lose. Its size has to be known."""

    def var(
        self, x: Native, /, *, axis: Axes = None, correction: float = 0.0, keepdims: Bool = False
    ) -> Native:
        """The variance along some axes, or all. It is NaN unless the divisor is positive."""

    def vecdot(self, x1: Native, x2: Native, /, *, axis: int = -1) -> Native:
        """The dot products of the conjugate of `x1` with `x2`. The other axes broadcast."""

    def where(self, condition: Native, x1: Native | complex, x2: Native | complex, /) -> Native:
        """`x1` where `condition` holds, and `x2` elsewhere. All three broadcast."""

    def zeros(
        self,
        shape: int | tuple[int, ...],
        *,
        dtype: DType | None = None,
        device: Device | None = None,
    ) -> Native:
        """An array of this `shape`, full of zeros. The default dtype is real floating."""

    def zeros_like(
        self, x: Native, /, *, dtype: DType | None = None, device: Device | None = None
    ) -> Native:
        """Zeros, in the shape of `x` and by default in its dtype."""
