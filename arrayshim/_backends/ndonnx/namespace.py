"""The namespace, assembled from the declarations beside it."""

from . import kernels
from .backend import declare

xp = declare.assemble()
