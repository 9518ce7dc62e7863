"""`extra` and `special` beside each backend's own operation, or else NumPy's or SciPy's.

A backend's own is listed only where it has the right values: see docs/extra.md and special.md.
"""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import array_api_extra
import numpy as np
import scipy.linalg
import scipy.special

import arrayshim
from arrayshim import extra, special

from .backends import BACKENDS
from .timing import Contender, Row, row

SIDE = 1000


class Call(NamedTuple):
    text: str
    on_numpy: str
    own: dict[str, str]
    in_extra: str | None = None  # array-api-extra's


def _call(text: str, on_numpy: str = "", xpx: str | None = None, **own: str) -> Call:
    """An empty spelling is ours, in the backend's module."""
    spelt = {backend: own[backend] or f"bare.{text}" for backend in own}
    return Call(text, on_numpy or f"np.{text}", {"numpy": on_numpy or f"np.{text}", **spelt}, xpx)


def _special(text: str, own_in: str, **own: str) -> Call:
    modules = {"torch": "bare.special", "jax": "jsp", "tensorflow": "bare.math", "mlx": "bare"}
    spelt = {backend: f"{modules[backend]}.{text}" for backend in own_in.split()}
    return _call(text, f"sp.{text}", None, **spelt, **own)


EXTRA = [
    _call(
        "at(x)[i].set(y)",
        "np.put(x.copy(), i, y)",
        "at(x, i).set(y, copy=True)",
        torch="x.index_put((i,), y)",
        jax="x.at[i].set(y)",
        mlx="bare.put_along_axis(x, i, y, 0)",
        tensorflow="bare.tensor_scatter_nd_update(x, i[:, None], y)",
    ),
    _call(
        "at(x)[i].add(y)",
        "np.add.at(x.copy(), i, y)",
        torch="x.index_add(0, i, y)",
        jax="x.at[i].add(y)",
        tensorflow="bare.tensor_scatter_nd_add(x, i[:, None], y)",
        mlx="x.at[i].add(y)",
    ),
    _call(
        "at(x)[i].max(y)",
        "np.maximum.at(x.copy(), i, y)",
        torch="x.scatter_reduce(0, i, y, 'amax')",
        jax="x.at[i].max(y)",
    ),
    _call(
        "at(x)[mask].set(0)",
        "np.where(mask, 0, x)",
        "at(x, mask).set(0.0, copy=True)",
        **dict.fromkeys(["torch", "jax", "tensorflow", "mlx", "dask"], "bare.where(mask, 0.0, x)"),
    ),
    _call(
        "segment_sum(x, ids, num_segments=n)",
        "np.bincount(ids, x, n)",
        torch="x.new_zeros(n).index_add_(0, ids, x)",
        jax="jax.ops.segment_sum(x, ids, n)",
        mlx="bare.zeros(n).at[ids].add(x)",
        tensorflow="bare.math.unsorted_segment_sum(x, ids, n)",
    ),
    _call(
        "bincount(ids, length=n)",
        "np.bincount(ids, minlength=n)",
        torch="bare.bincount(ids, minlength=n)",
        jax="",
        tensorflow="bare.math.bincount(ids, minlength=n)",
        mlx="bare.zeros(n, bare.int32).at[ids].add(1)",
        dask="bare.bincount(ids, minlength=n)",
    ),
    _call("histogram(x, 100, range=(-3, 3))[0]", dask="bare.histogram(x, 100, (-3, 3))[0]"),
    _call(
        "top_k(x, 10)[1]",
        "np.argpartition(x, -10)",
        "argpartition(x, 10, xp=xp)",
        tensorflow="bare.math.top_k(x, 10)[1]",
    ),
    _call("quantile(x, 0.3)", jax=""),
    _call("median(m, axis=1)", jax="", mlx="", dask=""),
    _call("average(x, weights=p)", jax="", dask=""),
    _call("nansum(holes)", xpx="nansum(holes, xp=xp)", torch="", jax="", dask=""),
    _call("nanmean(holes, axis=1)", xpx="nanmean(holes, axis=1, xp=xp)", torch="", jax="", dask=""),
    _call("nanstd(holes, axis=1)", jax="", dask=""),
    _call("nanmax(holes)", xpx="nanmax(holes, xp=xp)", jax="", dask=""),
    _call(
        "cumulative_max(x)",
        "np.maximum.accumulate(x)",
        torch="bare.cummax(x, 0)",
        jax="jax.lax.cummax(x)",
        mlx="bare.cummax(x)",
    ),
    _call(
        "apply_where(x > 0, x, xp.log, fill_value=0.0)",
        "np.piecewise(x, [x > 0], [np.log, 0])",
        "apply_where(x > 0, x, xp.log, fill_value=0.0, xp=xp)",
    ),
    _call("isclose(x, y)", xpx="isclose(x, y, xp=xp)", torch="", jax="", mlx="", dask=""),
    _call("einsum('ij,jk->ik', m, m)", "m @ m", torch="", jax="", tensorflow="", mlx="", dask=""),
    _call(
        "pad(m, 2)",
        xpx="pad(m, 2, xp=xp)",
        torch="bare.nn.functional.pad(m, (2,) * 4)",
        jax="",
        tensorflow="bare.pad(m, [[2, 2]] * 2)",
        mlx="",
        dask="",
    ),
    _call("pad(m, 2, mode='reflect')", jax=""),
    _call("interp(x, knots, knots)", jax=""),
    _call("convolve(x, taps)", jax="", mlx=""),
    _call(
        "solve_triangular(a, m, upper=True)",
        "sl.solve_triangular(a, m, check_finite=False)",
        torch="bare.linalg.solve_triangular(a, m, upper=True)",
        jax="jax.scipy.linalg.solve_triangular(a, m)",
        mlx="bare.linalg.solve_triangular(a, m, upper=True)",
        tensorflow="bare.linalg.triangular_solve(a, m, lower=False)",
    ),
    _call(
        "cho_solve(a, m, upper=True)",
        "sl.cho_solve((a, False), m, check_finite=False)",
        torch="bare.cholesky_solve(m, a, upper=True)",
        jax="jax.scipy.linalg.cho_solve((a, False), m)",
    ),
]
SPECIAL = [
    _special(
        "logsumexp(m, axis=1)",
        "jax mlx",
        torch="bare.logsumexp(m, 1)",
        tensorflow="bare.reduce_logsumexp(m, 1)",
    ),
    _special("softmax(m, axis=1)", ""),
    _special("log_softmax(m, axis=1)", ""),
    _special("expit(x)", "torch jax", tensorflow="bare.sigmoid(x)", mlx="bare.sigmoid(x)"),
    _special(
        "log_expit(x)",
        "",
        torch="bare.nn.functional.logsigmoid(x)",
        jax="jax.nn.log_sigmoid(x)",
        tensorflow="bare.math.log_sigmoid(x)",
    ),
    _special("logit(p)", "torch jax"),
    _special("erf(x)", "torch jax tensorflow"),
    _special("erfc(x)", "torch"),
    _special("erfinv(p)", "torch mlx"),
    _special("ndtri(p)", "torch jax tensorflow"),
    _special("gammaln(p)", "torch jax", tensorflow="bare.math.lgamma(p)"),
    _special("digamma(p)", "torch tensorflow"),
    *[_special(text, "torch jax") for text in ("xlogy(x, p)", "xlog1py(x, p)", "entr(p)")],
    *[
        _special(f"{name}(x)", "torch jax", tensorflow=f"bare.math.bessel_{name}(x)")
        for name in ("i0e", "i1e")
    ],
    *[
        _special(text, "")
        for text in ("ndtr(x)", "log_ndtr(x)", "betaln(p, p)", "rel_entr(p, p)", "i0(x)", "i1(x)")
    ],
]


