"""The common calls, which PyTorch gets right as they are. A method is quicker than a function."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from ..._assembly.fast_paths import (
    Function,
    cast,
    guarded,
    of_array,
    of_pair,
    reduction,
    selection,
    unchanged,
    with_option,
)
from ..._core.types import DType, Native
from .backend import BYTES, EVERY, FLOAT32_MAX, FULL, PLAIN, WHOLE, declare, dtypes
from .kernels import binary, unary
from .kernels.fft import ONE_AXIS
from .kernels.linalg import drifts
from .kernels.sizes import LONG, PIECE, is_small
from .private import are_transforms_active, is_compiling, is_forward

fast = declare.fast_path
_SHAPES = (tuple, torch.Size)
_COUNTED = frozenset([None, torch.int32, torch.int64, *FULL])
_NOT_UNSIGNED = EVERY - dtypes.unsigned
# PyTorch makes unsigned totals int64, and rounds some running totals to half precision.
# https://github.com/data-apis/array-api-compat/issues/298
_ACCUMULATE_WELL = _NOT_UNSIGNED - dtypes.half


def _is_ordinary(number: Any, dtype: DType) -> bool:
    """Whether PyTorch takes it as a value of this dtype, and neither wraps nor refuses it."""
    if dtype in FULL:
        kind = type(number)
        return (kind is float and -FLOAT32_MAX <= number <= FLOAT32_MAX) or (
            kind is int and -(2**24) < number < 2**24
        )
    return type(number) is int and 0 <= number < 128 and dtype in dtypes.integral


def _is_range(*numbers: Any, dtype: DType | None = None, device: Any = None) -> bool:
    """PyTorch works out some lengths and values in float64, and raises for an empty range."""
    kinds = (int,) if dtype in WHOLE else (int, float)
    return dtype in _COUNTED and all(type(n) in kinds and abs(n) < 2**31 for n in numbers)


def _has_axes(x: Native, *options: Any) -> bool:
    return x.ndim > 0  # PyTorch lets a 0-d tensor have an axis


def _is_vector(x: Native) -> bool:
    return x.ndim == 1


# Elementwise functions


def _pairs(name: str, own: Function, direct: frozenset[DType]) -> None:
    def as_tensor_last(x: Native, number: Any) -> Native:
        # PyTorch's own refuses a number, or for division on CUDA multiplies by its reciprocal.
        return own(x, x.new_full((), number))

    def added(x: Native, number: Any) -> Native:
        return own(x, number) if number != 0 else own(x, number, **binary.KEEP_ZERO)

    takes_numbers = name == "multiply" or name.endswith(("equal", "greater", "less"))
    last = added if name in ("add", "subtract") else own if takes_numbers else as_tensor_last

    def first(number: Any, x: Native) -> Native:
        return last(x, number) if name in ("add", "multiply") else own(x.new_full((), number), x)

    fast(name, of_pair, own, direct, is_ordinary=_is_ordinary, number_last=last, number_first=first)


for _name, _own in unary.DIRECT.items():
    fast(_name, of_array, _own, dtypes.real_floating)
fast("bitwise_invert", of_array, torch.bitwise_not, WHOLE & _NOT_UNSIGNED)
for _name in binary.DIRECT.keys() - {"pow"}:
    _pairs(_name, *binary.DIRECT[_name])
fast(
    "pow",
    with_option,
    torch.pow,
    FULL,
    lambda x, n: -(2**24) < n < 2**24 and n != 0.5 and n != -0.5,
    option="x2",
    kinds=(int, float),
)
fast("where", selection, torch.where, PLAIN, boolean=torch.bool, is_ordinary=_is_ordinary)
fast(
    "clip",
    guarded,
    torch.clamp,
    when=lambda x, min, max: (
        _is_ordinary(min, x.dtype) and _is_ordinary(max, x.dtype) and x.dtype in PLAIN
    ),
)

# Creation

fast("asarray", of_array, unchanged)
fast("astype", cast, lambda x, dtype: x.to(dtype=dtype, copy=True))  # it is found sooner by keyword
for _name in ("empty", "ones", "zeros"):
    fast(_name, guarded, getattr(torch, _name), when=lambda shape, dtype=None, device=None: True)
fast("arange", guarded, torch.arange, when=_is_range)
fast(
    "full",
    guarded,
    torch.full,
    when=lambda shape, value, dtype=None: (
        type(value) is float and _is_ordinary(value, dtype or torch.float32)
    ),
)
fast("linspace", guarded, torch.linspace, when=lambda a, b, num: type(a) is type(b) is float)
for _name in ("tril", "triu"):
    fast(_name, with_option, getattr(Tensor, _name), PLAIN, option="k", default=0)

# Manipulation

# PyTorch promotes as the lattice does, and raises for the unsigned dtypes.
fast("concat", guarded, torch.cat, when=lambda arrays, axis=0: True)
fast("stack", guarded, torch.stack, when=lambda arrays, axis=0: True)
fast("broadcast_to", with_option, Tensor.expand, option="shape", kinds=_SHAPES)
fast("expand_dims", with_option, Tensor.unsqueeze, option="axis")
fast("flip", with_option, Tensor.flip, PLAIN, _has_axes, option="axis")
fast("flip", of_array, lambda x: x.flip(0), PLAIN, _is_vector)
fast("matrix_transpose", of_array, lambda x: x.mT, when=lambda x: x.ndim > 1)
fast("permute_dims", with_option, torch.permute, option="axes", kinds=(tuple,))
fast("reshape", with_option, torch.reshape, option="shape", kinds=_SHAPES)
fast("roll", with_option, Tensor.roll, PLAIN, option="shift")
fast("squeeze", with_option, Tensor.squeeze, when=lambda x, axis: x.shape[axis] == 1, option="axis")
fast("unstack", with_option, Tensor.unbind, option="axis", default=0)
fast(  # which has no rule for vmap, and on CUDA no repeatable gradient
    "take",
    with_option,
    Tensor.take,
    PLAIN,
    lambda x, i: (
        x.ndim == 1 and i.dtype is torch.int64 and x.is_cpu and not are_transforms_active()
    ),
    option="indices",
    kinds=(Tensor,),
)

# Reductions and sorting. For uint8, the first two would give uint8.

fast("all", reduction, Tensor.all, _NOT_UNSIGNED)
fast("any", reduction, Tensor.any, _NOT_UNSIGNED)
fast("argmax", reduction, Tensor.argmax, PLAIN - BYTES, takes_tuples=False)
fast("argmin", reduction, Tensor.argmin, PLAIN - BYTES, takes_tuples=False)
fast("max", reduction, Tensor.amax, _NOT_UNSIGNED - BYTES)
fast("mean", reduction, Tensor.mean, dtypes.real_floating)
fast("min", reduction, Tensor.amin, _NOT_UNSIGNED - BYTES)
fast("prod", reduction, Tensor.prod, _ACCUMULATE_WELL, takes_tuples=False)
fast("sum", reduction, Tensor.sum, _ACCUMULATE_WELL)
fast(
    "var",
    reduction,
    lambda x, *axes: x.var(*axes, correction=0),
    FULL,
    Tensor.numel,
    takes_keepdims=False,
)
fast(
    "std",
    reduction,
    lambda x, *axes: x.std(*axes, correction=0),
    {torch.float32},
    lambda x: x.is_cpu and not is_compiling() and x.numel(),
    takes_keepdims=False,
)
fast("cumulative_sum", with_option, Tensor.cumsum, _ACCUMULATE_WELL, _has_axes, option="axis")
fast("cumulative_sum", of_array, lambda x: x.cumsum(0), _ACCUMULATE_WELL, _is_vector)
fast("diff", of_array, Tensor.diff, dtypes.among("real floating", "signed integer"))
fast("argsort", of_array, lambda x: x.argsort(stable=True), PLAIN, _has_axes)
fast("sort", of_array, lambda x: x.sort(stable=True)[0], PLAIN, _has_axes)

# Linear algebra and Fourier transforms

fast("matmul", of_pair, Tensor.matmul, EVERY - WHOLE, lambda x1, x2: is_small(x1, LONG))
fast(
    "vecdot",
    of_pair,
    torch.linalg.vecdot,
    FULL,
    lambda x1, x2: x1.ndim and x1.shape == x2.shape and is_small(x1, LONG),
)
fast(
    "solve",
    of_pair,
    torch.linalg.solve,
    FULL,
    lambda a, b: b.ndim <= a.ndim == 2 and not is_forward(),
)
# The definition's default `rtol` is a number, which would tie a compiled function to one size.
fast("pinv", of_array, torch.linalg.pinv, FULL, lambda x: x.ndim > 1 and not drifts(x))
fast(
    "vector_norm",
    of_array,
    lambda x: torch.linalg.vector_norm(x.double()).float(),
    {torch.float32},
    lambda x: x.is_cpu and is_small(x, PIECE),
)
for _name in ONE_AXIS.split():
    fast(_name, of_array, getattr(torch.fft, _name), FULL | dtypes.complex, lambda x: x.numel() > 1)
