"""Dask."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from ..._core.libraries import PACKAGE, Library

if TYPE_CHECKING:
    from ..._core.backend import Backend


class DaskLibrary(Library):
    name = "dask"
    title = "Dask"
    module = "dask.array"
    array_types = ("Array",)
    own_namespace = "dask.array"
    our_namespace = f"{PACKAGE}.dask.array"
    oldest_version = "2025.9"
    helper_packages = ("toolz",)

    def backend(self) -> Backend:
        if importlib.import_module("dask").config.get("array.query-planning", None):
            raise ImportError(
                "arrayshim builds task graphs, which Dask's `array.query-planning` mode does not "
                "take. Turn that setting off."
            )
        return super().backend()


LIBRARY = DaskLibrary()
