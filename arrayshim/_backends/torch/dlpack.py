"""Importing through DLPack. PyTorch aborts the process on a negative stride, so we look first."""

from __future__ import annotations

import contextlib
import ctypes
from typing import Any

import torch

from ..._core.types import Native


class _Tensor(ctypes.Structure):
    """DLPack's `DLTensor`."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("dtype", ctypes.c_uint32),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
    )


class _Versioned(ctypes.Structure):
    """DLPack's `DLManagedTensorVersioned`."""

    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("context_and_deleter", ctypes.c_void_p * 2),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


# Prototypes of our own, since those of `ctypes.pythonapi` are shared by the whole process.
_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class ReversedError(BufferError):
    """An export has a negative stride."""


def is_capsule(x: Any) -> bool:
    return type(x).__name__ == "PyCapsule"


def _running_forwards(capsule: Any) -> Any:
    name, tensor = _name_of(capsule), None
    if name == b"dltensor":
        tensor = _Tensor.from_address(_address_of(capsule, name))
    elif name == b"dltensor_versioned":
        managed = _Versioned.from_address(_address_of(capsule, name))
        tensor = managed.tensor if managed.version[0] == 1 else None
    if tensor and tensor.strides and any(step < 0 for step in tensor.strides[: tensor.ndim]):
        raise ReversedError("A reversed array cannot be shared with a tensor. Copy it first.")
    return capsule


class _Inspected:
    def __init__(self, producer: Any, copy: bool | None) -> None:
        self._producer, self._copy = producer, copy

    def __dlpack_device__(self) -> Any:
        return self._producer.__dlpack_device__()

    def __dlpack__(self, **options: Any) -> Any:
        if self._copy is False:
            with contextlib.suppress(TypeError):  # an older producer, which never copies
                return _running_forwards(self._producer.__dlpack__(**{**options, "copy": False}))
        return _running_forwards(self._producer.__dlpack__(**options))


def shared(x: Any, copy: bool | None = None) -> Native:
    """A tensor on the memory of a producer or a capsule."""
    return torch.from_dlpack(_running_forwards(x) if is_capsule(x) else _Inspected(x, copy))
