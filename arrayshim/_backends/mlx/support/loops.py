"""Control flow on MLX, which has none of its own.

Unrolled, a loop would take ever longer to compile. So a jitted function that meets one runs
uncompiled from then on, and only the steps of its loops are compiled.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

import mlx.core as mx

from ...._core.control_flow import Arrays, Body, ControlFlow, Gate, Step
from ...._core.errors import UncompilableError, UnmappableError
from ...._core.tracing import Tracing, innermost
from ...._core.types import Native
from .tracing import is_inside_transform, is_traced

_AT_ONCE = 16  # steps of a scan
_MOST_UNROLLED = 64  # steps of a mapped `while_loop`, all of which are computed


class _LoopError(Exception):
    """A loop was met while compiling."""


def with_own_handles(function: Any) -> Any:
    """A write points a handle at another array, which the transform must not see."""
    return lambda arrays: function([x.astype(x.dtype) for x in arrays])


@contextlib.contextmanager
def _standing_for(handles: Arrays, arrays: Arrays) -> Iterator[None]:
    """MLX has no other way to give a function new values for what it has captured."""
    before = [x.astype(x.dtype) for x in handles]
    try:
        for handle, array in zip(handles, arrays, strict=True):
            handle[...] = array
        yield
    finally:
        for handle, array in zip(handles, before, strict=True):
            handle[...] = array


class MlxControlFlow(ControlFlow):
    def _noted(self, function: Step, **notes: Any) -> Step:
        return lambda arrays: Tracing("loops", self.backend, **notes).during(function, arrays)[0]

    def compiled(self, body: Body) -> Step:
        ways = [
            mx.compile(self._noted(with_own_handles(body.run), is_compiling=True)),
            self._noted(with_own_handles(body.run), is_compiling=False, shared=body.captured),
        ]

        def run(arrays: Arrays) -> Arrays:
            try:
                return ways[0](arrays)
            except _LoopError:
                ways[0] = ways[1]
            return ways[1](arrays)

        return run

    def _compiles_steps(self) -> bool:
        if (jit := innermost("loops")) is not None and jit.notes["is_compiling"]:
            raise _LoopError
        return jit is not None and not is_inside_transform()

    def _compiled_step(self, body: Body, step: Step, example: Arrays) -> Step | None:
        """None if it holds a loop itself."""
        mx.eval(captured := body.captured())
        # MLX writes a captured scalar into its kernel's source, and builds that anew for each
        # value. So those that only this call has are made arguments.
        shared = set(map(id, innermost("loops").notes["shared"]()))  # type: ignore[union-attr]
        scalars = [x for x in captured if x.size == 1 and id(x) not in shared]

        def closed(arrays: Arrays) -> Arrays:
            with _standing_for(scalars, arrays[: len(scalars)]):
                return self.own(step(self.own(arrays[len(scalars) :])))

        compiled, held = mx.compile(self._noted(closed, is_compiling=True)), self.own(scalars)
        try:  # on new arrays, since MLX refuses an argument that is also captured
            compiled([*map(mx.contiguous, [*held, *example])])
        except (_LoopError, UncompilableError):
            return None
        return lambda arrays: compiled([*held, *arrays])

    def loop(self, body: Body, state: Arrays, limit: int | None) -> Arrays:
        if self._compiles_steps() and limit != 0 and self.decided(state[0]):
            body = body._replace(run=self._compiled_step(body, body.trace, state) or body.run)
        return super().loop(body, state, limit)

    def traced_loop(self, body: Body, state: Arrays, limit: int | None) -> Arrays:
        if innermost("vmap") and (limit is None or limit > _MOST_UNROLLED):
            raise UnmappableError("MLX cannot read a mapped loop's test. Give `max_steps`.")
        return super().traced_loop(body, state, limit)

    def scan(self, body: Body, state: Arrays, xs: Arrays, length: Any) -> Arrays:
        held, steps = len(state), itertools.count(1)

        def several(arrays: Arrays) -> Arrays:
            return self.scan_in_python(body.trace, arrays[:held], arrays[held:], _AT_ONCE)

        def evaluated(arrays: Arrays) -> Arrays:
            if next(steps) % _AT_ONCE == 0 and not is_inside_transform():
                mx.eval(arrays[:held])  # or the graph would hold every step
            return body.run(arrays)

        compiles = self._compiles_steps() and length >= 2 * _AT_ONCE
        example = [*state, *[x[:_AT_ONCE] for x in xs]] if compiles else []
        if not (compiled := compiles and self._compiled_step(body, several, example)):
            return self.scan_in_python(evaluated, state, xs, length)
        parts = []
        for start in range(0, length, _AT_ONCE):
            rows, count = [x[start : start + _AT_ONCE] for x in xs], length - start
            if count >= _AT_ONCE:
                mx.eval(found := compiled([*state, *rows]))
            else:
                found = self.scan_in_python(body.run, state, rows, count)
            state = found[:held]
            parts += [found[held:]] if found[held:] else []
        return [*state, *[mx.concatenate([*column]) for column in zip(*parts, strict=True)]]

    def gating(self, body: Body, gate: Gate) -> contextlib.AbstractContextManager[Any]:
        traced = [x for x in body.captured() if is_traced(x)]  # which no other thread has
        return _standing_for(traced, [gate(x) for x in self.own(traced)])

    def may_differentiate(self, x: Native) -> bool:
        return is_inside_transform()  # an inner gradient clears the mark of what it has read
