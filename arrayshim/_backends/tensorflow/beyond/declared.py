from ...._assembly.beyond import BeyondDeclarations
from ..namespace import xp

declare = BeyondDeclarations(xp)
