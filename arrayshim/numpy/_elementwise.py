"""The graphs in pickled Dask arrays of format 1 name these."""

from . import clip, floor_divide, pow, where

__all__ = ["clip", "floor_divide", "pow", "where"]
