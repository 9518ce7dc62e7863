"""Running a function without values, on the meta device."""

from __future__ import annotations

import re
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from ...._core.structures import leaves_of, map_structure

_IN_PLACE = re.compile(r"__i\w+__|\w*[^_]_")


def needs_values(error: Exception) -> bool:
    return isinstance(error, (RuntimeError, TypeError)) and bool(
        re.search(r"\bmeta\b|data-(in)?dependent", str(error), re.IGNORECASE)
    )


def _on_meta(x: Any) -> Any:
    if isinstance(x, torch.Tensor):
        return x if x.is_meta else x.detach().to("meta")
    return torch.device("meta") if isinstance(x, torch.device) else x


class AllOnMeta(TorchFunctionMode):
    """Also moves the tensors that the function holds itself, such as weights."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        given = leaves_of((args, kwargs or {}))
        args, kwargs = map_structure(_on_meta, (args, kwargs or {}))
        pairs = list(zip(given, leaves_of((args, kwargs)), strict=True))
        if kwargs.get("device") is not None:
            kwargs["device"] = "meta"
        try:
            result = func(*args, **kwargs)
        except RuntimeError as error:
            shapes = [str(tuple(x.shape)) for x in args if isinstance(x, torch.Tensor)]
            if len(shapes) < 2 or needs_values(error) or isinstance(error, NotImplementedError):
                raise
            # PyTorch names only the sizes that clash.
            raise RuntimeError(f"{error} (operands of shapes {' and '.join(shapes)})") from error
        # `model.count += 1` stores what the operator returns, which must not be the stand-in.
        is_in_place = "out" in kwargs or _IN_PLACE.fullmatch(getattr(func, "__name__", ""))
        return next((x for x, moved in pairs if is_in_place and moved is result), result)
