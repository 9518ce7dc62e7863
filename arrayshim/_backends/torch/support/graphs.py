"""Functions as graphs. They are traced by running them, since Dynamo cannot read every function."""

from __future__ import annotations

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.overrides import TorchFunctionMode

from ...._core.control_flow import Arrays, Step
from ...._core.errors import CapturedWriteError, UncompilableError
from ...._core.structures import map_structure
from ...._core.types import Native
from .. import private
from .rows import from_open_rows, in_any_row

_tracing = threading.RLock()  # `make_fx` keeps its state in globals
# What the graph that is being traced has to keep alive. It is set while `_tracing` is held.
kept: contextvars.ContextVar[list[Any]] = contextvars.ContextVar("kept")


class Spec(NamedTuple):
    shape: tuple[int, ...]
    dtype: torch.dtype
    device: torch.device

    @staticmethod
    def of(x: Native, first_axis: int = 0) -> Spec:
        return Spec(tuple(x.shape[first_axis:]), x.dtype, x.device)

    def empty(self, *leading: int) -> Native:
        return torch.empty((*leading, *self.shape), dtype=self.dtype, device=self.device)


class Replacing(TorchFunctionMode):
    """Gives each of PyTorch's functions `replace(x)` in the place of a tensor `x`."""

    def __init__(self, replace: Callable[[Native], Native], note: Any = None) -> None:
        """`note` gets each result."""
        super().__init__()
        self.replace, self.note = replace, note

    def _leaf(self, x: Any) -> Any:
        return self.replace(x) if isinstance(x, torch.Tensor) else x

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        args, kwargs = map_structure(self._leaf, (args, kwargs or {}), lazily=True)
        result = func(*args, **kwargs)
        if self.note:
            self.note(result)
        return result


def wrote_outside() -> CapturedWriteError:
    return CapturedWriteError(
        "A branch or a step that is traced or mapped wrote into a tensor that it has captured. "
        "Pass that tensor as an operand or in the state, and return it."
    )


def apart(function: Callable[[], Any]) -> Any:
    """Run it outside every trace and transform. PyTorch keeps those for each thread."""
    device = torch.get_default_device()
    if torch.is_autocast_enabled(device.type) or torch.is_autocast_enabled("cuda"):
        raise UncompilableError

    def run() -> Any:
        if device.type != "cpu":
            torch.set_default_device(device)
        return function()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(contextvars.copy_context().run, run).result()


def traced(function: Step, examples: Arrays) -> Any:
    def trace() -> Any:
        token = kept.set(held := [])  # type: ignore[var-annotated]
        try:
            graph = make_fx(
                lambda *xs: function(list(xs)), tracing_mode="fake", _allow_non_fake_inputs=True
            )(*examples)
        finally:
            kept.reset(token)
        graph.kept = held
        return graph

    if kept.get(None) is not None:
        return trace()
    with _tracing:
        return trace()


def graph_of(function: Step, specs: list[Spec]) -> Any:
    """From contiguous tensors to contiguous tensors."""

    def contiguous(arrays: Arrays) -> Arrays:
        return [y.contiguous() for y in function(arrays)]

    return apart(lambda: traced(contiguous, [spec.empty() for spec in specs]))


def closed(
    function: Step, specs: list[Spec], *, is_to_run: bool = True
) -> tuple[Step, Arrays, list[Spec]]:
    """A function of what this one captures and then of its arguments, that, and its results."""
    found: dict[int, tuple[Native, Native]] = {}
    results: list[Spec] = []

    def run(arrays: Arrays, replace: Callable[[Native], Native]) -> Arrays:
        with Replacing(replace):
            return [y.view_as(y) for y in function([x.clone() for x in arrays])]

    def explore(arrays: Arrays) -> Arrays:
        def stand_in(x: Native) -> Native:
            inner = x
            while private.is_transformed(inner):
                inner = private.unwrapped(inner)
            if getattr(inner, "fake_mode", None) is arrays[0].fake_mode:  # it was made in here
                return x
            if id(x) not in found:
                found[id(x)] = x, Spec.of(x).empty()
            return found[id(x)][1]

        results[:] = map(Spec.of, run(arrays, stand_in))
        if is_to_run and any(private.version(x) for _, x in found.values()):
            raise wrote_outside()
        return []

    def of_both(arrays: Arrays) -> Arrays:
        given = dict(zip(found, arrays, strict=False))
        return run(arrays[len(found) :], lambda x: given.get(id(x), x))

    graph_of(explore, specs)
    return of_both, [x.view_as(x) for x, _ in found.values()], results  # for a mode outside to see


def for_running(graph: Any) -> Any:
    """No `vmap` can come any more, so the operators on its rows have nothing left to do."""
    for node in list(graph.graph.nodes):
        if node.target in (in_any_row, from_open_rows):
            node.target, node.args = torch.ops.aten.clone.default, node.args[-1:]
    graph.graph.eliminate_dead_code()
    graph.recompile()
    return graph


def compiled_step(graph: Any, examples: Arrays) -> Callable[..., Arrays]:
    """Straight to Inductor, since Dynamo's guards would take longer than a small step."""
    if not hasattr(graph, "compiled"):

        def build() -> Any:
            with _tracing, torch.no_grad():
                runnable, given = for_running(graph), [Spec.of(x).empty() for x in examples]
                return (
                    private.inductor()(runnable, given)
                    if private.can_compile()
                    else runnable.forward
                )

        graph.compiled = apart(build)
    return graph.compiled
