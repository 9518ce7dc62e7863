"""The graphs in pickled Dask arrays of format 1 name these."""

from ..._backends.dask.tasks import (
    _add_counts,
    _block_counts,
    _count_before,
    _occurs,
    _select_indices,
)

__all__ = ["_add_counts", "_block_counts", "_count_before", "_occurs", "_select_indices"]
