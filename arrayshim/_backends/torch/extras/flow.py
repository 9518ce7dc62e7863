"""`arrayshim.transforms` on PyTorch. Its own `cond` and `while_loop` can give wrong gradients.

A function is traced by running it, with `make_fx`, and the graph is then compiled. Dynamo by itself
cannot read every function that the other compilers take.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable

import torch
from torch.fx.experimental.proxy_tensor import make_fx

from ...._core.errors import UncompilableError
from ...._core.types import Native
from ...._formulas.flow import UNBOUNDED_LOOP, Arrays, Flow, Loss, Step
from ..private import are_transforms_active, can_compile, is_compiling, is_forward

_tracing = threading.RLock()  # `make_fx` keeps its state in globals


def _built(function: Step, arrays: Arrays) -> Step:
    is_recorded = False

    def flat(*natives: Native) -> Arrays:
        nonlocal is_recorded
        results = function(list(natives))
        is_recorded = torch.is_grad_enabled() and any(x.requires_grad for x in results)
        return results

    # Each its own object, or a tensor that is given twice would be traced as one argument.
    examples = [x.detach().requires_grad_(x.requires_grad) for x in arrays]
    with _tracing:
        graph = make_fx(flat, tracing_mode="fake", _allow_non_fake_inputs=True)(*examples)
    if is_recorded:  # the graph has lost the derivatives that we define ourselves
        raise UncompilableError
    if not can_compile():
        return lambda arrays: graph.forward(*arrays)
    compiled = torch.compile(graph.forward, fullgraph=True, dynamic=False)
    return lambda arrays: _apart(compiled(*arrays), arrays)


def _apart(results: Arrays, arguments: Arrays) -> Arrays:
    """Inductor returns the argument itself for `x / 1` or a copy, and one tensor for two."""
    # https://github.com/pytorch/pytorch/issues/197893
    taken, apart = {x.untyped_storage().data_ptr() for x in arguments}, []
    for x in results:
        apart.append(x.clone() if (memory := x.untyped_storage().data_ptr()) in taken else x)
        taken.add(memory)
    return apart


class TorchFlow(Flow):
    gaps = (UNBOUNDED_LOOP,)

    def compiles_now(self, arrays: Arrays) -> bool:
        return not (is_compiling() or are_transforms_active() or is_forward())

    def signature(self, arrays: Arrays) -> Hashable:
        each = [
            (x.shape, x.dtype, x.device, x.stride(), x.requires_grad, x.is_conj()) for x in arrays
        ]
        return torch.is_grad_enabled(), torch.is_autocast_enabled(arrays[0].device.type), *each

    def compiled(self, function: Step) -> Step:
        built: list[Step] = []

        def run(arrays: Arrays) -> Arrays:
            if not built:
                built.append(_built(function, arrays))
            return built[0](arrays)

        return run

    def lent(self, x: Native) -> tuple[Native, Callable[[], bool]]:
        # Inductor reorders reads and writes of an argument, but drops a copy that is only read.
        # https://github.com/pytorch/pytorch/issues/198270
        with torch.inference_mode(False):  # in which a tensor counts no writes
            copy = x.clone()
        version = copy._version
        return copy, lambda: copy._version != version

    def version(self, x: Native) -> int:
        return 0 if x.is_inference() else x._version

    def memory_of(self, x: Native) -> Hashable:
        return x.untyped_storage().data_ptr()

    def value_and_gradients(self, loss: Loss, arrays: Arrays) -> tuple[Native, Arrays, Arrays]:
        found, (value, others) = torch.func.grad_and_value(loss, has_aux=True)(arrays)
        # A gradient may be a broadcast view, or the same tensor as another.
        return value, others, [x.resolve_conj().clone() for x in found]

    def mapped(self, function: Step, arrays: Arrays) -> Arrays:
        return torch.vmap(function)(arrays)
