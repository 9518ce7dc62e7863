"""The kernels for the functions beyond the standard."""

from . import extra, random, special
from .declared import declare

functions = declare.assemble()
