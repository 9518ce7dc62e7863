"""The namespace, assembled from the declarations beside it."""

import cupy as cp

from . import kernels
from .backend import declare

xp = declare.assemble({None: cp, "linalg": cp.linalg, "fft": cp.fft})
