"""The kernels for the functions beyond the standard."""

from . import extra, random, scatter, special
from .declared import declare
from .flow import DaskFlow

functions = declare.assemble(flow=DaskFlow)
