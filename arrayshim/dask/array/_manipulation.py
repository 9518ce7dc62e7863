"""The graphs in pickled Dask arrays of format 1 name these."""

from ..._backends.dask.tasks import _broadcast_block, _reshape_rows, _same_across, _stretch

__all__ = ["_broadcast_block", "_reshape_rows", "_same_across", "_stretch"]
