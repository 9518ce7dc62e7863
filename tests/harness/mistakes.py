"""Wrong calls of every function and operator, by the kind of mistake.

The texts are for `tests.released.expressions`, which gives their free names: `x` is (2, 3),
`tall` (3, 2), `cube` (2, 3, 4), `row` (3,), `vector` (4,), `column` (2, 1) and `point` ().
"""

import re
from typing import NamedTuple

from .samples import BY_PATH, CALLS, accepted, each

CLASSES = {
    "shape": (ValueError,),
    "option": (ValueError,),
    "negative size": (ValueError,),
    "axis out of range": (ValueError, IndexError),
    "repeated axis": (ValueError,),
    "index": (IndexError,),
    "not an array": (TypeError,),
    "dtype": (TypeError,),
}


class Mistake(NamedTuple):
    kind: str
    text: str
    path: str | None  # of the function that the message names; None for indexing
    layers: tuple[str, ...] = ("native", "wrapped")
    # The inputs whose shapes, or dtypes, the message gives.
    at_fault: tuple[str, ...] = ()
    # Whether a backend that has an answer of its own, by extending the standard, keeps it.
    may_be_extension: bool = False


def _calls(kind, texts, at_fault="", *, extension=False):
    details = {"at_fault": tuple(at_fault.split()), "may_be_extension": extension}
    return [Mistake(kind, f"xp.{text}", text.partition("(")[0], **details) for text in texts]


def _shapes(paths, arguments, at_fault, **options):
    return _calls("shape", each(paths, arguments), at_fault, **options)


def _dtypes(paths, arguments, at_fault, *, extension=True):
    return _calls("dtype", each(paths, arguments), at_fault, extension=extension)


def _wrapped(kind, text, path=None, at_fault="", *, extension=False):
    return Mistake(kind, text, path, ("wrapped",), tuple(at_fault.split()), extension)


def _elementwise(arity, *, takes=None, refuses=None):
    return " ".join(
        path
        for path, function in BY_PATH.items()
        if function.chapter == "elementwise"
        and len(function.operands) == arity
        and (takes is None or takes in accepted(function))
        and refuses not in accepted(function)
    )


_BITWISE = "bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift"
_REAL_PAIRS = re.sub(r"floor_divide|remainder", "", _elementwise(2, refuses="complex64"))
_LOGICAL = "logical_and logical_or logical_xor"
_REDUCTIONS = "all any count_nonzero max mean min prod std sum var linalg.vector_norm"
_ALONG_ONE_AXIS = "argmax argmin argsort sort cumulative_prod cumulative_sum diff unstack"
_FFT = "fft.fft fft.ifft fft.irfft fft.hfft"
_REAL_FFT, _FFTN = "fft.rfft fft.ihfft", "fft.fftn fft.ifftn fft.irfftn"
_SQUARE = "linalg.cholesky linalg.det linalg.eig linalg.eigh linalg.eigvals linalg.eigvalsh"
_SQUARE += " linalg.inv linalg.slogdet"
_MATRIX = "matrix_transpose linalg.matrix_transpose linalg.diagonal linalg.trace linalg.qr"
_MATRIX += " linalg.svd linalg.svdvals linalg.pinv linalg.matrix_norm"
_MATMUL, _VECDOT = "matmul linalg.matmul", "vecdot linalg.vecdot"
_TENSORDOT = "tensordot linalg.tensordot"

