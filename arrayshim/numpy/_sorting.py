"""The graphs in pickled Dask arrays of format 1 name these."""

from . import argsort, sort, unique_values

__all__ = ["argsort", "sort", "unique_values"]
