"""The graphs in pickled Dask arrays of format 1 name these."""

from ..._backends.dask.tasks import _as_dtype

__all__ = ["_as_dtype"]