_SHAPES = [
    *_shapes(_elementwise(2, takes="float32"), "x, vector", "x vector"),
    *_shapes(_BITWISE, "grid, counts", "grid counts"),
    *_shapes(_LOGICAL, "mask, vector_bool", "mask vector_bool"),
    *_shapes("clip", "x, vector", "x vector"),
    *_shapes("where", "mask, x, vector", "vector"),
    *_shapes("where", "mask, vector, vector", "mask vector"),
    *_shapes(f"broadcast_arrays {_MATMUL} {_VECDOT} linalg.cross", "x, vector", "x vector"),
    *_shapes(_MATMUL, "x, y", "x"),
    *_shapes(_MATMUL, "point, row", "point"),
    *_shapes("matmul", "cube, xp.ones((3, 4, 2), dtype=xp.float32)", "cube"),
    *_shapes(_VECDOT, "x, column", "x column"),
    *_shapes(_TENSORDOT, "x, tall", "x tall"),
    *_shapes(_TENSORDOT, "x, y, axes=([0], [1])", "x"),
    *_shapes("concat stack", "[x, tall]", "x tall"),
    *_shapes("concat", "[x, row]", "x row"),
    *_shapes("concat stack", "[]", ""),
    *_shapes("broadcast_to", "x, (2, 4)", "x"),
    *_shapes("broadcast_to", "x, (3,)", "x"),
    *_shapes("broadcast_shapes", "(2, 3), (4,)", ""),
    *_shapes("reshape", "x, (4,)", "x"),
    *_shapes("reshape", "x, (4, -1)", "x"),
    *_shapes("squeeze", "x, axis=0", "x"),
    *_shapes("repeat", "x, counts, axis=0", "x counts"),
    *_shapes("take_along_axis", "x, indices, axis=1", "x indices"),
    *_shapes("take_along_axis", "square, grid, axis=1", "square grid"),
    *_shapes("searchsorted", "vector, x, sorter=counts", "vector counts"),
    *_shapes("searchsorted", "x, y", "x", extension=True),
    *_shapes("diff", "x, prepend=tall", "x tall"),
    *_shapes("diff nonzero", "point", "point"),
    *_shapes("max min argmax argmin", "empty", "empty"),
    *_shapes("cumulative_prod cumulative_sum", "x", ""),
    *_shapes("tril triu", "row", "row", extension=True),
    *_shapes("meshgrid linalg.outer", "x, row", "x", extension=True),
    *_shapes(_SQUARE, "x", "x"),
    *_shapes(_MATRIX, "row", "row"),
    *_shapes("linalg.matrix_power", "x, 2", "x"),
    *_shapes("linalg.solve", "square, vector", "square vector"),
    *_shapes("linalg.solve", "x, column", "x"),
    *_shapes("linalg.cross", "vector, vector", "vector"),
    *_shapes("asarray", "[[1, 2], [3]]", ""),
]
_OPTIONS = [
    *each("meshgrid", "row, vector, indexing='yx'"),
    *each("searchsorted", "ordered, x, side='middle'"),
    *each("arange", "0, 5, 0"),
    *each("reshape", "x, (-1, -1)"),
    *each("permute_dims", "cube, (0, 1)"),
    *each("moveaxis", "cube, (0, 1), (2,)"),
    *each("roll", "cube, (1, 2, 3), axis=(0, 1)"),
    *each("isdtype", "xp.int8, 'whole'"),
    *each("diff", "x, n=-1"),
    *each(_TENSORDOT, "x, y, axes=-1", "x, y, axes=([0, 1], [0])"),
    *each("linalg.qr", "tall, mode='thin'"),
    *each("linalg.matrix_norm", "x, ord=3", "x, ord='max'"),
    *each("linalg.vector_norm", "row, ord='fro'"),
    *each(f"{_FFT} {_FFTN}", "x_complex64, norm='unit'"),
    *each(f"{_REAL_FFT} fft.rfftn", "x, norm='unit'"),
    *each(_FFTN, "x_complex64, s=(2,), axes=(0, 1)"),
    *each("fft.rfftn", "x, s=(2,), axes=(0, 1)"),
]
_NEGATIVE_SIZES = [
    *each("empty ones zeros", "(2, -1)", "-1"),
    *each("full", "(2, -1), 1.5"),
    *each("eye", "-1", "2, -1"),
    *each("linspace", "0, 1, -1"),
    *each("broadcast_to", "row, (-2, 3)"),
    *each("broadcast_shapes", "(-2, 3), (3,)"),
    *each("reshape", "x, (-2, -3)"),
    *each("repeat", "x, -1", "x, -1, axis=0"),
    *each("tile", "x, (2, -1)"),
    *each(_FFT, "x_complex64, n=-1"),
    *each(_REAL_FFT, "x, n=-1"),
    *each(_FFTN, "x_complex64, s=(2, -2), axes=(0, 1)"),
    *each("fft.rfftn", "x, s=(2, -2), axes=(0, 1)"),
    *each("fft.fftfreq fft.rfftfreq", "-4"),
]
_AXES_OUT_OF_RANGE = [
    *each(f"{_REDUCTIONS} {_ALONG_ONE_AXIS} flip squeeze", "x, axis=2", "x, axis=-3"),
    *each("sum max flip", "x, axis=(0, 2)"),
    *each("expand_dims", "x, axis=3", "x, axis=-4", "x, axis=(0, 4)"),
    *each("concat", "[x, y], axis=2"),
    *each("stack", "[x, y], axis=3", "[x, y], axis=-4"),
    *each("moveaxis", "x, 2, 0", "x, 0, -3"),
    *each("permute_dims", "x, (0, 2)"),
    *each("repeat roll", "x, 2, axis=2"),
    *each("take", "x, indices, axis=2"),
    *each("take_along_axis", "x, grid, axis=2"),
    *each(f"{_VECDOT} linalg.cross", "x, y, axis=-3"),
    *each(_TENSORDOT, "x, y, axes=([2], [0])"),
    *each(_FFT, "x_complex64, axis=2"),
    *each(_REAL_FFT, "x, axis=2"),
    *each(_FFTN, "x_complex64, axes=(0, 2)"),
    *each("fft.rfftn fft.fftshift fft.ifftshift", "x, axes=(0, 2)"),
]
_REPEATED_AXES = [
    *each(f"{_REDUCTIONS} flip", "x, axis=(0, -2)"),
    *each("squeeze", "column, axis=(1, -1)"),
    *each("expand_dims", "x, axis=(0, 0)"),
    *each("moveaxis", "cube, (0, 0), (1, 2)", "cube, (0, 1), (2, 2)"),
    *each("permute_dims", "x, (0, 0)"),
    *each(_TENSORDOT, "square, square, axes=([0, 0], [0, 1])"),
]
_DTYPES = [
    *_dtypes(_elementwise(1, refuses="complex64"), "x_complex64", "x_complex64"),
    *_dtypes(_REAL_PAIRS, "x_complex64, y_complex64", "x_complex64"),
    *_dtypes("floor_divide remainder", "x_complex64, y_complex64", "x_complex64", extension=False),
    *_dtypes("argmax argmin argsort sort max min std var", "x_complex64", "x_complex64"),
    *_dtypes("clip", "x_complex64, 0, 1", "x_complex64"),
    *_dtypes("searchsorted", "row_complex64, x_complex64", "x_complex64"),
    *_dtypes(f"{_REAL_FFT} fft.rfftn", "x_complex64", "x_complex64"),
    *_dtypes(_BITWISE, "x, y", "x", extension=False),
    *_dtypes("bitwise_invert", "x", "x", extension=False),
    *_dtypes("negative sign", "mask", "mask"),
    *_dtypes("finfo", "x_int32.dtype", "x_int32", extension=False),
    *_dtypes("iinfo", "x.dtype", "x", extension=False),
    *_dtypes("subtract", "mask, mask", "mask"),
    *_dtypes("take", "row, indices_float32", "indices_float32", extension=False),
    *_dtypes("take", "row, counts_bool", "counts_bool", extension=False),
    *_dtypes("take_along_axis", "x, grid_float32, axis=1", "grid_float32", extension=False),
    *_dtypes("take_along_axis", "x, mask, axis=1", "mask", extension=False),
    *_dtypes("repeat", "row, counts_float32", "counts_float32", extension=False),
    *_dtypes("searchsorted", "vector, x, sorter=order_float32", "order_float32", extension=False),
    *_dtypes("empty ones zeros eye arange", "2, dtype='no dtype'", ""),
    *_dtypes("empty_like ones_like zeros_like asarray sum prod", "x, dtype='no dtype'", ""),
    *_dtypes("astype can_cast result_type", "x, 'no dtype'", ""),
]


