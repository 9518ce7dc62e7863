"""Fourier transforms."""

from __future__ import annotations

from collections.abc import Sequence

from .._shapes import normalize_axis


def sizes_and_axes(
    name: str, shape: Sequence[int], s: Sequence[int] | None, axes: Sequence[int] | None
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The `s` and `axes` of an n-dimensional transform, with None and -1 worked out."""
    if axes is None:
        axes = range(len(shape)) if s is None else range(-len(s), 0)
    axes = tuple([normalize_axis(axis, len(shape)) for axis in axes])
    if s is not None and len(s) != len(axes):
        raise ValueError(f"{name}() needs one size in `s` for each of its {len(axes)} axes.")
    whole = [shape[axis] for axis in axes]
    if name == "irfftn" and whole:
        whole[-1] = 2 * (whole[-1] - 1)
    if s is None:
        return tuple(whole), axes
    return tuple([w if n in (-1, None) else n for w, n in zip(whole, s, strict=True)]), axes
