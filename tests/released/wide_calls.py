"""Calls with a library's own keywords, which its native namespace keeps.

`record.py` tries each on every backend, and keeps those that are accepted.
"""

from tests.harness.samples import each

_REDUCTIONS = "all any max mean min prod std sum var"
_CUMULATIVE = "cumulative_prod cumulative_sum"
_FILLED, _LIKE = "empty ones zeros", "empty_like ones_like zeros_like"
_PAIRS = "add subtract multiply divide pow floor_divide remainder maximum less equal hypot atan2"

_KEYWORDS = [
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

CALLS = [*[f"xp.{text}" for text in _KEYWORDS], *[f"written(xp.{text})" for text in _WITH_OUT]]
