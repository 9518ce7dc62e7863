"""The graphs in pickled Dask arrays of format 1 name these."""

from ..._backends.dask.tasks import _eye, _filled_like, _linspace, _tril, _triu

__all__ = ["_eye", "_filled_like", "_linspace", "_tril", "_triu"]
