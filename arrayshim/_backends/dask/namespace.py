"""The namespace, assembled from the declarations beside it."""

import dask.array as own

from . import kernels
from .backend import declare

xp = declare.assemble({None: own, "linalg": own.linalg, "fft": own.fft})
