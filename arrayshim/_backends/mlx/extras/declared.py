from ...._assembly.extras import ExtrasDeclarations
from ..namespace import xp

declare = ExtrasDeclarations(xp)
