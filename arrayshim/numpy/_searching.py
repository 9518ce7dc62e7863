"""The graphs in pickled Dask arrays of format 1 name these."""

from . import count_nonzero

__all__ = ["count_nonzero"]
