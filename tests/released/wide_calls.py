"""Calls beyond the standard, which `record.py` tries on every backend. It keeps those accepted."""

import ast
import inspect
import re

import arrayshim
from tests.harness.mistakes import MISTAKES, sample_texts
from tests.harness.samples import BY_PATH, accepted, each

from .expressions import input_names, values_of

_REDUCTIONS = "all any max mean min prod std sum var"
_CUMULATIVE = "cumulative_prod cumulative_sum"
_FILLED, _LIKE = "empty ones zeros", "empty_like ones_like zeros_like"
_PAIRS = "add subtract multiply divide pow floor_divide remainder maximum less equal hypot atan2"

# The layers refuse keywords that the standard lacks, and have no ufunc methods.
NATIVE_ONLY = [
    *each("add.reduce multiply.reduce maximum.reduce minimum.reduce", "x", "x, axis=1"),
    *each("add.accumulate maximum.accumulate multiply.accumulate", "vector"),
    *each("add.outer pow.outer subtract.outer floor_divide.outer less.outer", "counts, indices"),
    *each("pow.reduce floor_divide.reduce bitwise_or.reduce", "counts + 1"),
    *each("logical_and.reduce logical_or.accumulate", "mask"),
    "add.reduceat(vector, np.array([0, 2]))",
    *each("add.at", "vector, indices, 1", "vector, indices, 1, inplace=False"),
    *each(_REDUCTIONS, "x, dim=0", "x, axis=0, keepdim=True", "x, split_every=2, axis=1"),
    *each("all any mean prod sum var", "x, where=mask"),
    *each("max min prod sum", "x, initial=2"),
    *each("mean std var", "x, dtype=xp.float64"),
    *each("std var", "x, ddof=1", "x, unbiased=False", "x, axis=0, mean=row[None]"),
    *each("sum prod", "x_int32, promote_integers=False", "x, 0, xp.float64"),
    *each("argmax argmin", "x, dim=1", "x, dim=1, keepdim=True", "x, axis=1, split_every=2"),
    *each("sort argsort", "x, kind='stable'", "x, kind='quicksort'", "x, dim=0", "x, order=None"),
    *each(_CUMULATIVE, "vector, method='blelloch'"),
    *each(_FILLED, "(2, 3), order='F'", "(4,), chunks=2", "2, requires_grad=True", "2, 3"),
    *each(_FILLED, "2, like=x", "2, pin_memory=False", "size=(2,)"),
    *each(_LIKE, "x, order='F'", "x, shape=(4,)", "x, subok=False", "x, chunks=1"),
    *each(_LIKE, "x, requires_grad=True", "x, memory_format=lib.contiguous_format"),
    *each("full", "(2,), 1.5, order='F'", "(4,), 1.5, chunks=2", "(2,), 1.5, requires_grad=True"),
    *each("full_like", "x, 2, shape=(4,)", "x, 2, order='F'", "x, 2, requires_grad=True"),
    *each("arange", "4, chunks=2", "4, like=x", "4.0, requires_grad=True"),
    *each("eye", "2, order='F'", "4, chunks=2", "2, M=3", "2, requires_grad=True"),
    *each("linspace", "0, 1, 4, retstep=True", "0, 1, 4, chunks=2", "0, 1", "row, 9, 2, axis=1"),
    *each("asarray", "x_list, order='F'", "x_list, chunks=1", "x, like=x", "x, ndmin=3"),
    "asarray(x, requires_grad=True)",
    *each("meshgrid", "row, vector, sparse=True", "row, vector, copy=False"),
    *each("reshape", "x, (3, 2), order='F'", "x, (3, 2), 'F'", "x, (6,), merge_chunks=False"),
    *each("concat stack", "[x, y], dim=1", "[x, y], dtype=xp.float64", "[x, y], casting='no'"),
    *each("concat stack", "[x, y], allow_unknown_chunksizes=True"),
    *each("broadcast_to", "row, (2, 3), subok=True", "row, (2, 3), chunks=(1, 3)"),
    "broadcast_arrays(x, row, subok=True)",
    *each("take", "row, indices + 2, mode='clip'", "row, indices + 2, mode='wrap'"),
    "take(row, indices + 2, mode='fill', fill_value=0)",
    "take_along_axis(x, grid + 2, axis=1, mode='clip')",
    "repeat(row, counts, total_repeat_length=3)",
    *each("isin", "grid, counts, assume_unique=False", "grid, counts, kind='sort'"),
    "searchsorted(ordered, x, method='sort')",
    *each("nonzero unique_values unique_counts", "ties, size=3"),
    *each("round", "x, decimals=1", "x, 1"),
    *each("clip", "x, a_min=0, a_max=2", "x, 0, 2, dtype=xp.float64"),
    *each("add divide pow maximum floor_divide matmul", "hermitian, square, dtype=xp.float64"),
    *each("sin tanh expm1 sign abs", "x, dtype=xp.float64", "x, casting='same_kind', order='F'"),
    *each("add subtract", "x, y, alpha=2"),
    "divide(x, y, rounding_mode='floor')",
    *each("matmul vecdot tensordot", "square, hermitian, precision='highest'"),
    *each("vecdot linalg.vecdot", "x, y, keepdims=True"),
    *each("tril triu", "x, diagonal=1"),
    *each("diff linalg.cross", "x, dim=-1"),
    *each("linalg.pinv linalg.matrix_rank linalg.svd", "hermitian, hermitian=True"),
    *each("linalg.pinv", "square, rcond=0.6", "square, atol=8.0"),
    *each("linalg.matrix_rank", "square, tol=8.0", "square, atol=8.0"),
    *each("linalg.svd", "tall, compute_uv=False", "tall, coerce_signs=False, full_matrices=False"),
    *each("linalg.eigh linalg.eigvalsh", "square, UPLO='U'", "square, 'U'"),
    *each("linalg.solve", "square, hermitian, left=False", "hermitian, row, assume_a='pos'"),
    *each("linalg.vector_norm linalg.matrix_norm", "x, dtype=xp.float64", "x, keepdim=True"),
    *each("linalg.vector_norm", "x, dim=0"),
    *each("linalg.matrix_norm", "cube, dim=(0, 1)"),
    "linalg.cross(x, y, dim=-1)",
    *each("fft.fft fft.rfft fft.fftn fft.fftshift", "x, dim=0"),
    "fft.fftfreq(4, chunks=2)",
]
_WITH_OUT = [
    *[f"{name}, large, out=y" for name in ("sin", "tanh", "expm1", "acosh", "sign", "abs", "ceil")],
    *[f"{name}, large, x, out=y" for name in _PAIRS.split() if name not in ("less", "equal")],
    *[f"{name}, x, axis=0, out=row" for name in ("max", "mean", "prod", "std", "sum", "var")],
    *[f"{name}, x, axis=0, out=y" for name in _CUMULATIVE.split()],
    *["less, x, y, out=mask", "add, x, 1, out=y, where=mask", "pow, x, 2, out=y"],
    *["round, x, out=y", "clip, x, 0, 2, out=y", "matmul, x, square, out=y", "sort, x, out=y"],
    *["concat, [row, row], out=ordered", "stack, [row, row], out=y", "where, mask, x, 1, out=y"],
    *["take, row, indices, out=vector", "argmax, x, axis=0, out=counts_int64"],
    *["vecdot, x, y, axis=-2, out=row", "linalg.vecdot, x, y, axis=-2, out=row"],
    *["linalg.outer, row, row, out=square", "linalg.inv, hermitian, out=square"],
    *["linalg.vector_norm, x, axis=0, out=row", "fft.fft, x_complex64, out=y_complex64"],
]

