"""The namespace, assembled from the declarations of the modules beside this one."""

import torch as own

from ..._assembly.transition import declare_rest
from . import binary, creation, fft, linalg, manipulation, products, sorting, statistics, unary
from .backend import declare

declare_rest(declare, [binary, creation, manipulation, products, sorting, statistics, unary], own)
declare_rest(declare, [linalg], own.linalg, "linalg")
declare_rest(declare, [fft], own.fft, "fft")

xp = declare.assemble({None: own, "linalg": own.linalg, "fft": own.fft})
