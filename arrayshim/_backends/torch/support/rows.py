"""Two operators that see every row of a `vmap`. Outside one, each is the identity."""

from __future__ import annotations

from typing import Any

import torch

from ...._core.libraries import PACKAGE
from ...._core.types import Native

NAMESPACE = PACKAGE.replace(".", "_")  # of our operators
LIBRARY = torch.library.Library(NAMESPACE, "DEF")


def new_operator(schema: str, real: Any, mapped: Any, fake: Any = None) -> Any:
    """Without `fake`, `real` serves fake tensors too."""
    name = LIBRARY.define(schema)
    LIBRARY.impl(name, real, "CompositeExplicitAutograd")
    if fake:
        torch.library.register_fake(f"{NAMESPACE}::{name}", fake, lib=LIBRARY)
    torch.library.register_vmap(f"{NAMESPACE}::{name}", mapped, lib=LIBRARY)
    return getattr(getattr(torch.ops, NAMESPACE), name).default


def _last(*tensors: Native) -> Native:
    return tensors[-1].clone()


def _in_any_row(info: Any, axes: Any, condition: Native) -> tuple[Native, None]:
    return in_any_row(condition.any(axes[0])), None


def _from_open_rows(info: Any, axes: Any, is_open: Native, x: Native) -> tuple[Native, Any]:
    if axes[0] is None or axes[1] is None:
        return from_open_rows(is_open.any(), x), axes[1]
    x, is_open = x.movedim(axes[1], 0), is_open.movedim(axes[0], 0)
    places = torch.arange(len(x), device=x.device)
    if len(x):
        places = torch.where(is_open.to(x.device), places, is_open.int().argmax().to(x.device))
    return from_open_rows(is_open.any(), x.index_select(0, places)), 0


in_any_row = new_operator("in_any_row(Tensor condition) -> Tensor", _last, _in_any_row)
from_open_rows = new_operator(
    "from_open_rows(Tensor is_open, Tensor x) -> Tensor", _last, _from_open_rows
)
