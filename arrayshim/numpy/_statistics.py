"""The graphs in pickled Dask arrays of format 1 name these."""

from . import mean

__all__ = ["mean"]
