"""The graphs in pickled Dask arrays of format 1 name these."""

from . import repeat, reshape, take_along_axis

__all__ = ["repeat", "reshape", "take_along_axis"]
