"""The namespace, assembled from the declarations of the modules beside this one."""

import dask.array as own

from . import (
    creation,
    decompositions,
    elementwise,
    fft,
    indexing,
    linalg,
    manipulation,
    products,
    sorting,
    statistics,
)
from .backend import declare

xp = declare.assemble({None: own, "linalg": own.linalg, "fft": own.fft})
