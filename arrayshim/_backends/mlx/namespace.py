"""The namespace, assembled from the declarations of the modules beside this one."""

from ..._assembly.transition import declare_rest
from . import creation, elementwise, fft, linalg, manipulation, products, sorting, statistics
from .backend import declare

declare_rest(declare, [creation, elementwise, manipulation, products, sorting, statistics], None)
declare_rest(declare, [linalg], None, "linalg")
declare_rest(declare, [fft], None, "fft")

xp = declare.assemble()
