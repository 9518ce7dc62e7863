"""Running each function on the right GPU.

CuPy allocates and computes on the current device, wherever the operands are, and
array-api-compat ignores `device=`. Each device has its own current stream, which is left alone.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

import cupy as cp

from ...._core.types import Device


def checked(device: Device) -> Device:
    """A device or its number, as a device."""
    if isinstance(device, cp.cuda.Device):
        return device
    if type(device) is int:
        return cp.cuda.Device(device)
    raise ValueError(
        f"Expected a cupy.cuda.Device, but got {device!r}. To leave the GPU, use "
        "arrayshim.to_numpy() or arrayshim.move_to()."
    )


def _device_of_first_array(arguments: Iterable[Any]) -> Device | None:
    for argument in arguments:
        if isinstance(argument, list | tuple) and argument:
            argument = argument[0]
        if isinstance(argument, cp.ndarray):
            return argument.device
    return None


def on_its_device(own: Callable[..., Any], explain: Callable[..., None]) -> Callable[..., Any]:
    """`own`, run on `device=`, or else where its first array is. `explain` gets what it raises."""

    def function(*args: Any, **kwargs: Any) -> Any:
        device = kwargs.get("device")
        device = _device_of_first_array(args) if device is None else checked(device)
        try:
            if device is None or device.id == cp.cuda.runtime.getDevice():
                return own(*args, **kwargs)
            # A new object, since a Device that is entered must not be shared between threads.
            with cp.cuda.Device(device.id):
                return own(*args, **kwargs)
        except Exception as error:
            explain(error, *args, **kwargs)
            raise

    functools.update_wrapper(function, own, assigned=(), updated=())
    return function
