"""The graphs in pickled Dask arrays of format 1 name these."""

from ..._backends.dask.tasks import _answers, _from_start, _get, _in_order, _requests, _select, _set

__all__ = ["_answers", "_from_start", "_get", "_in_order", "_requests", "_select", "_set"]
