"""Adding nodes to the graph.

ndonnx's own functions fit onnxruntime's kernels at the price of accuracy: they compute float64 in
float32 and uint64 in float64. So ours apply ONNX's operators themselves, through spox as ndonnx
does, and take only detours that lose nothing.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import ndonnx as ndx
import numpy as np
from onnx.shape_inference import InferenceError
from spox.opset.ai.onnx import v21 as op  # ndonnx's version, so that a model has only one

from ...._core.shapes import known
from ...._core.types import DType, Native

Kernel = Callable[..., Native]

_LONG = 4096  # so many float32 terms, added one at a time, stay within 1e-4


def node(operator: Callable[..., Any], *inputs: Any, **attributes: Any) -> Any:
    """Apply an operator to arrays, or to lists of them. Constant inputs give a constant."""
    variables = [
        [x.unwrap_spox() for x in item] if isinstance(item, list) else item.unwrap_spox()
        for item in inputs
    ]
    try:
        with np.errstate(all="ignore"):  # without onnxruntime, NumPy evaluates the constants
            result = operator(*variables, **attributes)
    except InferenceError as error:
        raise ValueError(f"ONNX refuses these operands: {error}") from None
    return tuple(map(_array, result)) if isinstance(result, tuple) else _array(result)


def _array(variable: Any) -> Native:
    x = ndx.asarray(variable)
    # Evaluators fail on many empty operands, but an empty result needs no evaluation.
    if 0 in x.shape and None not in x.shape:
        return constant(np.empty(x.shape), x.dtype)
    return x


def constant(values: Any, dtype: DType = ndx.int64) -> Native:
    host = np.array(values, dtype.unwrap_numpy())
    if host.size > 1:
        return ndx.asarray(host)
    return ndx.asarray(_small_constant(host.tobytes(), host.dtype, host.shape))


@functools.lru_cache(maxsize=1024)
def _small_constant(data: bytes, dtype: Any, shape: tuple[int, ...]) -> Any:
    """Axes and scalars recur, and a node costs as much to make as any other."""
    return op.const(np.frombuffer(data, dtype).reshape(shape))


def has_values(x: Native) -> bool:
    try:
        x.unwrap_numpy()
    except ValueError:
        return False
    return True


def cast(x: Native, dtype: DType) -> Native:
    if x.dtype == dtype:
        return x
    if dtype == ndx.bool:  # OpenVINO's cast looks only at an integer's lowest byte
        return node(op.not_, node(op.equal, x, constant(0, x.dtype)))
    return node(op.cast, x, to=dtype.unwrap_numpy())


def sizes(x: Native) -> tuple[Any, ...]:
    """The shape, with a 0-d array for each unknown dimension."""
    if None not in x.shape:
        return x.shape
    shape = node(op.shape, x)
    return tuple(
        [node(op.gather, shape, constant(i)) if n is None else n for i, n in enumerate(x.shape)]
    )


def shape_array(shape: Sequence[Any]) -> Native:
    """Integers and 0-d arrays as one vector."""
    if None not in known(shape):
        return constant(shape)
    parts = [
        node(op.reshape, cast(n, ndx.int64), constant([1]))
        if isinstance(n, ndx.Array)
        else constant([n])
        for n in shape
    ]
    return node(op.concat, parts, axis=0)


def declared(x: Native, shape: Sequence[int | None]) -> Native:
    """`x`, with sizes that are known here. ONNX forgets them all if one comes from an array."""
    if all(n is None or n == found for n, found in zip(shape, x.shape, strict=True)):
        return x
    # To this operator, a 0 means the size that the axis already has.
    return node(op.reshape, x, constant([n or 0 for n in shape]), allowzero=0)


def wide_integer(dtype: DType) -> DType:
    """The nearest dtype that all runtimes have kernels for. A uint64 keeps its bits in it."""
    if dtype in (ndx.int64, ndx.uint32, ndx.uint64):
        return ndx.int64
    return dtype if ndx.isdtype(dtype, "real floating") else ndx.int32


def in_wide_integers(kernel: Kernel) -> Kernel:
    """For a kernel that only moves its operands' elements, or does modular arithmetic on them."""

    def function(*operands: Native, **options: Any) -> Native:
        dtype = operands[0].dtype
        return cast(kernel(*[cast(x, wide_integer(dtype)) for x in operands], **options), dtype)

    return function


def without_drift(kernel: Kernel, terms: Sequence[int | None], *operands: Native) -> Native:
    """For a kernel that adds along axes of these sizes. A runtime may add one term at a time."""
    dtype = operands[0].dtype
    is_short = None not in terms and math.prod(terms) <= _LONG  # type: ignore[arg-type]
    if is_short or dtype not in (ndx.float16, ndx.float32):
        return in_wide_integers(kernel)(*operands)
    return cast(kernel(*[cast(x, ndx.float64) for x in operands]), dtype)


def sort_key(x: Native) -> Native:
    """`x` in its `wide_integer` dtype, in the same order."""
    key = cast(x, wide_integer(x.dtype))
    return node(op.bitwise_xor, key, constant(-(2**63))) if x.dtype == ndx.uint64 else key


def from_sort_key(key: Native, dtype: DType) -> Native:
    if dtype == ndx.uint64:
        key = node(op.bitwise_xor, key, constant(-(2**63)))
    return cast(key, dtype)
