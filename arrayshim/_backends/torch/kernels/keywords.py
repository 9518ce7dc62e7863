"""PyTorch's own keywords, such as `out=` and `dim=`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from ...._functions import DEFINITIONS
from ..backend import declare

Function = Callable[..., Any]


def _written(out: Any, result: Any) -> Any:
    if isinstance(result, tuple):
        return type(result)(*[_written(*pair) for pair in zip(out, result, strict=True)])
    if not torch.can_cast(result.dtype, out.dtype):
        raise TypeError(f"A {result.dtype} result cannot be written to a {out.dtype} `out`.")
    return (out if out.shape == result.shape else out.resize_(result.shape)).copy_(result)


def take_keywords(names: str, by_position: str = "", own: Function | None = None) -> None:
    """The definition serves `out=`, `dim=` and `keepdim=`, and `own` a call with any other."""
    for name in names.split():
        pairs = ("dim", "axis"), ("dim", "axes"), ("keepdim", "keepdims")
        aliases = {alias: ours for alias, ours in pairs if ours in DEFINITIONS[name].keywords}
        declare.own_arguments(name, by_position, own=lambda _: own, aliases=aliases, write=_written)
