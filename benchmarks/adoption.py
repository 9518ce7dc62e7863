"""What libraries keep in their backend layers, and two such libraries on their adapters."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from typing import Any

import numpy as np

import arrayshim
from arrayshim import extra, random, special

from .backends import BACKENDS
from .timing import Row, row

# Ours, the same by NumPy or SciPy, and by PyTorch if it has that.
_CALLS = [
    ("extra.lstsq(m, v)", "np.linalg.lstsq(m, v)", "linalg.lstsq(m, v[:, None], driver='gelsd')"),
    ("extra.lu_factor(m)", "sp.linalg.lu_factor(m)", "linalg.lu_factor(m)"),
    ("extra.expm(m)", "sp.linalg.expm(m)", "linalg.matrix_exp(m)"),
    ("extra.convolve(m, m[:5, :5])", "sp.signal.convolve2d(m, m[:5, :5])", None),
    ("extra.map_coordinates(m, c, order=1)", "sp.ndimage.map_coordinates(m, c, order=1)", None),
    ("extra.nanmedian(a)", "np.nanmedian(a)", "nanquantile(a, 0.5)"),
    ("extra.trapezoid(a, x)", "np.trapezoid(a, x)", "trapezoid(a, x)"),
    ("special.gamma(a)", "sp.special.gamma(a)", None),
    ("special.polygamma(2, a)", "sp.special.polygamma(2, a)", "polygamma(2, a)"),
    ("special.erfcx(a)", "sp.special.erfcx(a)", "special.erfcx(a)"),
    ("special.gammainc(a, x)", "sp.special.gammainc(a, x)", "special.gammainc(a, x)"),
    ("special.betainc(a, x, p)", "sp.special.betainc(a, x, p)", None),
    ("special.stdtr(a, x)", "sp.special.stdtr(a, x)", None),
    ("random.exponential(key, a.shape)", "rng.standard_exponential(a.shape, 'float32')", None),
    ("random.gamma(key, a)", "rng.standard_gamma(a)", "_standard_gamma(a)"),
    ("random.poisson(key, a)", "rng.poisson(a)", "poisson(a)"),
    ("random.binomial(key, 30, p)", "rng.binomial(30, p)", None),
]


def newer_functions(backend: str, seconds: float) -> Iterator[Row]:
    """Matrices of 300 rows, and 100,000 elements"""
    if backend == "dask":
        return
    modules, rng = BACKENDS[backend], np.random.default_rng(0)
    xp = importlib.import_module(modules.ours)
    host = {"m": rng.normal(size=(300, 300)) / 9, "v": rng.normal(size=300)}
    host |= {name: rng.uniform(0.1, 20, 10**5) for name in "ax"}
    host |= {"p": rng.random(10**5), "c": rng.uniform(0, 299, (2, 10**5))}
    host = {name: x.astype("float32") for name, x in host.items()}
    names = {name: arrayshim.move_to(x, xp) for name, x in host.items()}
    names |= {"extra": extra, "special": special, "random": random, "key": random.key(0, xp=xp)}
    names["bare"] = importlib.import_module(modules.bare)
    host |= {"np": np, "sp": importlib.import_module("scipy"), "rng": rng}
    for ours, on_host, on_torch in _CALLS:
        is_own = backend == "torch" and on_torch
        contenders = {
            "arrayshim": (
                modules.wait.format(f"{ours}[0]" if "(m, v" in ours or "lu_" in ours else ours),
                names,
            ),
            "bare": (f"bare.{on_torch}", names) if is_own else (on_host, host),
        }
        what = ours.partition("(")[0] + ("" if is_own or backend == "numpy" else ", over SciPy")
        yield row(backend, what, contenders, seconds)


def adapters(backend: str, seconds: float) -> Iterator[Row]:
    """POT and TensorLy, against their own backends"""
    if backend not in ("numpy", "torch"):
        return
    import ot
    import tensorly.decomposition

    from examples.adapters import pot_backend, tensorly_backend

    xp, rng = importlib.import_module(BACKENDS[backend].ours), np.random.default_rng(0)
    pot_backend.register(xp)
    layers = tensorly_backend.ArrayshimBackend(xp), backend.replace("torch", "pytorch")

    def timed(what: str, statement: str, **host: Any) -> Row:
        natives = {name: arrayshim.move_to(x, xp) for name, x in host.items()}
        wrapped = {name: arrayshim.wrap(x, like_numpy=True) for name, x in natives.items()}
        contenders = {
            name: (statement, {**arrays, "ot": ot, "tl": tensorly, "layer": layer})
            for name, arrays, layer in zip(
                ("arrayshim", "bare"), (wrapped, natives), layers, strict=True
            )
        }
        return row(backend, what, contenders, seconds)

    for n in (10, 1000):
        statement = "ot.sinkhorn(a, a, m, 0.01, numItermax=50, stopThr=0, warn=False)"
        yield timed(f"Sinkhorn, {n} points", statement, a=np.ones(n) / n, m=rng.random((n, n)))
    for n, rank in ((4, 2), (80, 16)):
        statement = f"tl.set_backend(layer); tl.decomposition.parafac(x, {rank}, 10, 'random')"
        yield timed(f"CP decomposition, {n} cubed", statement, x=rng.random((n, n, n)))
