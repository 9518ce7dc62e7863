"""The graphs in pickled Dask arrays of format 1 name these."""

from ..._backends.dask.tasks import _partial_product

__all__ = ["_partial_product"]