_ON_EVERY_LAYER = [
    # Scalars for arrays
    *each(_PAIRS, "3, 2", "large, np.float32(2)", "np.float64(2), large", "counts, np.int64(2)"),
    *each("sin abs sqrt isnan round sign sum mean max all", "2.5", "np.float32(2.5)"),
    *each("where", "mask, 1, 0", "mask, 1.5, 0", "True, x, y", "mask", "grid, 1, grid"),
    *each("where", "ties, x, y", "mask, np.float32(1), x", "mask, x_int32, y", "[2, 0, 1], x, y"),
    *each("clip", "x, np.float32(0), np.int64(2)", "x, point", "x_int32, 0.5, 2.5", "x, None, 2"),
    *each("clip", "x, row_list", "x, row_numpy", "x, small_int32", "x, max=y_float64"),
    *each("searchsorted", "ordered, np.float32(1)", "ordered, [1, 3]", "ordered_int32, x"),
    *each("isin", "grid, [1, 2]", "grid, np.int64(1)", "grid, ties", "1, 1"),
    *each("diff", "x, prepend=0", "x, append=1.5", "x, n=0", "row, prepend=[1.0]"),
    *each("full", "(2,), point", "(2,), np.float32(2)", "(2, 3), row", "2, np.True_"),
    *each("full_like", "x, point", "x, np.float64(2)", "x, row"),
    *each("take", "row, 1", "row, [2, 0]", "row, two", "x, indices", "x, grid, axis=1"),
    *each("take", "row, indices_uint8", "row, indices_uint64", "x, np.int64(1), axis=0"),
    *each("take_along_axis", "x, grid_uint8, axis=1", "row, indices, axis=None"),
    *each("repeat", "x, two", "row, [2, 0, 1]", "row, counts_uint64", "row, counts_numpy"),
    *each("linalg.pinv linalg.matrix_rank", "square, rtol=np.float32(0.6)", "x, rtol=point / 4"),
    # 0-d arrays as sizes, axes and bounds
    *each(_FILLED, "two", "(two, 3)", "counts + 1", "x.shape", "range(1, 3)", "np.array([2, 3])"),
    *each("arange", "two", "0, point", "0, 5, two", "np.float32(2.5)", "True", "stop=3"),
    *each("linspace", "0, point, 3", "0, 1, two", "np.float32(0), np.float32(1), 3", "row, 9, 2"),
    "linspace(0, 10, 4, dtype=xp.int32)",
    *each("eye", "two", "3, k=two"),
    *each("reshape", "x, 6", "x, -1", "x, (two, 3)", "x, tall.shape", "x, np.array([3, 2])"),
    *each("broadcast_to", "row, x.shape", "point, 3", "row, (two, 3)"),
    *each("broadcast_shapes", "x.shape, row.shape", "3, (2, 1)"),
    *each("full", "x.shape, 1.5"),
    *each("tile", "row, 2", "row, (two,)", "row, x.shape", "row, ()"),
    *each("roll", "x, two", "x, (1, 1), axis=(0, 0)", "x, (1, 1)", "x, (1, 1), axis=1"),
    *each("sum flip argmax sort cumulative_sum", "cube, axis=two"),
    *each("sum max flip", "cube, axis=range(2)", "cube, axis=np.array([0, 1])"),
    *each("linalg.matrix_power", "square, two"),
    *each("tril", "x, k=two"),
    # Other spellings of a dtype
    *[
        call
        for dtype in ("'float32'", "'i2'", "float", "int", "bool", "np.float32", "np.dtype('i4')")
        for call in (
            *[f"ones(2, dtype={dtype})", f"asarray([1, 0], dtype={dtype})", f"astype(x, {dtype})"],
            *[f"zeros_like(x, dtype={dtype})", f"sum(small, dtype={dtype})"],
            *[f"arange(2, dtype={dtype})", f"full(2, 1, dtype={dtype})", f"eye(2, dtype={dtype})"],
            *[f"result_type({dtype}, xp.int8)", f"can_cast(xp.int8, {dtype})"],
            *[f"isdtype({dtype}, 'numeric')", f"finfo({dtype})", f"iinfo({dtype})"],
        )
    ],
    *each("result_type", "1, 2.0", "x, np.float64(1)", "x_int32, x", "x_int64, x_uint64"),
    *each("can_cast", "xp.int32, xp.float64", "xp.bool, xp.int8", "xp.int64, xp.int8, 'unsafe'"),
    *each("isdtype", "xp.int8, ['bool', 'integral']", "x, 'numeric'"),
    *each("asarray", "range(3)", "(row, row)", "[point, 1.0]", "[np.float32(1), 2]", "[]"),
    *each("asarray", "[row_numpy, row_numpy]", "np.int8(1)", "memoryview(b'ab')", "['a', 'b']"),
    *each("sort unique_values flip", "np.array(['b', 'a'])", "np.array([2, 1], 'M8[D]')"),
    *each("sum max mean", "np.array([2, 1], 'm8[s]')", "np.matrix(x_list), axis=0"),
    # Ranks and omissions that the standard does not allow
    *each(f"{_CUMULATIVE} sort argsort nonzero flip unique_values", "point"),
    *each("sum max argmax sort", "point, axis=0", "point, axis=-1"),
    *each("sort argsort", "x, axis=None"),
    *each("squeeze expand_dims permute_dims", "column"),
    *each("squeeze", "column, axis=None"),
    *each("tril triu", "row"),
    *each("concat stack", "x", "[x, x_int32]", "[x, x_float64]", "[mask, x_int8]"),
    *each("meshgrid", "x, row", "point, row", "row, counts", "row", ""),
    *each("linalg.outer", "x, row"),
    *each("linalg.cross", "tall, tall"),
    *each("linalg.matrix_rank", "row"),
    *each("linalg.qr", "tall, mode='r'"),
    *each("linalg.matrix_norm", "x, ord=None"),
    *each("tensordot", "x, tall, axes=(1, 0)"),
    *each("vecdot", "x, y, axis=0"),
    *each("fft.fft", "x, norm=None"),
    *each("fft.fftn", "x, s=(2, 2)", "x, s=(-1, 2), axes=(0, 1)"),
    *each(f"{_REDUCTIONS} argmax", "x, axis=0, keepdims=1"),
    # Mixed dtypes
    *each(_PAIRS, "large, small_int32 + 1", "large_int32, 1.5", "large, mask", "large_float16, y"),
    *each("add less maximum", "x_int64, x_uint64", "mask, x_int8", "mask, 2", "x_int64, y"),
    *each("add multiply equal", "x_int32, y_complex64", "x, 1j"),
    *each("bitwise_and logical_and logical_or", "mask, small_int32", "mask, 1"),
    *each("matmul vecdot tensordot linalg.solve", "square, hermitian_int32"),
    *each("matmul linalg.solve", "square, hermitian_float64"),
    *each("linalg.outer linalg.cross", "row, counts"),
    # Masked arrays
    *each(f"{_REDUCTIONS} argmax argmin", "x_masked", "x_masked, axis=1"),
]
_REFUSED = {mistake.text for mistake in MISTAKES if not mistake.may_be_extension}
_USUAL_ELEMENTWISE = "abs acosh add bitwise_and ceil clip divide equal expm1 floor_divide hypot"
_USUAL_ELEMENTWISE += " imag isnan less log logical_and maximum pow real remainder round sign sin"


