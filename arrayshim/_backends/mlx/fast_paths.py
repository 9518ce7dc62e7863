"""Calls on few elements, which need no guard. Looking a dtype up takes as long as MLX does."""

from __future__ import annotations

from typing import Any

import mlx.core as mx

from ..._assembly.fast_paths import (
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
from .backend import declare, dtypes
from .kernels import slopes
from .kernels.elementwise import SOUND_ALONE, SOUND_FOR_PAIRS
from .kernels.statistics import REDUCTIONS
from .support.guards import FEW, within_memory
from .support.summation import LONGEST_RUN, RUN
from .support.tracing import is_shapeless

fast = declare.fast_path
_SINGLE = {mx.float32}


def _is_few(x: Native, *options: Any) -> bool:
    return 0 < x.size <= FEW


def _is_short(x: Native) -> bool:
    return 0 < x.size < 2 * RUN and not is_shapeless()


def _stays_short(x1: Native, x2: Native) -> bool:
    """Whether a gradient needs no long sum over what is broadcast."""
    return x1.size * x2.size <= LONGEST_RUN or (x1.size <= FEW and x1.shape == x2.shape)


def _is_ordinary(number: Any, dtype: DType) -> bool:
    """Whether MLX takes it as `backend.scalar` would."""
    if type(number) is int:
        return abs(number) < 2**24 and dtype == mx.float32
    return type(number) is float and 1e-30 < abs(number) < 1e30 and dtype == mx.float32


def _beside_number(own: Any) -> Any:
    return lambda a, b: within_memory(result) if (result := own(a, b)).size > FEW else result


for _name in SOUND_ALONE:
    fast(_name, of_array, getattr(mx, _name), when=_is_few)
fast("pow", with_option, mx.power, _SINGLE, lambda x, n: 0 < n < 2**24 and _is_few(x), option="x2")
fast("bitwise_invert", of_array, mx.bitwise_invert, when=_is_few)
for _name in (*SOUND_FOR_PAIRS, "divide"):
    _own, _last = (
        slopes.divide if _name == "divide" else getattr(mx, _name),
        _beside_number(getattr(mx, _name)),
    )
    _first = None if _name == "divide" else _beside_number(getattr(mx, _name))
    _numbers: Any = {"is_ordinary": _is_ordinary, "number_last": _last, "number_first": _first}
    fast(_name, of_pair, _own, when=_stays_short, **_numbers)
fast(
    "where",
    selection,
    mx.where,
    when=lambda c, a, b: (
        c.size <= FEW
        and getattr(a, "shape", c.shape) == getattr(b, "shape", c.shape) == c.shape
        and (c.size <= LONGEST_RUN or type(a) is type(b))
    ),
    boolean=mx.bool_,
    is_ordinary=_is_ordinary,
)

fast("asarray", of_array, unchanged)
fast("astype", cast, mx.astype, when=lambda x, dtype: x.size <= FEW and dtype in dtypes.inexact)
fast(
    "arange",
    guarded,
    lambda n: mx.arange(n, dtype=mx.int64),
    when=lambda n: type(n) is int and 0 <= n < 2**20,
)
fast("expand_dims", with_option, mx.expand_dims, option="axis")
fast("matrix_transpose", of_array, mx.transpose, when=lambda x: x.ndim == 2)
fast("permute_dims", with_option, mx.transpose, option="axes", kinds=(tuple,))
fast("squeeze", with_option, mx.squeeze, option="axis")
fast(  # a shapeless graph needs the -1, which the definition would work out
    "reshape",
    with_option,
    mx.reshape,
    when=lambda x, shape: 0 < x.size <= FEW and min(shape, default=0) >= -1,
    option="shape",
    kinds=(tuple,),
)

for _name, _own in REDUCTIONS.items():
    fast(_name, reduction, _own, when=_is_few, takes_tuples=False)
fast("sum", reduction, mx.sum, _SINGLE, _is_short, takes_tuples=False)
fast("mean", of_array, lambda x: mx.divide(mx.sum(x), float(x.size)), _SINGLE, _is_short)
fast("sort", of_array, mx.sort, when=lambda x: x.ndim and _is_few(x))
fast(
    "matmul",
    of_pair,
    mx.matmul,
    dtypes.inexact,
    lambda a, b: (
        a.ndim > 1 and a.shape[-1] <= LONGEST_RUN and a.size * b.size <= FEW and not is_shapeless()
    ),
)
