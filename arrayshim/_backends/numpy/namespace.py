"""The namespace, assembled from the declarations of the modules beside this one."""

import numpy as own

from ..._assembly.transition import declare_rest
from . import creation, elementwise, fft, linalg, manipulation, searching, sorting, statistics
from .backend import declare

declare_rest(declare, [creation, elementwise, manipulation, searching, sorting, statistics], own)
declare_rest(declare, [linalg], own.linalg, "linalg")
declare_rest(declare, [fft], own.fft, "fft")
declare.native(own, "result_type")  # it agrees with the lattice, and is written in C
xp = declare.assemble({None: own, "linalg": own.linalg, "fft": own.fft})
