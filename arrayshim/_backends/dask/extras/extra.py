"""`arrayshim.extra` on Dask: mostly NumPy's kernels, on blocks."""

from __future__ import annotations

import functools
import itertools
import math
import operator
import string
from typing import Any

import numpy as np

from ...._core.types import Native
from ...._formulas.matrices import Matrices
from ...._functions.extra.einsum import Labels, Term
from ...._functions.extra.padding import Pairs
from ...._functions.extras_chapter import AxisTuple
from ..backend import backend, portable, xp
from ..kernels.reduction import tree
from ..kernels.statistics import scan
from ..support.blocks import blockwise, elementwise, on_cores, positions, trailing
from ..support.chunks import (
    WHOLE,
    from_tasks,
    known,
    merged,
    one_block,
    rechunked,
    shape_of,
    task_name,
    tidy,
)
from . import tasks
from .declared import declare


def on_numpy(name: str, *options: Any) -> Any:
    """NumPy's kernel of this name, for blocks and then these other arguments."""
    return functools.partial(tasks.call_kernel, name, options)


@declare.kernel
def _top_k(x: Native, k: int, is_largest: bool) -> tuple[Native, Native]:
    """Among the best of each block, ties stay in the order of their indices."""
    x, last = tidy(x), x.ndim - 1
    labels, kinds = list(range(x.ndim)), (x.dtype, np.dtype(np.int64))
    sizes = tuple([math.nan if known(n) is None else min(k, n) for n in x.chunks[-1]])
    find = functools.partial(tasks.candidates, k, is_largest)
    pairs = blockwise(
        find, labels, (x, labels), (positions(x, last), [last]), dtype=x.dtype, chunks={last: sizes}
    )
    found = [
        (blockwise(operator.itemgetter(i), labels, (pairs, labels), dtype=kind), 1)
        for i, kind in enumerate(kinds)
    ]
    values, indices = on_cores(
        functools.partial(tasks.best, k, is_largest), found, *[([k], kind) for kind in kinds]
    )
    return values, indices


@declare.kernel
def _running(x: Native, axis: int, name: str) -> Native:
    return scan(getattr(np, name), x, x.dtype, axis)


@declare.kernel
def _quantile(x: Native, q: Any, method: str, weights: Native | None, dtype: Any) -> Native:
    """Exact, unlike Dask's `percentile`, and so it needs each row whole, as `sort` does."""
    is_listed = isinstance(q, tuple)
    others = [one for one in (weights, None if is_listed else q) if one is not None]
    kernel = functools.partial(tasks.quantile, q if is_listed else None, method)
    x = portable.cast(x, dtype) if x.dtype == np.uint8 else x  # it may stand for booleans
    count = len(q) if is_listed else known(q.shape[0])
    return on_cores(kernel, [(one, 1) for one in (x, *others)], ([count], dtype))[0]


@declare.kernel
def _nanextreme(x: Native, axes: AxisTuple, keepdims: bool, name: str) -> Native:
    result = tree(getattr(np, f"f{name}"), x, axes, x.dtype, initial=math.nan) if axes else x.copy()
    return result if keepdims else xp.squeeze(result, axis=axes)


@declare.kernel
def _only_chosen(condition: Native, arrays: list[Native]) -> list[Native]:
    return [elementwise(tasks.chosen_only, condition, x, dtype=x.dtype) for x in arrays]


@declare.kernel
def _isclose(x1: Native, x2: Native, rtol: Any, atol: Any, equal_nan: bool) -> Native:
    if backend.owns(rtol) or backend.owns(atol):
        return declare.default("_isclose")(x1, x2, rtol, atol, equal_nan)
    return elementwise(on_numpy("_isclose", rtol, atol, equal_nan), x1, x2, dtype=np.bool_)


@declare.kernel
def _contract(first: Term, second: Term, kept: Labels) -> Term:
    """Without reshaping, which would move every element."""
    (a, labels1), (_, labels2) = first, second
    letters = dict(zip(dict.fromkeys(labels1 + labels2), string.ascii_letters, strict=False))
    left, right, out = ["".join(map(letters.__getitem__, ls)) for ls in (labels1, labels2, kept)]
    inner = [label for label in labels1 if label not in kept]
    multiply = functools.partial(tasks.product, f"{left},{right}->{out}", len(inner))
    parts = blockwise(
        multiply, [*inner, *kept], first, second, dtype=a.dtype, chunks=dict.fromkeys(inner, 1)
    )
    return xp.sum(parts, axis=tuple(range(len(inner))), dtype=a.dtype), kept


def _pads_from_end_blocks(x: Native, widths: Pairs, mode: str) -> bool:
    """Whether each end block holds all that its padding repeats, and at most doubles by it."""
    return None not in shape_of(x) and all(
        not max(pair)
        or (
            (mode != "wrap" or len(chunks) == 1)
            and pair[0] <= chunks[0] - (mode == "reflect")
            and pair[1] <= chunks[-1] - (mode == "reflect")
        )
        for chunks, pair in zip(x.chunks, widths, strict=True)
    )


