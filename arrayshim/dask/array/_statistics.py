"""The graphs in pickled Dask arrays of format 1 name these."""

from ..._backends.dask.tasks import (
    _block_extreme,
    _block_moments,
    _carry,
    _continue,
    _divide_parts,
    _require_elements,
)

__all__ = [
    "_block_extreme",
    "_block_moments",
    "_carry",
    "_continue",
    "_divide_parts",
    "_require_elements",
]
