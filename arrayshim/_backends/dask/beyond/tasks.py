"""The graphs in pickled Dask arrays of format 2 name these."""

from ..extras.tasks import *  # noqa: F403
