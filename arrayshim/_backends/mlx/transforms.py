"""MLX's transforms."""

from __future__ import annotations

import mlx.core as mx

from ..._core.transforms import Function, Transforms


class MlxTransforms(Transforms):
    can_compile = True

    def compile(self, function: Function) -> Function:
        return mx.compile(function)
