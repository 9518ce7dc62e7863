# Generated from the definitions by `python tools/stubs.py`. Do not edit.

from collections.abc import Sequence
from typing import Any, Literal

from ._core.types import Axes, DType, Native
from ._functions.extra.counting import HistogramResult as HistogramResult
from ._functions.extra.edges import Range
from ._functions.extra.factors import LstsqResult as LstsqResult
from ._functions.extra.factors import LUResult as LUResult
from ._functions.extra.order import TopKResult as TopKResult
from ._functions.extra.padding import Mode
from ._functions.extras_chapter import Function
from ._tools.at import at as at

def allclose(
    x1: Native | complex,
    x2: Native | complex,
    /,
    *,
    rtol: float | Native = 1e-05,
    atol: float | Native = 1e-08,
    equal_nan: bool = False,
) -> Native:
    """Whether `isclose` holds everywhere, as a 0-d array."""

def apply_where(
    condition: Native,
    arrays: Native | tuple[Native, ...],
    f1: Function,
    f2: Function | None = None,
    /,
    *,
    fill_value: Native | complex | None = None,
) -> Native:
    """`f1(*arrays)` where the condition holds, and elsewhere `f2(*arrays)` or `fill_value`."""

def average(
    x: Native, /, *, axis: Axes = None, weights: Native | None = None, keepdims: bool = False
) -> Native:
    """The mean along some axes or all, with weights in the shape of `x` or of those axes."""

def bincount(
    x: Native, /, weights: Native | None = None, *, minlength: int = 0, length: int | None = None
) -> Native:
    """How often each number from 0 occurs in the 1-d `x`, or the sum of its weights."""

def cho_solve(factor: Native, b: Native, /, *, upper: bool = False) -> Native:
    """The `x` for which `a @ x` is `b`, given `xp.linalg.cholesky(a, upper=upper)`."""

def convolve(
    x1: Native, x2: Native, /, *, mode: Literal["full", "same", "valid"] = "full"
) -> Native:
    """The convolution of two arrays with as many axes, by sums of products."""

def cumulative_max(x: Native, /, *, axis: int | None = None) -> Native:
    """The largest element so far along an axis, which a 1-d array need not name. NaN stays."""

def cumulative_min(x: Native, /, *, axis: int | None = None) -> Native:
    """The smallest element so far along an axis, which a 1-d array need not name. NaN stays."""

def diag(x: Native, /, *, k: int = 0) -> Native:
    """A copy of a matrix's `k`-th diagonal, or the square matrix that has a vector there."""

def einsum(subscripts: str, /, *arrays: Native) -> Native:
    """Sums of products of the arrays, whose axes the subscripts name, as in "ij,jk->ik"."""

def expm(a: Native, /) -> Native:
    """The exponential of each matrix."""

def histogram(
    x: Native,
    /,
    bins: int | Sequence[float] | Native = 10,
    *,
    range: Range = None,
    weights: Native | None = None,
) -> HistogramResult:
    """How many elements fall into each bin, or the sum of their weights, and the bins' edges."""

def interp(
    x: Native | float,
    knots: Native,
    values: Native,
    /,
    *,
    left: Native | complex | None = None,
    right: Native | complex | None = None,
    period: float | None = None,
) -> Native:
    """The height at `x` of the broken line that has these values at the ascending 1-d knots."""

def isclose(
    x1: Native | complex,
    x2: Native | complex,
    /,
    *,
    rtol: float | Native = 1e-05,
    atol: float | Native = 1e-08,
    equal_nan: bool = False,
) -> Native:
    """Whether `abs(x1 - x2) <= atol + rtol * abs(x2)`. An infinity is close only to itself."""

def lstsq(a: Native, b: Native, /, *, rtol: float | Native | None = None) -> LstsqResult:
    """Of the `x` that bring `a @ x` nearest to `b`, the one of least norm."""

def lu_factor(a: Native, /) -> LUResult:
    """`L`, without its diagonal of ones, and `U` in one matrix, and the int32 pivots."""

