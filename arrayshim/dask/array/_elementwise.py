"""The graphs in pickled Dask arrays of format 1 name these."""

from ..._backends.dask.tasks import _with_scalars

__all__ = ["_with_scalars"]
