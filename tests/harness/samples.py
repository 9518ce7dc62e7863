"""Sample calls of every function in the standard, from which the sweeps derive.

A call is source text without its leading `xp.`. Its free names are the inputs of `inputs_for`,
which exist in every dtype.
"""

import ast
import functools
import math
import re
from typing import NamedTuple

import numpy as np

from arrayshim._core.lattice import CATEGORIES, STANDARD
from arrayshim._functions import FUNCTIONS

BY_PATH = {function.path: function for function in FUNCTIONS}
CHAPTERS = list(dict.fromkeys(function.chapter for function in FUNCTIONS))


class Call:
    def __init__(self, text):
        self.text = text
        self.path = text.partition("(")[0]
        self.function = BY_PATH[self.path]
        self.paths = [self.path, *(p for p in re.findall(r"xp\.([\w.]+)\(", text) if p in BY_PATH)]
        names = {node.id for node in ast.walk(ast.parse(f"xp.{text}")) if type(node) is ast.Name}
        self.names = sorted(names - {"xp", "inf", "nan"})
        source = f"lambda xp, {', '.join(self.names)}: xp.{text}"
        self.run = eval(source, {"inf": math.inf, "nan": math.nan})
        self.data_dependent = self.function.is_data_dependent or "counts" in self.names
        # DLPack exports memory, which a traced array does not have.
        self.traceable = not self.data_dependent and self.path != "from_dlpack"


parse = functools.cache(Call)


class Case(NamedTuple):
    """A call with its inputs: NumPy arrays, Python scalars, and dtypes as `numpy.dtype`."""

    call: Call
    inputs: dict
    note: str = ""  # what else a report of a fault should say

    @property
    def dtypes(self):
        """The dtypes of the inputs, by name."""
        typed = [v for v in self.inputs.values() if isinstance(v, np.ndarray | np.dtype)]
        return [str(getattr(v, "dtype", v)) for v in typed]

    def __str__(self):
        return f"{self.call.text} [{', '.join(dict.fromkeys(self.dtypes))}] {self.note}".strip()


def case(text, **inputs):
    call = parse(text)
    return Case(call, {name: inputs[name] for name in call.names})


@functools.cache
def inputs_for(name, seed=0):
    """The named inputs in one dtype. Another seed gives other values in every array."""
    dtype = np.dtype(name)
    rng = np.random.default_rng(seed)

    def draw(*shape, low=0.2, high=2.4, signed=True):
        """Nonzero values. Integers come from the dtype's whole range."""
        if dtype.kind == "b":
            return np.asarray(rng.random(shape) < 0.5)
        if dtype.kind in "iu":
            info = np.iinfo(dtype)
            values = rng.integers(info.min, info.max, shape, dtype, endpoint=True)
            return np.where(values == 0, dtype.type(1), values)
        real, imag = rng.uniform(low, high, (2, *shape))
        if signed:
            real, imag = real * rng.choice([-1, 1], shape), imag * rng.choice([-1, 1], shape)
        return np.asarray(real + 1j * imag if dtype.kind == "c" else real).astype(dtype)

    x, y, square = draw(2, 3), draw(2, 3), draw(2, 3, 3)
    y[0, 0] = x[0, 0]
    if dtype.kind in "iu":
        x[1, :2], y[1, 0] = (np.iinfo(dtype).max, np.iinfo(dtype).min), 7
    hermitian = square
    if dtype.kind in "fc":
        hermitian = square @ square.conj().mT + 8 * np.eye(3, dtype=dtype)
        square = square + np.diag([6, -12, 18]).astype(dtype)  # well conditioned
    ties = x.ravel()[[3, 1, 3, 0, 4, 1]].reshape(2, 3)
    ties[1, 0] = 0
    vector = draw(4)
    return {
        "dtype": dtype,
        "scalar": {"b": True, "i": 3, "u": 3, "f": 1.5, "c": 1.5 - 0.5j}[dtype.kind],
        "x": x,
        "y": y,  # has no zero, and equals x in one place
        "ties": ties,  # repeated values and a zero
        "small": np.roll(np.asarray([[0, 1, 2], [3, 5, 7]], dtype), seed),
        "unit": draw(2, 3, high=0.9),
        "above_one": draw(2, 3, low=1.2, signed=False),
        "point": draw(),
        "empty": draw(0, 3),
        "row": draw(3),
        "column": draw(2, 1),
        "vector": vector,
        "ordered": np.sort(ties.ravel()),
        "order": np.argsort(vector),  # sorts vector
        "tall": draw(3, 2),
        "cube": draw(2, 3, 4),
        "square": square,
        "hermitian": hermitian,  # positive definite
        "wide": draw(2, 67),  # each row fills any vector register, and leaves a tail
        "mask": np.roll([[True, False, True], [False, False, True]], seed),
        "indices": np.roll([2, 0, -1, 2], seed),
        "indices_2d": np.roll(np.asarray([[2, 0], [-1, 1]], np.int32), seed),
        "counts": np.roll([2, 0, 1], seed),
    }


