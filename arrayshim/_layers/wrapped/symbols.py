"""Numbers that a wrapped array may be compared with under torch.compile.

That makes a symbol of a size or an argument that has changed between calls. It compares a symbol
with any object but a tensor without asking that object, so that `x == x.shape[0]` would be False.
"""

from __future__ import annotations

from typing import Any

from ..._core.libraries import mark


def as_compared(x: Any) -> Any:
    """`x`. Under torch.compile a symbol becomes its value, and so each value is compiled anew."""
    return x


def _as_constant(x: Any) -> Any:
    from torch.fx.experimental.symbolic_shapes import guard_scalar

    return guard_scalar(x) if type(x) in (int, float) else x


mark(as_compared, _as_constant)
