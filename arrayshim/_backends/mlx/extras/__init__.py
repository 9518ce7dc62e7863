"""The kernels for the functions beyond the standard."""

from . import extra, special
from .declared import declare
from .flow import MlxFlow

functions = declare.assemble(flow=MlxFlow)
