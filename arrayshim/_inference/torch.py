"""Abstract evaluation on PyTorch's meta device."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .._wrapped.api import map_structure

SYMBOLIC = False


def _on_meta(x: Any) -> Any:
    if isinstance(x, torch.Tensor):
        return x if x.is_meta else x.detach().to("meta")
    return torch.device("meta") if isinstance(x, torch.device) else x


class _AllOnMeta(TorchFunctionMode):
    """Also moves the tensors that the function holds itself, such as weights."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        args, kwargs = map_structure(_on_meta, (args, kwargs or {}))
        if kwargs.get("device") is not None:
            kwargs["device"] = "meta"
        try:
            return func(*args, **kwargs)
        except RuntimeError as error:
            shapes = [str(tuple(x.shape)) for x in args if isinstance(x, torch.Tensor)]
            if len(shapes) < 2 or needs_values(error) or isinstance(error, NotImplementedError):
                raise
            # PyTorch names only the sizes that clash.
            raise RuntimeError(f"{error} (operands of shapes {' and '.join(shapes)})") from error


def trace(function: Callable[..., None], arguments: list[tuple[Any, Any]]) -> None:
    with torch.device("meta"), _AllOnMeta():
        function(*[torch.empty(shape, dtype=dtype) for shape, dtype in arguments])


def needs_values(error: Exception) -> bool:
    return isinstance(error, (RuntimeError, TypeError)) and bool(
        re.search(r"\bmeta\b|data-(in)?dependent", str(error), re.IGNORECASE)
    )