def _inputs() -> dict[str, Any]:
    rng, size = np.random.default_rng(0), SIDE * SIDE
    x, y = rng.normal(size=(2, size)).astype("float32")
    return {
        "x": x,
        "y": y,
        "p": rng.uniform(0.01, 0.99, size).astype("float32"),
        "m": x.reshape(SIDE, SIDE),
        "a": np.triu(y.reshape(SIDE, SIDE)) + SIDE * np.eye(SIDE, dtype="float32"),
        "holes": np.where(rng.random(size) < 0.01, np.nan, x).reshape(SIDE, SIDE),
        "mask": x > 0,
        "i": rng.integers(0, size, size),
        "ids": rng.integers(0, SIDE, size),
        "knots": np.sort(x[:SIDE]),
        "taps": y[:31],
    }


def _rows(backend: str, calls: list[Call], seconds: float) -> Iterator[Row]:
    modules, host = BACKENDS[backend], _inputs()
    xp = importlib.import_module(modules.ours)
    names = {"xp": xp, "n": SIDE, "np": np, "sp": scipy.special, "sl": scipy.linalg}
    target = arrayshim.narrow(xp) if backend == "jax" else xp  # which holds no int64
    natives = {
        name: arrayshim.move_to(values, target, device=modules.device)
        for name, values in host.items()
    }
    wrapped = {**vars(array_api_extra), **arrayshim.wrap(natives)}
    natives |= {**names, "bare": importlib.import_module(modules.bare)}
    if backend == "jax":
        natives |= {
            "jax": importlib.import_module("jax"),
            "jsp": importlib.import_module("jax.scipy.special"),
        }
    wrapped |= {"bare": natives["bare"], "xp": arrayshim.wrapped(xp)}
    for call in calls:
        ours = {**vars(extra), **vars(special), **natives}
        contenders: dict[str, Contender] = {"arrayshim": (modules.wait.format(call.text), ours)}
        if own := call.own.get(backend):
            contenders["bare"] = modules.wait.format(own), natives
        else:
            contenders["bare"] = call.on_numpy, {**host, **names}
        if call.in_extra and backend != "dask":  # on wrapped arrays, where it runs everywhere
            text = modules.wait.format(f"unwrap({call.in_extra})")
            contenders["compat"] = text, {**wrapped, "unwrap": arrayshim.unwrap}
        yield row(backend, call.text[:35] + " *" * (not own), contenders, seconds)


def extra_functions(backend: str, seconds: float) -> Iterator[Row]:
    """extra, beside array-api-extra. *: over NumPy"""
    yield from _rows(backend, EXTRA, seconds)


def special_functions(backend: str, seconds: float) -> Iterator[Row]:
    """special. *: over SciPy"""
    yield from _rows(backend, SPECIAL, seconds)
