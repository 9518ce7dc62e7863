"""Elementwise functions: those of `arrayshim.numpy` on each block, with NumPy's rules for dtypes.

An argument beyond the standard selects Dask's own function.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np

from ...._assembly.own_arguments import CLIP_ALIASES
from ...._core.lattice import SCALAR_RANK
from ...._core.types import Native, Scalar
from ...._functions import DEFINITIONS
from ...numpy.namespace import xp as eager
from .. import tasks
from ..backend import as_array, declare
from ..support.blocks import elementwise


def _map(name: str, *operands: Any) -> Native:
    scalars = {i: x for i, x in enumerate(operands) if x is None or type(x) in SCALAR_RANK}
    if len(scalars) == len(operands):
        del scalars[0]
    kernel = functools.partial(tasks._with_scalars, getattr(eager, name), scalars)
    arrays = [as_array(x) for i, x in enumerate(operands) if i not in scalars]
    # NumPy refuses bad dtypes and integers out of range even without elements.
    with np.errstate(all="ignore"):
        dtype = kernel(*[np.empty(0, x.dtype) for x in arrays]).dtype
    return elementwise(kernel, *arrays, dtype=dtype, name=name)


def _dasks_own(name: str) -> Any:
    """For `out=`, `where=` and the like. Dask has only NumPy's older names."""
    return lambda *args, **kwargs: getattr(
        da, name if hasattr(da, name) else getattr(np, name).__name__
    )(*args, **kwargs)


def _mapping(name: str) -> Callable[..., Native]:
    return lambda *operands: _map(name, *operands)


_NAMES = [name for name, definition in DEFINITIONS.items() if definition.elementwise]
declare.overrides(**{name: _mapping(name) for name in _NAMES})
declare.own_arguments(" ".join(_NAMES), own=_dasks_own)


@declare.override
def clip(
    x: Native, /, min: Native | Scalar | None = None, max: Native | Scalar | None = None
) -> Native:
    return _map("clip", as_array(x), min, max)


declare.own_arguments("clip", aliases=CLIP_ALIASES)


@declare.override
def where(condition: Native, /, x: Native | Scalar = None, y: Native | Scalar = None) -> Native:
    if x is None and y is None:
        return da.where(condition)
    if x is None or y is None:
        raise ValueError("where() needs both values or neither.")
    return _map("where", as_array(condition), x, y)
