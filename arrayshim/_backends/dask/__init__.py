"""Dask."""

from ..._core.libraries import PACKAGE, Library


class DaskLibrary(Library):
    name = "dask"
    title = "Dask"
    module = "dask.array"
    array_types = ("Array",)
    own_namespace = "dask.array"
    our_namespace = f"{PACKAGE}.dask.array"
    oldest_version = "2025.9"
    helper_packages = ("toolz",)


LIBRARY = DaskLibrary()
