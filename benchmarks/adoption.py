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

# Ours, and the same by NumPy or SciPy.
_CALLS = {
    "extra.lstsq(m, v)[0]": "np.linalg.lstsq(m, v)",
    "extra.lu_factor(m)[0]": "sp.linalg.lu_factor(m)",
    "extra.expm(m)": "sp.linalg.expm(m)",
    "extra.convolve(m, m[:5, :5])": "sp.signal.convolve2d(m, m[:5, :5])",
    "extra.map_coordinates(m, c, order=1)": "sp.ndimage.map_coordinates(m, c, order=1)",
    "extra.nanmedian(a)": "np.nanmedian(a)",
    "extra.trapezoid(a, x)": "np.trapezoid(a, x)",
    "special.gamma(a)": "sp.special.gamma(a)",
    "special.polygamma(2, a)": "sp.special.polygamma(2, a)",
    "special.erfcx(a)": "sp.special.erfcx(a)",
    "special.gammainc(a, x)": "sp.special.gammainc(a, x)",
    "special.betainc(a, x, p)": "sp.special.betainc(a, x, p)",
    "special.stdtr(a, x)": "sp.special.stdtr(a, x)",
    "random.exponential(key, a.shape)": "rng.standard_exponential(a.shape, 'float32')",
    "random.gamma(key, a)": "rng.standard_gamma(a)",
    "random.poisson(key, a)": "rng.poisson(a)",
    "random.poisson(key, a * 1000)": "rng.poisson(a * 1000)",
    "random.binomial(key, 30, p)": "rng.binomial(30, p)",
}
# The backends' own operations, by the start of ours.
_OWN = {
    "torch": {
        "extra.lstsq": "bare.linalg.lstsq(m, v[:, None], driver='gelsd')",
        "extra.lu_factor": "bare.linalg.lu_factor(m)",
        "extra.expm": "bare.linalg.matrix_exp(m)",
        "extra.nanmedian": "bare.nanquantile(a, 0.5)",
        "extra.trapezoid": "bare.trapezoid(a, x)",
        "special.polygamma": "bare.polygamma(2, a)",
        "special.erfcx": "bare.special.erfcx(a)",
        "special.gammainc": "bare.special.gammainc(a, x)",
        "random.exponential": "bare.empty(a.shape).exponential_()",
        "random.gamma": "bare._standard_gamma(a)",
        "random.poisson(key, a)": "bare.poisson(a)",
        "random.poisson(key, a *": "bare.poisson(a * 1000)",
        "random.binomial": "bare.binomial(bare.full_like(p, 30), p)",
    },
    "jax": {
        "extra.lstsq": "bare.linalg.lstsq(m, v)[0]",
        "extra.lu_factor": "jax.scipy.linalg.lu_factor(m)[0]",
        "extra.expm": "jax.scipy.linalg.expm(m)",
        "extra.convolve": "jax.scipy.signal.convolve2d(m, m[:5, :5])",
        "extra.map_coordinates": "jax.scipy.ndimage.map_coordinates(m, c, order=1)",
        "extra.nanmedian": "bare.nanmedian(a)",
        "extra.trapezoid": "bare.trapezoid(a, x)",
        "special.gamma(": "jax.scipy.special.gamma(a)",
        "special.polygamma": "jax.scipy.special.polygamma(2, a)",
        "special.gammainc": "jax.scipy.special.gammainc(a, x)",
        "special.betainc": "jax.scipy.special.betainc(a, x, p)",
        "random.exponential": "jax.random.exponential(key, a.shape)",
        "random.gamma": "jax.random.gamma(key, a)",
        "random.poisson(key, a)": "jax.random.poisson(key, a)",
        "random.poisson(key, a *": "jax.random.poisson(key, a * 1000)",
        "random.binomial": "jax.random.binomial(key, 30, p)",
    },
    "tensorflow": {
        "extra.lstsq": "bare.linalg.lstsq(m, v[:, None], fast=False)",
        "extra.lu_factor": "bare.linalg.lu(m)",
        "extra.expm": "bare.linalg.expm(m)",
        "special.polygamma": "bare.math.polygamma(2.0, a)",
        "special.gammainc": "bare.math.igamma(a, x)",
        "special.betainc": "bare.math.betainc(a, x, p)",
        "random.gamma": "bare.random.stateless_gamma(a.shape, [0, 1], a)",
        "random.poisson(key, a)": "bare.random.stateless_poisson(a.shape, [0, 1], a)",
        "random.poisson(key, a *": "bare.random.stateless_poisson(a.shape, [0, 1], a * 1000)",
        "random.binomial": "bare.random.stateless_binomial(a.shape, [0, 1], 30.0, p)",
    },
    "mlx": {"extra.lu_factor": "bare.linalg.lu_factor(m)[0]"},
}


def newer_functions(backend: str, seconds: float) -> Iterator[Row]:
    """300 rows, or 100,000 elements. *: over SciPy"""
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
    names[backend] = importlib.import_module(backend)
    for ours, on_host in _CALLS.items():
        own = [text for start, text in _OWN.get(backend, {}).items() if ours.startswith(start)]
        contenders = {
            "arrayshim": (modules.wait.format(ours), names),
            "bare": (modules.wait.format(*own), names) if own else (on_host, host),
        }
        what = ours.partition(".")[2] + ("" if own or backend == "numpy" else " *")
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
    layers = tensorly_backend.use(xp), backend.replace("torch", "pytorch")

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
