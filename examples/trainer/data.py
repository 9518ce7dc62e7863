"""Samples, their weights, and batches of them."""

from collections.abc import Sequence
from typing import Any

from arrayshim import Array, array_namespace, device, wrap

Batch = Sequence[Array]  # inputs, labels and each sample's weight


def samples(x: Array, y: Array, weight: Array | None) -> Batch:
    x, y = wrap((x, y))
    xp = array_namespace(x, y)
    weight = xp.ones_like(y) if weight is None else weight
    weight = xp.asarray(weight, dtype=xp.float32, device=device(y))
    if not y.shape == weight.shape == (len(x),):
        raise ValueError(f"{len(x)} samples have labels {y.shape} and weights {weight.shape}.")
    return x, y, weight


def weigh_classes(batch: Batch, class_weight: dict[int, float] | None) -> Batch:
    """Multiply each sample's weight by that of its class, which is 1 unless given."""
    x, y, weight = batch
    for label, factor in (class_weight or {}).items():
        weight = array_namespace(y).where(y == label, weight * factor, weight)
    return x, y, weight


def chunks(items: Sequence[Any], size: int) -> list[list[Any]]:
    if size < 1 or not items:
        raise ValueError(f"Cannot divide {len(items)} items into groups of {size}.")
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def batches(arrays: Batch, size: int, rows: Sequence[int] | None = None) -> list[Batch]:
    xp, place = array_namespace(*arrays), device(arrays[0])
    rows = range(len(arrays[0])) if rows is None else rows
    indices = [xp.asarray(some, device=place) for some in chunks(rows, size)]
    return [[xp.take(array, index, axis=0) for array in arrays] for index in indices]
