"""Judge a backend's gradients by finite differences on NumPy, and by the other backends'.

Each floating result is summed with random weights: plain sums hide faults, as a softmax's is 1.
"""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from .._layers import api
from .._tools.interchange import move_to, to_numpy
from .._transforms.derivatives import grad
from . import _libraries
from ._comparison import default_rtol, host_difference
from ._differences import Probe, Slope, probes, slopes, typical_size
from ._results import Path, is_array, name_of
from ._subject import Subject
from ._values import Fault

_LOOSER = 10  # a derivative magnifies the rounding errors of a value


def _is_floating(x: Any) -> bool:
    return is_array(x) and bool(default_rtol(x.dtype)) and x.size > 0


def _in_double(x: Any) -> Any:
    return np.array(x, complex if x.dtype.kind == "c" else float, order="C")


def _weight(y: Any, random: np.random.Generator) -> Any:
    """Of few enough bits for every dtype to hold it."""
    real, imag = random.integers(64, 192, (2, *y.shape)) * random.choice([-1, 1], (2, *y.shape))
    is_complex = y.dtype.kind == "c"
    return np.asarray(
        (real + 1j * imag if is_complex else real) / 128, "c8" if is_complex else "f4"
    )


class GradientCheck:
    def __init__(self, subject: Subject, rtol: float | None, atol: float | None) -> None:
        self.subject, self.atol, random = subject, atol or 0.0, np.random.default_rng(0)
        self.moving = [i for i, x in enumerate(subject.hosts) if _is_floating(x)]
        results = {path: y for path, y in subject.expected.items() if _is_floating(y)}
        if not self.moving or not results:
            raise ValueError("gradients=True needs a floating array as an input, and as a result.")
        if not all(np.isfinite(y).all() for y in results.values()):
            raise ValueError("gradients=True needs inputs for which the results are finite.")
        arrays = [*results.values(), *[subject.hosts[i] for i in self.moving]]
        self.rtol = max(rtol or 0.0, _LOOSER * default_rtol(*[x.dtype for x in arrays]))
        self.weights = {path: _weight(y, random) for path, y in results.items()}
        self.agreed: tuple[str, dict[tuple[Path, int], Any]] | None = None  # the first to pass

        self.slopes: dict[tuple[Path, int], list[tuple[Probe, Slope]]] = {}
        for i in self.moving:
            self._take_differences(i, random)
        if not any(s.error < np.inf for pairs in self.slopes.values() for _, s in pairs):
            raise ValueError(
                "gradients=True needs a function that also runs in double precision on NumPy, "
                "and close to these inputs."
            )

    def _take_differences(self, moving: int, random: np.random.Generator) -> None:
        subject = self.subject
        start = [_in_double(x) if _is_floating(x) else x for x in subject.hosts]

        def function(point: Any) -> list[Any] | None:
            arrays = [point if i == moving else x.copy() for i, x in enumerate(start)]
            try:
                results = subject.results(subject.given(arrays))
                return [np.array(results[p]).reshape(w.shape) for p, w in self.weights.items()]
            except Exception:  # the point is outside its domain
                return None

        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for probe in probes(start[moving], random):
                found = slopes(function, start[moving], probe, list(self.weights.values()))
                for path, slope in zip(self.weights, found, strict=True):
                    self.slopes.setdefault((path, moving), []).append((probe, slope))

    def _gradients(self, name: str, path: Path) -> list[Any]:
        backend, subject = _libraries.backend(name), self.subject
        xp, natives = backend.xp, api.unwrap(subject.inputs(name))
        weight = move_to(self.weights[path], xp)

        def loss(moving: list[Any]) -> Any:
            by_place = dict(enumerate(natives)) | dict(zip(self.moving, moving, strict=True))
            y = subject.results(subject.given(by_place.values()))[path]
            return xp.sum(xp.real(xp.multiply(xp.astype(weight, y.dtype), y)))

        found = grad(loss)([natives[i] for i in self.moving])
        return [_in_double(to_numpy(gradient)) for gradient in found]

    def fault(self, name: str) -> Fault | None:
        found = {
            (path, i): gradient
            for path in self.weights
            for i, gradient in zip(self.moving, self._gradients(name, path), strict=True)
        }
        for (path, i), gradient in found.items():
            if detail := self._wrong_slope(path, i, gradient) or self._dissent(path, i, gradient):
                return Fault(f"Gradient of {name_of(path)} by input array {i + 1}: {detail}")
        self.agreed = self.agreed or (name, found)
        return None

    def _atol(self, path: Path, i: int, gradient: Any) -> float:
        """Rounding leaves noise in proportion to the largest element, or to what cancelled."""
        size = float(np.max(abs(gradient), initial=0, where=np.isfinite(gradient)))
        if all(abs(slope.value) <= slope.error for _, slope in self.slopes.get((path, i), ())):
            largest = float(np.max(abs(_in_double(self.subject.expected[path]))))
            size = max(size, min(largest or 1.0, 1.0) / typical_size(self.subject.hosts[i]))
        return self.atol + size * self.rtol / 10

    def _wrong_slope(self, path: Path, i: int, gradient: Any) -> str | None:
        atol = self._atol(path, i, gradient)
        for (places, direction), slope in self.slopes.get((path, i), ()):
            with np.errstate(all="ignore"):
                terms = np.real(np.conj(gradient.reshape(-1)[places]) * direction)
                got = float(np.sum(terms))
                allowed = np.linalg.norm(self.rtol * abs(terms) + atol * abs(direction))
            is_right = np.isfinite(got) and abs(got - slope.value) <= slope.error + allowed
            if slope.error < np.inf and not is_right:
                where, scale = f"along {places.size} elements", float(np.linalg.norm(direction))
                if places.size == 1:
                    index = [int(n) for n in np.unravel_index(places[0], gradient.shape)]
                    where = f"at {index}{'.imag' if direction[0].imag else ''}"
                return (
                    f"{where}, got {got / scale:.6g}, "
                    f"but finite differences give {slope.value / scale:.6g}."
                )
        return None

    def _dissent(self, path: Path, i: int, gradient: Any) -> str | None:
        """Backends may each choose another slope at a kink, where differences allow them all."""
        if self.agreed is None:
            return None
        name, theirs = self.agreed[0], self.agreed[1][path, i]
        atol = 2 * self._atol(path, i, theirs)
        fault = host_difference(gradient, theirs, 2 * self.rtol, atol, False)
        return fault and f"it differs from {name}'s, {fault.splitlines()[1].strip()}."
