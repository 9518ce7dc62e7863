"""Whole programs, written as a library would: each function looks up its own namespace."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import arrayshim

Lookup = Callable[..., Any]


def _nearest(array_namespace: Lookup, points: Any, centres: Any) -> Any:
    xp = array_namespace(points, centres)
    offsets = xp.expand_dims(points, axis=1) - xp.expand_dims(centres, axis=0)
    return xp.argmin(xp.sum(offsets * offsets, axis=-1), axis=1)


def k_means(array_namespace: Lookup, points: Any, k: int = 4, steps: int = 10) -> Any:
    xp = array_namespace(points)
    centres = points[:k, :]
    for _ in range(steps):
        labels = xp.expand_dims(_nearest(array_namespace, points, centres), axis=0)
        members = xp.astype(
            labels == xp.reshape(xp.arange(k, dtype=labels.dtype), (k, 1)), points.dtype
        )
        counts = xp.maximum(xp.sum(members, axis=1, keepdims=True), 1.0)
        centres = xp.matmul(members, points) / counts
    return centres


def _periodogram(array_namespace: Lookup, segment: Any, window: Any) -> Any:
    xp = array_namespace(segment, window)
    spectrum = xp.fft.rfft((segment - xp.mean(segment)) * window)
    return xp.square(xp.abs(spectrum)) / xp.sum(xp.square(window))


def welch(array_namespace: Lookup, signal: Any, length: int = 128) -> Any:
    xp = array_namespace(signal)
    phase = xp.linspace(0.0, 2 * math.pi, length + 1, dtype=signal.dtype)[:-1]
    window = 0.5 - 0.5 * xp.cos(phase)
    starts = range(0, signal.shape[0] - length + 1, length // 2)
    spectra = [_periodogram(array_namespace, signal[i : i + length], window) for i in starts]
    return xp.mean(xp.stack(spectra), axis=0)


def clusters(x: Any) -> Any:
    points = arrayshim.array_namespace(x).reshape(x, (-1, 8))
    return k_means(arrayshim.array_namespace, points)


def conjugate_gradients(b: Any, steps: int = 10) -> Any:
    """Solves a tridiagonal system, whose matrix is applied and never stored."""
    xp = arrayshim.array_namespace(b)
    x, residual, direction, squares = xp.zeros_like(b), b, b, xp.vecdot(b, b)
    edge = xp.zeros_like(b[:1])
    for _ in range(steps):
        padded = xp.concat([edge, direction, edge])
        image = 2.5 * direction - padded[:-2] - padded[2:]
        length = squares / xp.vecdot(direction, image)
        x += length * direction
        residual = residual - length * image
        previous, squares = squares, xp.vecdot(residual, residual)
        direction = residual + (squares / previous) * direction
    return x
