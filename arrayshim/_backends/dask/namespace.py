"""The namespace, assembled from the declarations of the modules beside this one."""

import dask.array as own

from ..._assembly.transition import declare_rest
from . import (
    creation,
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

declare_rest(
    declare, [creation, elementwise, manipulation, products, sorting, statistics, indexing], own
)
declare_rest(declare, [linalg], own.linalg, "linalg")
declare_rest(declare, [fft], own.fft, "fft")

xp = declare.assemble({None: own, "linalg": own.linalg, "fft": own.fft})