def sample_texts(path):
    """A function's sample calls, in the free names of `tests.released.expressions`."""
    renamed = {"above_one": "large", "indices_2d": "grid", "scalar": "2", "dtype": "xp.float32"}
    pattern = rf"\b({'|'.join(renamed)})\b(?!=)"
    return [re.sub(pattern, lambda name: renamed[name[0]], call.text) for call in CALLS[path]]


def _with_a_list():
    """The plain call of each function that takes an array, with a list in its place."""
    plain = [sample_texts(path)[0] for path, function in BY_PATH.items() if function.operands]
    return [re.sub(r"\(\[?\w+", r"\g<0>_list", text, count=1) for text in plain]


_NOT_ARRAYS = [
    *[call for call in _with_a_list() if not call.startswith("bitwise")],
    *each(_BITWISE, "counts_list, counts"),
    *each("bitwise_invert", "counts_list"),
    *each("add less matmul", "square, row_list"),
    *each("add maximum", "1, 2"),
    *each("sin sum", "1.5"),
    *each("take", "row, indices_list"),
    *each("from_dlpack", "x_list"),
]

_OPERATORS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "//": "floor_divide"}
_OPERATORS |= {"%": "remainder", "**": "pow", "@": "matmul", "==": "equal", "!=": "not_equal"}
_ORDERINGS = {"<": "less", "<=": "less_equal", ">": "greater", ">=": "greater_equal"}
_BIT_OPERATORS = dict(zip(["&", "|", "^", "<<", ">>"], _BITWISE.split(), strict=True))
_BAD_KEYS = ["2", "-3", "(0, 3)", "(..., -4)", "(0, 0, 0)", "(..., 0, ...)", "(grid, grid, grid)"]
_BAD_KEYS += ["tall_bool", "vector_bool", "cube_bool", "(counts // 2, indices)"]
_ON_WRAPPED_ARRAYS = [
    *[
        _wrapped("shape", f"x {sign} vector", name, "x vector")
        for sign, name in (_OPERATORS | _ORDERINGS).items()
    ],
    *[_wrapped("shape", f"grid {s} counts", f, "grid counts") for s, f in _BIT_OPERATORS.items()],
    _wrapped("shape", "operator.iadd(x, vector)", "add", "x vector"),
    _wrapped("shape", "operator.imul(row, x)", "multiply", "row x"),
    _wrapped("shape", "row.mT", "matrix_transpose", "row"),
    _wrapped("shape", "cube.T"),
    *[_wrapped("shape", f"assign(x, {key}, vector)") for key in ("0", "...", "mask")],
    *[_wrapped("dtype", f"x {sign} y", name, "x") for sign, name in _BIT_OPERATORS.items()],
    _wrapped("dtype", "~x", "bitwise_invert", "x"),
    _wrapped("dtype", "operator.iadd(x_int32, y)", "add", "x_int32"),
    *[
        _wrapped("dtype", f"x_complex64 {sign} y_complex64", name, "x_complex64", extension=True)
        for sign, name in _ORDERINGS.items()
    ],
    _wrapped("dtype", "x_complex64 // y_complex64", "floor_divide", "x_complex64"),
    _wrapped("dtype", "x_complex64 % y_complex64", "remainder", "x_complex64"),
    *[_wrapped("not an array", text) for text in ("x + None", "x * 'a'", "x < object()")],
    *[
        _wrapped("index", text)
        for key in _BAD_KEYS
        for text in (f"x[{key}]", f"assign(x, {key}, 0)")
    ],
    _wrapped("index", "point[0]"),
    _wrapped("index", "empty[0]"),
]

MISTAKES = [
    *_SHAPES,
    *_calls("option", _OPTIONS),
    *_calls("negative size", _NEGATIVE_SIZES),
    *_calls("axis out of range", _AXES_OUT_OF_RANGE),
    *_calls("repeated axis", _REPEATED_AXES),
    *_calls("not an array", _NOT_ARRAYS, extension=True),
    *_DTYPES,
    *_ON_WRAPPED_ARRAYS,
]
