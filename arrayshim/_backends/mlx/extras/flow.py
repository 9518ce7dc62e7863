"""`arrayshim.transforms` on MLX, which has no control flow of its own."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ...._core.types import Native
from ...._formulas.flow import UNBOUNDED_LOOP, Arrays, Flow, Loss, Step
from ..support.tracing import is_inside_ours, is_same_array


def _inside(function: Callable[[Arrays], Any]) -> Callable[[Arrays], Any]:
    def run(arrays: Arrays) -> Any:
        token = is_inside_ours.set(True)
        try:
            return function([x.astype(x.dtype) for x in arrays])  # for writes to change
        finally:
            is_inside_ours.reset(token)

    return run


class MlxFlow(Flow):
    gaps = (UNBOUNDED_LOOP,)

    def compiles_now(self, arrays: Arrays) -> bool:
        return not is_inside_ours.get()  # it would take a captured tracer for a constant

    def compiled(self, function: Step) -> Step:
        return mx.compile(_inside(function))

    def lent(self, x: Native) -> tuple[Native, Callable[[], bool]]:
        own = x.astype(x.dtype)  # another handle, which a write points at another array
        return own, lambda: not is_same_array(own, x)

    def value_and_gradients(self, loss: Loss, arrays: Arrays) -> tuple[Native, Arrays, Arrays]:
        (value, others), found = mx.value_and_grad(_inside(loss))(arrays)
        return value, others, found

    def mapped(self, function: Step, arrays: Arrays) -> Arrays:
        # Of an array that is returned twice, MLX moves the mapped axis only once.
        return mx.vmap(_inside(lambda row: [*map(mx.contiguous, function(row))]))(arrays)

    def decided(self, condition: Native) -> bool | None:
        return bool(condition) if self.backend.can_read(condition) else None
