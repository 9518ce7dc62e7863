"""The functions beyond the standard, each run on its arrays' GPU."""

from __future__ import annotations

import importlib

import cupy as cp

from ..._assembly.extras import ExtrasDeclarations
from ..._core.types import Native
from ..._formulas.scatter import COMBINATIONS, Scatters
from ..._functions.extras_chapter import Function
from .backend import backend, dtypes
from .namespace import xp
from .support.devices import on_its_device

declare, _scatters = ExtrasDeclarations(xp), Scatters(backend)
_ATOMIC = dtypes.among("int32", "uint32", "uint64", "float32", "float64")
_SIGN_BIT = cp.uint64(2**63)


def _atomically(x: Native, positions: Native, values: Native, operation: str) -> Native:
    """For "add", "min" or "max". CuPy has kernels only for some dtypes."""
    if x.dtype in dtypes.complex:
        parts = [
            _atomically(part(x), positions, part(values), "add") for part in (cp.real, cp.imag)
        ]
        return backend.complex(*parts)
    if x.dtype == cp.int64:  # turning the sign bit keeps the order
        bias = cp.uint64(0) if operation == "add" else _SIGN_BIT
        keys = [one.astype(cp.uint64) ^ bias for one in (x, values)]
        return (_atomically(keys[0], positions, keys[1], operation) ^ bias).astype(x.dtype)
    result = x.astype(x.dtype if x.dtype in _ATOMIC else cp.int32)
    getattr(cp, COMBINATIONS[operation]).at(result, positions, values.astype(result.dtype))
    return result.astype(x.dtype, copy=False)


@declare.kernel
def _scatter(x: Native, positions: Native, values: Native, operation: str) -> Native:
    if operation == "set":
        return _scatters.last_values(_atomically, x, positions, values)
    if operation == "multiply":
        return _scatters.by_sorting(x, positions, values, operation)
    if operation != "add" and x.dtype in dtypes.inexact:
        return _scatters.keeping_nan(_atomically, x, positions, values, operation)
    return _atomically(x, positions, values, operation)


def _from_cupyx(name: str) -> Function:
    return lambda *arrays: getattr(importlib.import_module("cupyx.scipy.special"), name)(*arrays)


# Its others lose digits somewhere, as `logit` does near 1/2.
_SPECIAL = "entr erf erfc erfinv expit gammaln i0e i1e log_expit ndtri xlog1py xlogy"
declare.kernels(**{f"_{name}": _from_cupyx(name) for name in _SPECIAL.split()})


@declare.kernel
def _solve_triangular(a: Native, b: Native, upper: bool) -> Native:
    if max(a.ndim, b.ndim) > 2:
        return declare.default("_solve_triangular")(a, b, upper)
    return importlib.import_module("cupyx.scipy.linalg").solve_triangular(a, b, lower=not upper)


functions = declare.assemble(lambda function: on_its_device(function, lambda *args, **kwargs: None))
