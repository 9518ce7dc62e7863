"""The namespace, assembled from the declarations of the modules beside this one."""

import cupy as cp

from . import creation, elementwise, fft, linalg, manipulation, statistics
from .backend import declare

xp = declare.assemble({None: cp, "linalg": cp.linalg, "fft": cp.fft})