def _retyped(text, suffix):
    """The call with a suffix on each floating-point input."""
    for name in input_names(text):
        if values_of(name).dtype.kind == "f" or suffix in ("list", "numpy"):
            text = re.sub(rf"(?<![\w.]){name}\b(?!=)", f"{name}_{suffix}", text)
    return text


def _rebound(path, text, signature):
    """The call with all its arguments by position, and with the last or all by keyword."""
    call = ast.parse(text, mode="eval").body
    keywords = {keyword.arg: ast.unparse(keyword.value) for keyword in call.keywords}
    if any(p.kind is p.VAR_POSITIONAL for p in signature.parameters.values()):
        return
    given = signature.bind(*map(ast.unparse, call.args), **keywords).arguments
    names = list(signature.parameters)
    names = names[: max(map(names.index, given)) + 1]
    yield f"{path}({', '.join(given.get(n, repr(signature.parameters[n].default)) for n in names)})"
    first, *rest = (f"{name}={value}" for name, value in given.items())
    value = first.partition("=")[2]
    for start in (value, first, f"a={value}", f"input={value}"):
        if start == value or text == sample_texts(path)[0]:
            yield f"{path}({', '.join([start, *rest])})"


def _respelt(text):
    """The call with lists for its tuples, and with NumPy's integers for Python's."""
    path, _, rest = text.partition("(")
    yield f"{path}({rest[:-1].replace('(', '[').replace(')', ']').replace(',]', ']')})"
    if "[[" not in text and ":" not in text:
        yield re.sub(r"(?<![\w.-])(-?\d+)(?![\w.])", r"np.int64(\1)", text)


