"""PyTorch's transforms. Abstract evaluation runs on the meta device."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

import torch
from torch.autograd.forward_ad import unpack_dual

from ..._core.control_flow import Arrays, Body, Step
from ..._core.dispatch import is_wrapped
from ..._core.errors import UncompilableError
from ..._core.structures import map_structure
from ..._core.transforms import (
    Flatten,
    Function,
    Rule,
    ScopedRead,
    Split,
    Transforms,
    Unflatten,
    needs_bound,
    stale_scope,
)
from ..._core.types import Native
from . import private
from .private import are_transforms_active, is_compiling, is_forward
from .support import graphs
from .support.control import TorchControlFlow
from .support.meta import AllOnMeta, needs_values
from .support.recording import is_recording

# What `__torch_function__` is given for each in-place operator, and that operator's name.
_IN_PLACE_OPERATORS = {
    **{"add_": "add", "sub_": "sub", "mul_": "mul", "div_": "truediv", "pow_": "pow"},
    **{"floor_divide_": "floordiv", "remainder_": "mod"},
    **{f"__i{stem}__": stem for stem in ("and", "or", "xor", "lshift", "rshift")},
}


def _on_function(cls: type, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
    """Makes `tensor += wrapped` write. Other operators then fall back on the reflected method."""
    name = getattr(func, "__name__", "")
    if kwargs or not isinstance(args[0], torch.Tensor):
        return NotImplemented
    if name in _IN_PLACE_OPERATORS and len(args) == 2:
        return args[1]._applied_to(args[0], _IN_PLACE_OPERATORS[name])
    if name in ("__getitem__", "__setitem__"):
        return func(*map_structure(lambda x: x._native if is_wrapped(x) else x, args))
    return NotImplemented


def _built(function: Step, arrays: Arrays) -> Step:
    def unrecorded(given: Arrays) -> Arrays:
        results = function(given)
        if torch.is_grad_enabled() and any(x.requires_grad for x in results):
            raise UncompilableError  # the graph would lose the derivatives that we define
        return results

    # Each its own object, or a tensor that is given twice would be traced as one argument.
    examples = [x.detach().requires_grad_(x.requires_grad) for x in arrays]
    graph = graphs.for_running(graphs.traced(unrecorded, examples))
    if not private.can_compile():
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


class _WithRule(torch.autograd.Function):
    """Of a rule, how many results there are, those, and the arrays."""

    generate_vmap_rule = True

    @staticmethod
    def forward(rule: Callable[[], Rule], count: int, *given: Native) -> tuple[Native, ...]:
        return tuple([y.clone() for y in given[:count]])

    @staticmethod
    def setup_context(context: Any, given: Any, results: Any) -> None:
        context.rule, context.count = given[0](), given[1]
        context.save_for_backward(*given[2:])
        context.save_for_forward(*given[2:])

    @staticmethod
    def backward(context: Any, *cotangents: Native) -> tuple[Native | None, ...]:
        given, count = list(context.saved_tensors), context.count
        return (
            None,
            None,
            *cotangents,
            *context.rule.pull(given[count:], given[:count], [*cotangents]),
        )

    @staticmethod
    def jvp(context: Any, _: None, __: None, *tangents: Native) -> tuple[Native, ...]:
        given, count = [unpack_dual(x).primal for x in context.saved_tensors], context.count
        with private.forward_mode(True):  # or an outer `jvp` would take all this for a constant
            changes = context.rule.push(given[count:], given[:count], [*tangents[count:]])
            return tuple([a + b for a, b in zip(tangents, changes, strict=False)])


class TorchTransforms(TorchControlFlow, Transforms):
    can_compile = can_differentiate = can_infer = replaces_on_write = True
    gaps = (needs_bound("under `torch.compile` of your own, a loop has to be unrolled"),)

    def register_container(self, cls: type, flatten: Flatten, unflatten: Unflatten) -> None:
        def flatten_to_list(container: Any) -> tuple[list[Any], Any]:
            children, context = flatten(container)
            return list(children), context

        private.register_container(
            cls, flatten_to_list, lambda children, context: unflatten(context, tuple(children))
        )
        cls.__torch_function__ = classmethod(_on_function)  # type: ignore[attr-defined]

    def compiles_now(self, arrays: Arrays) -> bool:
        return not (is_compiling() or are_transforms_active() or is_forward())

    def signature(self, arrays: Arrays) -> Hashable:
        each = [
            (x.shape, x.dtype, x.device, x.stride(), x.requires_grad, x.is_conj()) for x in arrays
        ]
        return torch.is_grad_enabled(), torch.is_autocast_enabled(arrays[0].device.type), *each

    def compiled(self, body: Body) -> Step:
        built: list[Step] = []

        def run(arrays: Arrays) -> Arrays:
            if not built:
                built.append(_built(body.run, arrays))
            return built[0](arrays)

        return run

    def lent(self, x: Native) -> tuple[Native, Callable[[], bool]]:
        # Inductor reorders reads and writes of an argument, but drops a copy that is only read.
        # https://github.com/pytorch/pytorch/issues/198270
        with torch.inference_mode(False):  # in which a tensor counts no writes
            copy = x.clone()
        return copy, lambda: private.version(copy) > 0

    def memory_of(self, x: Native) -> Hashable:
        return x.untyped_storage().data_ptr()

    def mapped(self, function: Step, arrays: Arrays) -> Arrays:
        # A result that does not depend on the rows comes as a broadcast view.
        return [y.contiguous() for y in torch.vmap(function)([x.view_as(x) for x in arrays])]

    def without_rows(self, function: Step, arrays: Arrays) -> Arrays:
        results = graphs.closed(function, [graphs.Spec.of(x, 1) for x in arrays], is_to_run=False)[
            2
        ]
        return [spec.empty(0) for spec in results]

    def pullback(self, function: Split, arrays: Arrays) -> tuple[Arrays, Arrays, Step]:
        results, pull, others = torch.func.vjp(
            function, [x.view_as(x) for x in arrays], has_aux=True
        )
        # A gradient may be a broadcast view, or the same tensor as another.
        return results, others, lambda given: [x.resolve_conj().clone() for x in pull(given)[0]]

    def with_rule(self, results: Arrays, arrays: Arrays, rule: Rule) -> Arrays:
        given = [x.view_as(x) for x in (*results, *arrays)]
        return list(_WithRule.apply(lambda: rule, len(results), *given))

    def trace_level(self) -> object:
        return private.transform_level()

    def is_recording(self, x: Any) -> bool:
        return is_recording(x)

    def require_fresh_scope(self, read: ScopedRead) -> None:
        # https://github.com/pytorch/pytorch/issues/84864
        if read.names_before - {read.name}:
            raise stale_scope("a checkpointed function or a backward hook")

    def trace_abstractly(self, function: Function, arguments: list[tuple[Any, Any]]) -> None:
        with torch.device("meta"), AllOnMeta():
            function(*[torch.empty(shape, dtype=dtype) for shape, dtype in arguments])

    def needs_values(self, error: Exception) -> bool:
        return needs_values(error)
