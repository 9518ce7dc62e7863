"""The three contenders on each backend, and the inputs that they share."""

from __future__ import annotations

import importlib
import importlib.util
import math
from typing import Any, NamedTuple

import numpy as np

import arrayshim


class Backend(NamedTuple):
    ours: str
    bare: str
    compat: str | None = None  # None where array-api-compat has no namespace of its own
    wait: str = "{}"  # how to wait for a statement's result
    device: str | None = None


BACKENDS = {
    "numpy": Backend("arrayshim.numpy", "numpy", "array_api_compat.numpy"),
    "torch": Backend("arrayshim.torch", "torch", "array_api_compat.torch"),
    "jax": Backend("arrayshim.jax", "jax.numpy", wait="({}).block_until_ready()"),
    "tensorflow": Backend("arrayshim.tensorflow", "tensorflow"),
    "mlx": Backend("arrayshim.mlx", "mlx.core", wait="bare.eval({})"),
    "dask": Backend("arrayshim.dask.array", "dask.array", wait="({}).compute(scheduler='sync')"),
}


def move_to_gpu() -> None:
    """From now on, time CuPy, PyTorch and JAX on the first GPU. JAX takes that by itself."""
    importlib.import_module("torch").set_default_device("cuda")
    BACKENDS["torch"] = BACKENDS["torch"]._replace(
        wait="{}, bare.cuda.synchronize()", device="cuda"
    )
    wait = "{}, bare.cuda.runtime.deviceSynchronize()"
    BACKENDS["cupy"] = Backend("arrayshim.cupy", "cupy", "array_api_compat.cupy", wait)


def installed() -> list[str]:
    return [name for name in BACKENDS if importlib.util.find_spec(name)]


def inputs(backend: str, size: int) -> dict[str, Any]:
    """Arrays of `size` elements, in float32 and int32 since every backend holds those."""
    rng = np.random.default_rng(0)
    rows = 2 if size < 100 else math.isqrt(size)
    x, y = rng.uniform(0.1, 1, (2, size)).astype("float32")
    i, j = rng.integers(1, 1000, (2, size)).astype("int32")
    arrays = {
        "x": x,
        "y": y,
        "i": i,
        "j": j,
        "u": i.astype("uint32"),
        "z": (x + 1j * y).astype("complex64"),
        "mask": x > 0.5,
        "m": x.reshape(rows, -1),
        "t": y.reshape(-1, rows),
        "ascending": np.sort(x),
        "indices": rng.integers(0, size, size).astype("int64" if backend != "jax" else "int32"),
    }
    xp = importlib.import_module(BACKENDS[backend].ours)
    natives = {
        name: arrayshim.move_to(values, xp, device=BACKENDS[backend].device)
        for name, values in arrays.items()
    }
    return {**natives, "n": size, "bare": importlib.import_module(BACKENDS[backend].bare)}
