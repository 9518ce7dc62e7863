"""Measure `arrayshim.special` against mpmath: `python tools/special_accuracy.py`.

It prints the table of docs/special.md. `tests/extras/test_special.py` holds every backend to the
limit, on fewer points.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from importlib import import_module
from typing import Any

import mpmath as mp
import numpy as np

from arrayshim import move_to, special, to_numpy

Array = Any
LIMIT = 64  # ULP
DRAWS = 400  # from each region
BACKENDS = {
    "numpy": "NumPy",
    "torch": "PyTorch",
    "jax": "JAX",
    "tensorflow": "TensorFlow",
    "mlx": "MLX",
}


def _erfc(x: Any) -> Any:
    return mp.erfc(x) if abs(x) < 1e4 else mp.mpf(2 * (x < 0))  # mpmath overflows further out


def _log_ndtr(x: Any) -> Any:
    if x < -1e4:
        return -x * x / 2 - mp.log(-x * mp.sqrt(2 * mp.pi)) + mp.log1p(3 / x**4 - 1 / x**2)
    return mp.log1p(-_erfc(x / mp.sqrt(2)) / 2) if x > 0 else mp.log(_erfc(-x / mp.sqrt(2)) / 2)


def _ndtri(p: Any) -> Any:
    if 1e-9 < p < 1 - 1e-9:
        return mp.sqrt(2) * mp.erfinv(2 * p - 1)
    log = mp.log(min(p, 1 - p))
    return mp.findroot(lambda x: _log_ndtr(x) - log, -mp.sqrt(-2 * log)) * (1 if p < 0.5 else -1)


def _gammaln(x: Any) -> Any:
    return mp.loggamma(x).real


def _digamma(x: Any) -> Any:
    return mp.digamma(x) if x > 0 else mp.digamma(1 - x) - mp.pi * mp.cospi(x) / mp.sinpi(x)


def _betaln(a: Any, b: Any) -> Any:
    with mp.workdps(40 + int(abs(mp.log10(abs(a / b))))):  # so that the sum is exact
        return _gammaln(a) + _gammaln(b) - _gammaln(a + b)


def _bessel(order: int, is_scaled: bool) -> Callable[[Any], Any]:
    return lambda x: mp.besseli(order, abs(x)) * mp.sign(x) ** order * mp.exp(-abs(x) * is_scaled)


REFERENCES: dict[str, Callable[..., Any]] = {
    "expit": lambda x: 1 / (1 + mp.exp(-x)),
    "log_expit": lambda x: -mp.log1p(mp.exp(-x)),
    "logit": lambda p: mp.log(p / (1 - p)),
    "erf": lambda x: mp.erf(x) if abs(x) < 10 else mp.sign(x),
    "erfc": _erfc,
    "erfinv": mp.erfinv,
    "ndtr": lambda x: _erfc(-x / mp.sqrt(2)) / 2,
    "log_ndtr": _log_ndtr,
    "ndtri": _ndtri,
    "gammaln": _gammaln,
    "digamma": _digamma,
    "betaln": _betaln,
    "xlogy": lambda x, y: x * mp.log(y),
    "xlog1py": lambda x, y: x * mp.log1p(y),
    "entr": lambda x: -x * mp.log(x),
    "rel_entr": lambda x, y: x * mp.log(x / y),
    **{f"i{n}{'e' * scaled}": _bessel(n, scaled) for n in (0, 1) for scaled in (False, True)},
    # These take a row.
    "logsumexp": lambda *row: mp.log(mp.fsum(map(mp.exp, row))),
    "softmax": lambda *row: [mp.exp(x) / mp.fsum(map(mp.exp, row)) for x in row],
    "log_softmax": lambda *row: [x - mp.log(mp.fsum(map(mp.exp, row))) for x in row],
}
OF_ROWS = ("logsumexp", "softmax", "log_softmax")
# These cross zero where their argument is not exact, so their error is in units of at least 1's.
_CROSSING = ("logit", "gammaln", "digamma", "betaln", "logsumexp", "log_softmax")


def _operands(name: str, dtype: str, draws: int) -> list[Array]:
    rng, limits = np.random.default_rng(list(name.encode())), np.finfo(dtype)
    reach = float(np.log(limits.max))

    def even(low: float, high: float) -> Array:
        return rng.uniform(low, high, draws)

    def spread(low: float = -reach + 2, high: float = reach - 1) -> Array:
        return np.exp(even(low, high))

    def signed(x: Array) -> Array:
        return x * rng.choice([-1, 1], len(x))

    below_one, digits = 1 - spread(np.log(limits.eps), 0), -np.log(limits.eps)
    if name in OF_ROWS:
        widths = (1, 30, reach, 2 * reach)
        shifts = np.concatenate([even(-w, w) * rng.integers(0, 3, draws) for w in widths])
        return [np.concatenate([even(-w, w) / 2 for w in widths]) + shifts for _ in range(3)]
    if name in ("logit", "ndtri"):
        regions = [[even(0, 1), spread(high=0), below_one, 0.5 + signed(spread(-digits, -1))]]
    elif name == "erfinv":
        regions = [[even(-1, 1), signed(spread(high=0)), signed(below_one)]]
    elif name in ("gammaln", "digamma"):
        near_poles = np.round(even(-30, 0)) + signed(spread(5 - digits, -1))
        regions = [
            [even(0, 3), even(0, 40), spread(), even(-40, 0), -spread(high=digits / 2), near_poles]
        ]
    elif name == "betaln":
        regions = [
            [even(0, 10), even(0, 100), spread(-5, 25), spread(high=reach - 9), even(-30, 30)]
            for _ in range(2)
        ]
    elif name == "entr":
        regions = [[even(0, 3), spread(), below_one]]
    elif name in ("xlogy", "xlog1py"):
        second = [even(0, 3), spread(), below_one if name == "xlogy" else -below_one]
        regions = [[signed(spread(-9, 9)) for _ in second], second]
    elif name == "rel_entr":
        near = spread(-20, 20)
        regions = [
            [even(0, 3), spread(), near],
            [even(0, 3), spread(), near * (1 + signed(spread(-digits, -1)))],
        ]
    else:
        tail = np.sqrt(2 * reach)
        regions = [
            [
                even(-2, 2),
                even(-10, 10),
                even(-tail, tail),
                signed(even(0.9, 1.01) * reach),
                even(-reach, reach),
                signed(spread()),
            ]
        ]
    return [np.concatenate(parts) for parts in regions]


@functools.cache
def samples(name: str, dtype: str, draws: int) -> tuple[list[Array], Array]:
    """Operands that cover the domain, tails included, and the true results, rounded to float64."""
    operands, right = [x.astype(dtype) for x in _operands(name, dtype, draws)], []
    with mp.workdps(40):
        for point in zip(*operands, strict=True):
            try:
                right.append(REFERENCES[name](*[mp.mpf(float(x)) for x in point]))
            except (ValueError, ZeroDivisionError):  # a pole
                right.append(mp.nan)
    results = np.array(right, float)
    kept = ~np.isnan(results).reshape(len(results), -1).any(axis=1)
    operands = [x[kept] for x in operands]
    return [np.stack(operands, axis=1)] if name in OF_ROWS else operands, results[kept]


def call(name: str, *arrays: Array) -> Array:
    return getattr(special, name)(*arrays, **{"axis": -1} if name in OF_ROWS else {})


@np.errstate(all="ignore")
def errors(name: str, got: Array, right: Array) -> Array:
    """In ULP. A result below the least normal number may be 0, since some backends flush those."""
    limits, rounded = np.finfo(got.dtype), right.astype(got.dtype)
    unit = np.spacing(np.maximum(abs(rounded), 1 if name in _CROSSING else limits.tiny))
    is_fine = (got == rounded) | ((abs(right) < limits.tiny) & (abs(got) < limits.tiny))
    return np.where(is_fine, 0, np.nan_to_num(abs(got - right) / unit, nan=np.inf, posinf=np.inf))


def main() -> None:
    import jax

    jax.config.update("jax_enable_x64", True)
    print("| Function |", " | ".join(BACKENDS.values()), "|\n|" + "---|" * (len(BACKENDS) + 1))
    for name in REFERENCES:
        cells = []
        for xp in [import_module(f"arrayshim.{backend}") for backend in BACKENDS]:
            worst = []
            for dtype in ("float32", "float64"):
                operands, right = samples(name, dtype, DRAWS)
                got = to_numpy(call(name, *[move_to(x, xp) for x in operands]))
                worst.append(f"{np.ceil(errors(name, got, right).max()):.0f}")
            cells.append(" / ".join(worst))
        print(f"| `{name}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