def _family(path, signature):
    function, samples = BY_PATH[path], sample_texts(path)
    dtypes = accepted(function)
    if "float32" not in dtypes:
        suffix = next(name for name in ("int32", "complex64", "bool") if name in dtypes)
        typed = [_retyped(text, suffix) for text in samples]
    else:
        typed = samples
    for name in ("bool", "int32", "float32", "complex64"):
        if name not in dtypes:
            yield _retyped(samples[0], name)
    if function.chapter == "elementwise" and path not in _USUAL_ELEMENTWISE.split():
        return
    for text in typed:
        yield from {*_rebound(path, text, signature), *_respelt(text)} - set(typed)
    if typed is samples:
        for form in ("list", "numpy", "subclass", "masked"):
            yield _retyped(samples[0], form)


def wide_calls():
    """Call text -> whether to try it on the wrapped and narrowed namespaces too."""
    standard = arrayshim.wrapped(arrayshim.array_namespace(values_of("x")))
    texts = list(_ON_EVERY_LAYER)
    for path in BY_PATH:
        texts += _family(path, inspect.signature(eval(f"xp.{path}", {"xp": standard})))
    calls = {f"xp.{text}": True for text in texts}
    calls |= {f"xp.{text}": False for text in NATIVE_ONLY}
    return calls | {f"written(xp.{text})": False for text in _WITH_OUT}


