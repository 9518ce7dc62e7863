"""The namespace, assembled from the declarations beside it."""

from . import fast_paths, kernels
from .backend import declare

xp = declare.assemble()
