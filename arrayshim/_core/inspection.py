"""The inspection API."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from .backend import Backend
from .lattice import NARROWED, SCALAR_RANK, names_of_kind
from .naming import named
from .types import Device, DType


class Info:
    """What a namespace can do now. Nothing is cached, since a backend's settings may change."""

    def __init__(self, backend: Backend, namespace: Any = None) -> None:
        self._backend, self._namespace = backend, namespace

    def __reduce__(self) -> tuple[Any, ...]:
        namespace = getattr(self, "_namespace", None) or self._backend.picklable_namespace()
        return operator.methodcaller("__array_namespace_info__"), (namespace,)

    def capabilities(self) -> dict[str, Any]:
        backend = self._backend
        follows_data = backend.data_dependent_shapes and not backend.transforms.fixes_shapes()
        return {
            "boolean indexing": follows_data,
            "data-dependent shapes": follows_data,
            "max dimensions": backend.max_dimensions,
        }

    def default_device(self) -> Device:
        return self._backend.default_device()

    def devices(self) -> tuple[Device, ...]:
        return self._backend.devices()

    def default_dtypes(self, *, device: Device | None = None) -> dict[str, DType]:
        dtypes, held = self._backend.dtypes, self._backend.dtype_names(device)

        def default(scalar_type: type) -> DType:
            name = dtypes.default_name(SCALAR_RANK[scalar_type])
            return dtypes.by_name.get(name if name in held else NARROWED.get(name, name))

        return {
            "real floating": default(float),
            "complex floating": default(complex),
            "integral": default(int),
            "indexing": default(int),
        }

    def dtypes(
        self, *, device: Device | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        names = self._backend.dtype_names(device)
        if kind is not None:
            kinds = kind if isinstance(kind, tuple) else (kind,)
            wanted = [name for one in kinds for name in names_of_kind(one)]
            names = tuple([name for name in names if name in wanted])
        return {name: self._backend.dtypes.by_name[name] for name in names}


def info_function(make: Callable[[], Info]) -> Callable[[], Info]:
    def info() -> Info:
        """What this namespace can do: its capabilities, devices and dtypes."""
        return make()

    return named("__array_namespace_info__", info)
