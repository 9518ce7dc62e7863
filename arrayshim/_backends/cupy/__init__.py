"""CuPy."""

import importlib

from ..._core.libraries import PACKAGE, Library


class CuPyLibrary(Library):
    name = "cupy"
    title = "CuPy"
    module = "cupy"
    array_types = ("ndarray",)
    own_namespace = "cupy"
    our_namespace = f"{PACKAGE}.cupy"
    oldest_version = "14.2"

    def obstacle(self) -> str | None:
        try:
            importlib.import_module("cupy").empty(1)
        except (ImportError, RuntimeError):
            return "cupy finds no CUDA GPU"
        return None


LIBRARY = CuPyLibrary()
