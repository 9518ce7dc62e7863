"""Type aliases, and the named tuples that the standard's functions return."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from .libraries import PACKAGE

Native: TypeAlias = Any  # a backend's own array
DType: TypeAlias = Any
Device: TypeAlias = Any
Scalar: TypeAlias = bool | int | float | complex
Axes: TypeAlias = int | tuple[int, ...] | None
Shape: TypeAlias = tuple[int, ...]
TensorAxes: TypeAlias = int | tuple[Sequence[int], Sequence[int]]
Size: TypeAlias = Any  # an int or, where only a running graph knows it, a stand-in
Key: TypeAlias = tuple[Any, ...]  # an index that has been checked, and covers every axis
Norm: TypeAlias = Literal["backward", "ortho", "forward"]

DLPACK_CPU, DLPACK_CUDA = 1, 2  # device types, as `__dlpack_device__` gives it


class UniqueAllResult(NamedTuple):
    values: Native
    indices: Native
    inverse_indices: Native
    counts: Native


class UniqueCountsResult(NamedTuple):
    values: Native
    counts: Native


class UniqueInverseResult(NamedTuple):
    values: Native
    inverse_indices: Native


class EigResult(NamedTuple):
    eigenvalues: Native
    eigenvectors: Native


class QRResult(NamedTuple):
    Q: Native
    R: Native


class SlogdetResult(NamedTuple):
    sign: Native
    logabsdet: Native


class SVDResult(NamedTuple):
    U: Native
    S: Native
    Vh: Native


RESULT_TUPLES: dict[str, Any] = {
    "unique_all": UniqueAllResult,
    "unique_counts": UniqueCountsResult,
    "unique_inverse": UniqueInverseResult,
    "eig": EigResult,
    "eigh": EigResult,
    "qr": QRResult,
    "slogdet": SlogdetResult,
    "svd": SVDResult,
}

# As array-api-compat names them, in its top namespace (None) and in `linalg`.
RESULT_CLASSES: dict[str | None, dict[str, type]] = {
    None: {cls.__name__: cls for cls in (UniqueAllResult, UniqueCountsResult, UniqueInverseResult)},
    "linalg": {cls.__name__: cls for cls in (EigResult, QRResult, SlogdetResult, SVDResult)}
    | {"EighResult": EigResult},
    "fft": {},
}

# Pickles name these, so they are importable from the package's top level.
for _result in RESULT_TUPLES.values():
    _result.__module__ = PACKAGE
