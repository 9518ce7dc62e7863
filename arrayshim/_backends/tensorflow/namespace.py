"""The namespace, assembled from the declarations of the modules beside this one."""

from . import binary, creation, fft, linalg, manipulation, powers, sorting, statistics, unary
from .backend import declare

xp = declare.assemble()