@declare.kernel
def _pad(x: Native, widths: Pairs, mode: str, values: Pairs | None) -> Native:
    is_lazy = any(backend.owns(value) for pair in values or () for value in pair)
    if is_lazy or not _pads_from_end_blocks(x := tidy(x), widths, mode):
        return declare.default("_pad")(x, widths, mode, values)
    by_block = [
        [(before * (i == 0), after * (i == count - 1)) for i in range(count)]
        for count, (before, after) in zip(x.numblocks, widths, strict=True)
    ]
    name, graph = task_name("pad", x.name, widths, mode, values), dict[Any, Any]()
    for index, own in zip(np.ndindex(x.numblocks), itertools.product(*by_block), strict=True):
        key = (x.name, *index)
        graph[name, *index] = (
            (on_numpy("_pad", own, mode, values), key) if any(map(max, own)) else key
        )
    chunks = [
        tuple([size + sum(pair) for size, pair in zip(sizes, pairs, strict=True)])
        for sizes, pairs in zip(x.chunks, by_block, strict=True)
    ]
    return from_tasks(name, graph, chunks, x.dtype, x)


def _interp(x: Native, knots: Native, values: Native, left: Native, right: Native) -> Native:
    labels, tables = (
        trailing(x.ndim),
        [(one, [WHOLE] * one.ndim) for one in (knots, values, left, right)],
    )
    return blockwise(tasks.interpolated, labels, (x, labels), *tables, dtype=values.dtype)


declare.kernels(_interp=_interp, _interp_of_integers=_interp)


@declare.kernel
def _convolve(x: Native, taps: Native, mode: str) -> Native:
    """Each block of the longer array comes with as much of what precedes it as the taps reach."""
    lengths = [known(one.shape[0]) for one in (x, taps)]
    if None in lengths:
        return on_cores(on_numpy("_convolve", mode), [(x, 1), (taps, 1)], ([None], x.dtype))[0]
    x, taps = (tidy(x), taps) if len(x) >= len(taps) else (tidy(taps), x)
    size, reach, taps = len(x), len(taps) - 1, merged(taps, [0])
    ends = [0]
    for end in itertools.accumulate(x.chunks[0]):  # blocks that are longer than the taps
        ends += [end] if end - ends[-1] > reach and size - end > reach else []
    x = rechunked(x, {0: tuple(np.diff([*ends, size]).tolist())})
    name = task_name("convolve", x.name, taps.name, mode)
    graph, chunks = {}, []
    before, after = {
        "full": (reach, reach),
        "same": ((reach + 1) // 2, reach // 2),
        "valid": (0, 0),
    }[mode]
    for i, length in enumerate(x.chunks[0]):
        cuts = (
            reach - before if i == 0 else reach,
            reach - after if i == len(ends) - 1 else reach,
        )
        previous = [(x.name, i - 1)] if i else []
        graph[name, i] = (
            functools.partial(tasks.convolved, *cuts),
            (taps.name, 0),
            (x.name, i),
            *previous,
        )
        chunks.append(length + reach * (2 if i else 1) - sum(cuts))
    return from_tasks(name, graph, [tuple(chunks)], x.dtype, x, taps)


@declare.kernel
def _solve_triangular(a: Native, b: Native, upper: bool) -> Native:
    a = tidy(a)
    if a.numblocks[-1] > 1 and None not in shape_of(a)[-2:]:
        cut = sum(a.chunks[-1][: a.numblocks[-1] // 2])
        return Matrices(backend).solve_by_halves(_solve_triangular, a, b, upper, cut)
    stack = trailing(max(a.ndim, b.ndim) - 2)
    operands = (
        (a, [*trailing(a.ndim - 2), WHOLE, WHOLE]),
        (b, [*trailing(b.ndim - 2), WHOLE, "column"]),
    )
    chunks = {"row": one_block(known(b.shape[-2]))}
    return blockwise(
        on_numpy("_solve_triangular", upper),
        [*stack, "row", "column"],
        *operands,
        dtype=a.dtype,
        chunks=chunks,
    )


@declare.kernel
def _expm(a: Native) -> Native:
    return on_cores(on_numpy("_expm"), [(a, 2)], (shape_of(a)[-2:], a.dtype))[0]


@declare.kernel
def _lu_factor(a: Native) -> tuple[Native, Native]:
    core = a.shape[-2:]
    lu, pivots = on_cores(
        on_numpy("_lu_factor"), [(a, 2)], (core, a.dtype), ([min(core)], np.int32)
    )
    return lu, pivots


@declare.kernel
def _lu_solve(lu: Native, pivots: Native, b: Native) -> Native:
    operands = [(lu, 2), (pivots, 1), (b, 2)]
    return on_cores(on_numpy("_lu_solve"), operands, (shape_of(b)[-2:], b.dtype))[0]
