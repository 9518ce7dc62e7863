"""The namespace, assembled from the declarations of the modules beside this one."""

import array_api_compat.cupy as compat
import cupy as own

from ..._assembly.transition import declare_rest
from . import creation, elementwise, fft, linalg, manipulation, statistics
from .backend import declare

declare_rest(declare, [creation, elementwise, manipulation, statistics], compat)
declare_rest(declare, [linalg], compat.linalg, "linalg")
declare_rest(declare, [fft], compat.fft, "fft")

xp = declare.assemble({None: own, "linalg": own.linalg, "fft": own.fft})
