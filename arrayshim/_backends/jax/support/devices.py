"""Putting results on the right device, where JAX does not."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import jax
from jax.sharding import NamedSharding, PartitionSpec

from ...._core.types import Device, Native

Function = Callable[..., Any]

_TAKE_A_DEVICE = """
    arange asarray astype empty empty_like eye fftfreq full full_like linspace ones ones_like
    rfftfreq zeros zeros_like
"""
# For some dtypes or sizes these give a constant, which JAX puts on its default device.
MAY_BE_CONSTANT = """
    abs clip copysign diagonal imag isfinite isin isinf isnan matrix_norm matrix_power maximum
    minimum nonzero pow searchsorted sign take take_along_axis unique_all unique_counts
    unique_inverse unique_values vector_norm where
"""


def moved(x: Native, device: Device) -> Native:
    """A sharding that does not fit the shape stands for a copy on each of its devices."""
    if isinstance(device, NamedSharding):
        try:
            device.check_compatible_aval(x.shape)
            device.shard_shape(x.shape)
        except ValueError:
            device = device.update(spec=PartitionSpec())
    return jax.device_put(x, device)


def _with_device(own: Function, name: str) -> Function:
    is_astype = name == "astype"  # whose `copy=False` allows a copy

    def function(*args: Any, device: Device | None = None, **kwargs: Any) -> Native:
        if device is None:
            return own(*args, **kwargs)
        try:
            return own(*args, device=device, **kwargs)
        except (ValueError, IndexError, AssertionError):
            # JAX refuses a source that is on another device, and a sharding for another shape.
            if kwargs.get("copy") is False and not is_astype:
                raise
        return moved(own(*args, **kwargs), device)

    return function


def _following(own: Function, name: str) -> Function:
    def function(*args: Any, **kwargs: Any) -> Any:
        result = own(*args, **kwargs)
        for x in args:
            if not isinstance(x, jax.core.Tracer) and getattr(x, "committed", False):
                return jax.tree.map(
                    lambda y, x=x: y if _is_placed(y) else moved(y, x.device), result
                )
        return result

    return function


def _is_placed(x: Native) -> bool:
    return isinstance(x, jax.core.Tracer) or x.committed


def on_its_device(name: str, own: Function) -> Function:
    for names, mended in ((_TAKE_A_DEVICE, _with_device), (MAY_BE_CONSTANT, _following)):
        if name in names.split():
            return functools.wraps(own, updated=())(mended(own, name))
    return own
