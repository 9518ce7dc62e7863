"""Branches and loops on PyTorch."""

from __future__ import annotations

from typing import Any

import torch
from torch.compiler import is_dynamo_compiling

from ...._core.control_flow import Arrays, Body, ControlFlow, Gate, Step
from ...._core.structures import leaves_of
from ...._core.tracing import Tracing, innermost
from ...._core.types import Native
from .. import private
from . import rows
from .graphs import Replacing, Spec, closed, kept, wrote_outside
from .recording import may_be_transformed


def _is_in_our_trace() -> bool:
    return not is_dynamo_compiling() and kept.get(None) is not None


def _run_loop(*args: Any, **options: Any) -> Arrays:
    from .loops import run_loop  # which takes milliseconds to register its operator

    return run_loop(*args, **options)


def _may_be_mapped() -> bool:
    """A step is traced apart from the transforms round it, and is mapped afterwards."""
    return not is_dynamo_compiling() and (private.is_mapping() or innermost("vmap") is not None)


class _Gating:
    """What a function is given for each tensor: the same if it has made it, and else gated."""

    def __init__(self, gate: Gate) -> None:
        self.gate = gate
        self.known: dict[int, tuple[Native, Native]] = {}

    def note(self, result: Any) -> None:
        for y in leaves_of(result):
            if isinstance(y, torch.Tensor) and id(y) not in self.known:
                self.known[id(y)] = y, y

    def replace(self, x: Native) -> Native:
        if id(x) not in self.known:
            self.known[id(x)] = x, self.gate(x).clone()
            self.note(self.known[id(x)][1])
        return self.known[id(x)][1]


class TorchControlFlow(ControlFlow):
    def may_differentiate(self, x: Native) -> bool:
        return may_be_transformed(x)

    def in_any_row(self, condition: Native) -> Native:
        return rows.in_any_row(condition) if _may_be_mapped() else condition

    def from_open_rows(self, is_open: Native, x: Native) -> Native:
        return rows.from_open_rows(is_open, x) if _may_be_mapped() else x

    def gated(self, body: Body, is_open: Native, arrays: Arrays) -> Arrays:
        gating = _Gating(lambda x: self.gate(is_open, x))
        given = [self.gate(is_open, x).clone() for x in arrays]
        gating.note(given)
        with Replacing(gating.replace, gating.note):
            results = [y.clone() for y in body.trace(given)]
        gated = [] if is_dynamo_compiling() else gating.known.values()
        if any(private.version(new) for old, new in gated if new is not old):
            raise wrote_outside()
        return results

    def _closed(self, step: Step, specs: list[Spec]) -> tuple[Step, Arrays, list[Spec]]:
        if not private.is_mapping():
            return closed(step, specs)
        tracing = Tracing("vmap", self.backend)  # it may be the caller's own
        return closed(lambda arrays: tracing.during(step, arrays)[0], specs)

    def _if_open(self, body: Body, is_open: Native, arrays: Arrays) -> Arrays:
        return self.gated(body, is_open, arrays) if _may_be_mapped() else body.trace(arrays)

    def only_if(self, is_open: Native, body: Body, arrays: Arrays) -> Arrays:
        if not _is_in_our_trace():
            return super().only_if(is_open, body, arrays)
        flag = self.in_any_row(is_open)

        def once(given: Arrays) -> Arrays:
            return [given[0], *self._if_open(body, is_open, [x.clone() for x in arrays])]

        step, constants, results = self._closed(once, [Spec.of(flag)])
        state, count = [flag, *[spec.empty().zero_() for spec in results[1:]]], len(constants)
        parts: tuple[Arrays, Arrays, Arrays] = constants, state, []
        return _run_loop(
            lambda xs: step(xs[: count + 1]), parts, results, limit=1, is_conditional=True
        )[1:]

    def traced_loop(self, body: Body, state: Arrays, limit: int | None) -> Arrays:
        if not _is_in_our_trace():
            return super().traced_loop(body, state, limit)

        def turn(given: Arrays) -> Arrays:
            _, *old = given
            new = self._if_open(body, old[0], old)
            new = self.selected(old[0], new, old) if _may_be_mapped() else new
            return [self.in_any_row(new[0]), *new]

        state = [self.in_any_row(state[0]), *state]
        step, constants, results = self._closed(turn, [*map(Spec.of, state)])
        last = _run_loop(step, (constants, state, []), results, limit=limit, is_conditional=True)
        return last[1:]

    def scan(self, body: Body, state: Arrays, xs: Arrays, length: Any) -> Arrays:
        if not _is_in_our_trace():
            return super().scan(body, state, xs, length)
        specs = [*map(Spec.of, state), *[Spec.of(x, 1) for x in xs]]
        step, constants, results = self._closed(body.trace, specs)
        return _run_loop(step, (constants, state, xs), results, limit=length, is_conditional=False)
