"""The namespace, assembled from the declarations of the modules beside this one."""

from . import creation, elementwise, linalg, manipulation, sorting, statistics
from .backend import declare

xp = declare.assemble()
