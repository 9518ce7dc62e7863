"""A costly formula for only the elements that need it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._core.types import Native


def recomputed(
    on: Any, x: Native, where: Native, function: Callable[..., Native], *operands: Native
) -> Native:
    """`x`, with an elementwise function in the places of a mask whose values can be read.

    The mask has the shape of `x`, and the operands broadcast to that.
    """
    xp, shape = on.xp, on.backend.sizes(x)
    (places,) = xp.nonzero(xp.reshape(where, (-1,)))
    if not on.backend.shape(places)[0]:
        return x
    chosen = [xp.take(xp.reshape(xp.broadcast_to(one, shape), (-1,)), places) for one in operands]
    flat = on.extras.scatter(xp.reshape(x, (-1,)), places, function(*chosen), "set", True)
    return xp.reshape(flat, shape)
