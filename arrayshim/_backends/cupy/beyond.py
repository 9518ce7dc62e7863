"""The functions beyond the standard: the portable defaults, each run on its arrays' GPU."""

from ..._assembly.beyond import BeyondDeclarations
from .devices import on_its_device
from .namespace import xp

functions = BeyondDeclarations(xp).assemble(
    lambda function: on_its_device(function, lambda *args, **kwargs: None)
)
