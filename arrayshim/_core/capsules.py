"""The inside of a DLPack capsule, which no library shows."""

from __future__ import annotations

import ctypes
from typing import Any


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


def versioned(capsule: Any) -> _Versioned | None:
    """None for a capsule of the older kind, and for a version whose layout is unknown."""
    if (name := _name_of(capsule)) != b"dltensor_versioned":
        return None
    managed = _Versioned.from_address(_address_of(capsule, name))
    return managed if managed.version[0] == 1 else None


def has_negative_stride(capsule: Any) -> bool:
    if (name := _name_of(capsule)) == b"dltensor":
        tensor = _Tensor.from_address(_address_of(capsule, name))
    elif managed := versioned(capsule):
        tensor = managed.tensor
    else:
        return False
    return bool(tensor.strides) and any(step < 0 for step in tensor.strides[: tensor.ndim])
