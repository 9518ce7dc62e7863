"""The graphs in pickled Dask arrays of format 1 name these."""

from ..._backends.dask.tasks import _as_array, _next_positions, _run

__all__ = ["_as_array", "_next_positions", "_run"]