def each(paths, *arguments):
    """Each of these functions with each of these argument lists."""
    return [f"{path}({text})" for path in paths.split() for text in arguments]


def _elementwise(operands, besides):
    chosen = [f for f in FUNCTIONS if f.chapter == "elementwise" and f.operands == operands]
    return " ".join(f.name for f in chosen if f.name not in besides.split())


_LOGS, _ARCS = "acosh log log10 log1p log2 sqrt", "acos asin atanh"
_SHIFTS = "bitwise_left_shift bitwise_right_shift"
_REDUCTIONS = "all any count_nonzero max mean min prod std sum var"

# A function's first call is its plain one, and the rest are its variants.
_TEXTS = [
    *each("arange", "5, dtype=dtype", "1, 9, 3, dtype=dtype", "5, 0, dtype=dtype"),
    *each("asarray", "x", "x, copy=True", "[[0, 1], [1, 1]], dtype=dtype", "mask, dtype=dtype"),
    *each("empty ones zeros", "(2, 3), dtype=dtype", "2, dtype=dtype"),
    *each("eye", "3, dtype=dtype", "2, 4, k=1, dtype=dtype", "3, k=-1, dtype=dtype"),
    *each("from_dlpack", "x"),
    *each("full", "(2, 3), scalar, dtype=dtype"),
    *each("linspace", "0, scalar, 5, dtype=dtype", "-1, 2, num=4, endpoint=False, dtype=dtype"),
    *each("empty_like ones_like zeros_like", "x", "mask, dtype=dtype"),
    *each("full_like", "x, scalar", "mask, fill_value=scalar, dtype=dtype"),
    *each("tril triu", "x", "cube, k=1", "cube, k=-1"),
    *each("meshgrid", "row, vector", "row, vector, row, indexing='ij'"),
    *each("astype", "mask, dtype", "ties, xp.bool", "small, xp.complex64", "x, dtype, copy=False"),
    *each("can_cast", "dtype, dtype", "x, dtype"),
    *each("finfo iinfo", "dtype", "x"),
    *each("isdtype", "dtype, 'numeric'", "dtype, ('unsigned integer', xp.float32)"),
    *each("result_type", "x, dtype", "scalar, x"),
    *each(_elementwise(("x",), f"{_LOGS} {_ARCS} clip"), "x"),
    *each(_LOGS, "above_one"),
    *each(_ARCS, "unit"),
    *each("clip", "x, 1, 2", "x, min=y", "x, max=row", "x"),
    *each(_elementwise(("x1", "x2"), f"pow {_SHIFTS}"), "x, y", "x, scalar", "scalar, y"),
    *each(_SHIFTS, "x, small", "x, scalar", "scalar, small"),
    *each("pow", "above_one, small", "x, 2", "above_one, scalar", "scalar, small"),
    *each("add divide hypot less maximum", "column, row", "point, y", "2, y"),
    *each("take", "vector, indices", "cube, indices, axis=1", "x, indices, axis=-1"),
    *each("take_along_axis", "x, indices_2d", "tall, indices_2d, axis=0"),
    *each("matmul", "x, tall", "row, row", "x, cube", "row, cube", "square, row"),
    *each("tensordot", "x, cube", "x, tall, axes=1", "row, x, axes=0", "x, y, axes=([-1], [1])"),
    *each("vecdot", "x, y", "x, row", "x, y, axis=-2"),
    *each("matrix_transpose linalg.matrix_transpose", "cube"),
    *each("broadcast_to", "row, (2, 3)", "column, shape=(3, 2, 2)"),
    *each("broadcast_arrays", "column, row", "point, mask, x"),
    *each("broadcast_shapes", "(2, 1), (3,)", "", "(0,), (1, 1), ()"),
    *each("expand_dims", "x, axis=1", "x, -1", "x, (0, -1)"),
    *each("flip", "x", "cube, axis=-1", "cube, axis=(0, 1)", "x, axis=()"),
    *each("moveaxis", "cube, 0, -1", "cube, (0, 1), (2, 0)"),
    *each("permute_dims", "cube, (2, 0, 1)", "x, axes=(-1, 0)"),
    *each("repeat", "x, 2", "x, 3, axis=-1", "x, counts, axis=1"),
    *each("reshape", "cube, (4, -1)", "x, shape=(6,), copy=True"),
    *each("roll", "x, 1", "cube, (1, -5), axis=(0, 2)", "x, shift=1, axis=(0, -1)"),
    *each("squeeze", "column, 1", "column, axis=(-1,)"),
    *each("tile", "x, (2, 1)", "row, (2, 2)", "cube, (2,)"),
    *each("unstack", "x", "cube, axis=-2"),
    *each("concat", "[x, y]", "(x, column), axis=-1", "[x, vector], axis=None"),
    *each("stack", "[x, y]", "(x, y), axis=-1"),
    *each("argmax argmin", "ties", "cube, axis=-2", "x, keepdims=True", "x, axis=1, keepdims=True"),
    *each("nonzero unique_all unique_counts unique_inverse unique_values", "ties"),
    *each("searchsorted", "ordered, x", "ordered, x, side='right'", "ordered, scalar"),
    *each("searchsorted", "vector, x, sorter=order"),
    *each("where", "mask, x, y", "mask, row, scalar", "mask, scalar, column"),
    *each("isin", "x, ties", "x, ordered, invert=True", "scalar, small", "small, scalar"),
    *each("argsort sort", "ties", "ties, descending=True", "cube, axis=1"),
    *each("cumulative_prod cumulative_sum", "vector", "x, axis=0, include_initial=True"),
    *each("cumulative_prod cumulative_sum prod sum", "x, axis=-1, dtype=dtype"),
    *each(_REDUCTIONS, "x", "ties, axis=-1", "cube, axis=(0, -1), keepdims=True", "ties, axis=()"),
    *each("std var", "x, correction=1", "cube, axis=1, correction=0.5"),
    *each("diff", "x", "cube, axis=1, n=2", "x, prepend=column, append=y"),
    *each("linalg.cholesky", "hermitian", "hermitian, upper=True"),
    *each("linalg.det linalg.eig linalg.eigvals linalg.inv linalg.slogdet", "square"),
    *each("linalg.eigh linalg.eigvalsh", "hermitian"),
    *each("linalg.matrix_power", "square, 3", "square, 0", "square, -2"),
    *each("linalg.matrix_rank linalg.pinv", "cube", "square, rtol=0.5"),
    *each("linalg.qr", "square", "tall", "tall, mode='complete'"),
    *each("linalg.svd", "tall", "cube, full_matrices=False"),
    *each("linalg.svdvals", "cube"),
    *each("linalg.matrix_norm", "cube", "x, ord=1, keepdims=True", "x, ord=-inf"),
    *each("linalg.matrix_norm", "x, ord='nuc'", "x, ord=2", "x, ord=-2"),
    *each("linalg.vector_norm", "x", "cube, axis=(0, 2), keepdims=True", "x, axis=0, ord=inf"),
    *each("linalg.vector_norm", "ties, ord=0", "x, axis=-1, ord=1", "x, ord=-1.5", "x, axis=()"),
    *each("linalg.diagonal", "square", "cube, offset=1"),
    *each("linalg.trace", "square", "cube, offset=-1, dtype=dtype"),
    *each("linalg.cross", "x, y", "x, row", "tall, cube[:, :, :2], axis=-2"),
    *each("linalg.matmul", "x, tall"),
    *each("linalg.outer", "row, vector"),
    *each("linalg.tensordot", "x, cube"),
    *each("linalg.vecdot", "x, y"),
    *each("linalg.solve", "square, cube", "square, row", "square, tall"),
    *each("fft.fft fft.ifft fft.rfft fft.irfft", "cube", "cube, n=5, axis=1, norm='ortho'"),
    *each("fft.hfft fft.ihfft", "cube", "cube, n=2, axis=-2, norm='forward'"),
    *each("fft.fftn fft.ifftn fft.rfftn fft.irfftn", "cube"),
    *each("fft.fftn fft.ifftn fft.rfftn fft.irfftn", "cube, s=(3, 5), axes=(2, 0), norm='forward'"),
    *each("fft.fftshift fft.ifftshift", "x", "cube, axes=1", "cube, axes=(0, -2)"),
    *each("fft.fftfreq fft.rfftfreq", "5, dtype=dtype", "4, d=0.3, dtype=dtype"),
    *each("abs exp sinh tanh fft.fft unique_counts", "wide"),
    *each("argmax argsort cumulative_sum max min sort sum var", "wide, axis=-1"),
    *each("multiply vecdot", "wide, wide"),
]
CALLS = {path: [parse(t) for t in _TEXTS if parse(t).path == path] for path in BY_PATH}

# Where the standard asks for less than the function table's category.
_ACCEPTS = {"arange": "real", "finfo": "floating", "iinfo": "integral", "linspace": "floating"}


def accepted(function, dtypes=STANDARD):
    category = CATEGORIES[_ACCEPTS.get(function.path, function.accepts)]
    return [name for name in dtypes if name in category]


def sample_cases(path, dtypes, *, thin=False, seed=0):
    """A function's calls in each accepted dtype or, if `thin`, each variant in just one."""
    names = accepted(BY_PATH[path], dtypes)
    for position, call in enumerate(CALLS[path] if names else ()):
        # Start from a different dtype for each function, so that together they cover all.
        rotating = names[(position + len(path)) % len(names)]
        for name in [rotating] if thin and position else names:
            yield case(call.text, **inputs_for(name, seed))