def is_promised(text, outcome, library, layer):
    """False where the release's answer is a fault or an accident, which is free to change."""
    call = text.removeprefix("written(").removeprefix("xp.")
    name = re.match(r"[\w.]+", call)[0]
    keeps_mask = "MaskedArray" in outcome or name in f"{_REDUCTIONS} argmax argmin".split()
    has_option_by_position = re.match(r"[\w.]+\(\w+, (?!\w+=)", call)
    accumulates = name in f"sum prod linalg.trace {_CUMULATIVE}".split()
    faults = [
        text in _REFUSED,
        "_masked" in call and not keeps_mask,
        layer == "narrowed" and accumulates and has_option_by_position,  # it is ignored
        library == "dask"
        and name in ("std", "var")
        and re.search("ddof|dtype|out|split", call),  # NaN
        name.startswith("linalg.") and "_bool" in call,  # the samples are then singular
        name == "linspace" and ", xp.float32" in call,  # taken for `endpoint`
        name == "reciprocal" and "_int32" in call,  # a division by zero
        name == "broadcast_shapes" and "np.int64" in call,  # the sizes keep their type
        library == "torch" and "mode='r'" in call,  # an empty Q comes with it
        "point, axis=" in call and (library, layer) != ("numpy", "native"),  # out of range
        re.search(r"Array\(\d", outcome),  # a wrapped Python int
        name in ("flip", "squeeze") and outcome.startswith("numpy "),  # another library's array
    ]
    return not any(faults)
