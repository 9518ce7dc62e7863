"""The kernels for the functions beyond the standard."""

from . import extra, random, scatter, special
from .declared import declare

functions = declare.assemble()
