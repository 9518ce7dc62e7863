"""The graphs in pickled Dask arrays of format 1 name these."""

from ..._backends.dask.tasks import _reduce, block_count

__all__ = ["_reduce", "block_count"]
