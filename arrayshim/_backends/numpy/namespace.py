"""The namespace, assembled from the declarations of the modules beside this one."""

import numpy as np

from . import (
    creation,
    elementwise,
    fft,
    linalg,
    manipulation,
    moments,
    norms,
    products,
    searching,
    sorting,
    statistics,
)
from .backend import declare

xp = declare.assemble({None: np, "linalg": np.linalg, "fft": np.fft})
