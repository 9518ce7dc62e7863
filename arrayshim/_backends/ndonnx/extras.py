"""The functions beyond the standard. ONNX has a scatter, and the rest are the portable defaults."""

from __future__ import annotations

from ..._assembly.extras import ExtrasDeclarations
from ..._core.types import Native
from ..._formulas.scatter import Scatters
from .backend import backend, dtypes
from .namespace import xp
from .support.graph import cast, from_sort_key, node, op, sort_key, wide_integer

declare, _scatters = ExtrasDeclarations(xp), Scatters(backend)


def _reduced(x: Native, positions: Native, values: Native, operation: str) -> Native:
    index, reduction = xp.expand_dims(positions, axis=-1), operation[:3]
    if operation in ("min", "max"):
        keys = node(op.scatter_nd, sort_key(x), index, sort_key(values), reduction=reduction)
        return from_sort_key(keys, x.dtype)
    wide_x, values = [cast(one, wide_integer(x.dtype)) for one in (x, values)]
    return cast(node(op.scatter_nd, wide_x, index, values, reduction=reduction), x.dtype)


@declare.kernel
def _scatter(x: Native, positions: Native, values: Native, operation: str) -> Native:
    """ONNX leaves open which of two values for one place stays, and what becomes of NaN."""
    if operation == "set":
        return _scatters.last_values(_reduced, x, positions, values)
    if operation in ("min", "max") and x.dtype in dtypes.inexact:
        return _scatters.keeping_nan(_reduced, x, positions, values, operation)
    return _reduced(x, positions, values, operation)


functions = declare.assemble()
