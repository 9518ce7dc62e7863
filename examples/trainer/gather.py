"""Put together what several replicas, or several batches, have computed."""

from collections.abc import Sequence
from typing import Any

from arrayshim import Array, array_namespace, device, wrap


def combine(replicas: Sequence[Any], how: str) -> Any:
    """Reduce one result from each replica to one, after bringing them to one device.

    A result is an array, or dicts, lists and tuples of them.
    """
    if how not in ("first", "sum", "mean", "concat"):
        raise ValueError(f"Combine by 'first', 'sum', 'mean' or 'concat', not {how!r}.")
    first = wrap(replicas[0])
    if how == "first":
        return first
    if isinstance(first, dict):
        return {key: combine([one[key] for one in replicas], how) for key in first}
    if isinstance(first, list | tuple):
        items = [combine(parts, how) for parts in zip(*replicas, strict=True)]
        return items if isinstance(first, list) else tuple(items)

    xp = array_namespace(first)
    parts = [wrap(one).to_device(device(first)) for one in replicas]
    if how == "concat":
        return xp.concat(parts) if first.ndim else xp.stack(parts)
    total = xp.sum(xp.stack(parts), axis=0)
    return total if how == "sum" else total / len(parts)


def join(batches: list[Array]) -> Array | list[Array]:
    """One array if the batches differ only in length, or else the list of them."""
    is_ragged = len({batch.shape[1:] for batch in batches}) > 1
    return batches if is_ragged else combine(batches, "concat")
