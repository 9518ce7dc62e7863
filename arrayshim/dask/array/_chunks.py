"""The graphs in pickled Dask arrays of format 1 name these."""

from ..._backends.dask.tasks import _join

__all__ = ["_join"]