def lu_solve(factors: tuple[Native, Native], b: Native, /) -> Native:
    """The `x` for which `a @ x` is `b`, given `lu_factor(a)` of square matrices."""

def map_coordinates(
    x: Native, coordinates: Native | Sequence[Native], /, *, order: Literal[0, 1]
) -> Native:
    """The values of `x` at places between its elements, and 0 outside them."""

def materialize(x: Native, /) -> Native:
    """A copy of `x` whose values have been computed, if its library is lazy, and are kept."""

def matrix_function(a: Native, f: Function, /) -> Native:
    """The Hermitian matrices of the lower triangles, with `f` applied to their eigenvalues."""

def median(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
    """The middle element along some axes or all, or the mean of the middle two."""

def nanmax(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
    """The largest element that is not NaN, along some axes or all, and NaN if all are."""

def nanmean(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
    """The mean of the elements that are not NaN, along some axes or all, or NaN for none."""

def nanmedian(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
    """`median` of the elements that are not NaN, or NaN if there is none."""

def nanmin(x: Native, /, *, axis: Axes = None, keepdims: bool = False) -> Native:
    """The smallest element that is not NaN, along some axes or all, and NaN if all are."""

def nanquantile(
    x: Native,
    q: float | Sequence[float] | Native,
    /,
    *,
    axis: Axes = None,
    method: str = "linear",
    keepdims: bool = False,
) -> Native:
    """`quantile` of the elements that are not NaN, or NaN if there is none."""

def nanstd(
    x: Native, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
) -> Native:
    """The standard deviation of the elements that are not NaN: the square root of `nanvar`."""

def nansum(
    x: Native, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: bool = False
) -> Native:
    """The sum of the elements that are not NaN, along some axes or all. That of none is 0."""

def nanvar(
    x: Native, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
) -> Native:
    """The variance of the elements that are not NaN. It needs a positive divisor."""

def pad(
    x: Native,
    width: int | Sequence[int] | Sequence[Sequence[int]],
    /,
    *,
    mode: Mode = "constant",
    constant_values: Any = 0,
) -> Native:
    """`x` with more elements before and after each axis."""

def put_along_axis(
    x: Native, indices: Native, values: Native | complex, /, *, axis: int | None
) -> Native:
    """A copy of `x` with the values where `take_along_axis` would read."""

def quantile(
    x: Native,
    q: float | Sequence[float] | Native,
    /,
    *,
    axis: Axes = None,
    method: str = "linear",
    weights: Native | None = None,
    keepdims: bool = False,
) -> Native:
    """The value below which the fraction `q` of the elements lies, along some axes or all."""

def segment_max(x: Native, ids: Native, /, *, num_segments: int) -> Native:
    """The greatest of the rows that have each id, or NaN if one is, as in `segment_sum`."""

def segment_min(x: Native, ids: Native, /, *, num_segments: int) -> Native:
    """The least of the rows that have each id, or NaN if one is, as in `segment_sum`."""

def segment_sum(x: Native, ids: Native, /, *, num_segments: int) -> Native:
    """The sum of the rows of `x` that have each id, from 0 up to `num_segments`."""

def shape(x: Native, /) -> tuple[Any, ...]:
    """The shape, with a 0-d array or the compiler's symbol for each unknown size."""

def solve_triangular(a: Native, b: Native, /, *, upper: bool) -> Native:
    """The `x` for which `a @ x` is `b`, reading only the upper or the lower triangle of `a`."""

def top_k(
    x: Native, k: int, /, *, axis: int = -1, mode: Literal["largest", "smallest"] = "largest"
) -> TopKResult:
    """The `k` largest or smallest elements along an axis, in order, and their indices."""

def trapezoid(
    y: Native, /, x: Native | None = None, *, dx: Native | float = 1.0, axis: int = -1
) -> Native:
    """The integral along an axis by the trapezoidal rule, over the points `x` or steps of `dx`."""
