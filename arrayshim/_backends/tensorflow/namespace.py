"""The namespace, assembled from the declarations of the modules beside this one."""

from ..._assembly.transition import declare_rest
from . import binary, creation, fft, linalg, manipulation, products, sorting, statistics, unary
from .backend import declare

declare_rest(declare, [binary, creation, manipulation, products, sorting, statistics, unary], None)
declare_rest(declare, [linalg], None, "linalg")
declare_rest(declare, [fft], None, "fft")

xp = declare.assemble()
