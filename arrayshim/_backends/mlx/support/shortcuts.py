"""What a wrapped array can leave to MLX's own indexing, which checks no bounds."""

from __future__ import annotations

from typing import Any

from ...._core.shortcuts import Shortcuts
from ...._core.types import Native
from .tracing import is_shapeless


class MlxShortcuts(Shortcuts):
    def read(self, x: Native, key: Any) -> Native:
        """One element, which is a copy. Any other result of a basic key has to be linked."""
        if len(key) != len(shape := x.shape):
            return NotImplemented
        for index, size in zip(key, shape, strict=True):
            if type(index) is not int or not -size <= index < size:
                return NotImplemented
        return x[key] if key and not is_shapeless() else NotImplemented
