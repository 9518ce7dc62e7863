"""The namespace, assembled from the declarations beside it."""

import numpy as np

from . import fast_paths, kernels
from .backend import declare

xp = declare.assemble({None: np, "linalg": np.linalg, "fft": np.fft})
