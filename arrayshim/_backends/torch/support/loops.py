"""A loop inside `jit`: one opaque operator, which runs a compiled step from Python.

PyTorch's own `scan` and `while_loop` can give wrong gradients. The step is traced at once, as is
its pullback if that may be needed, since the names in its closure can change afterwards.
"""

from __future__ import annotations

import dataclasses
import itertools
import weakref
from typing import Any

import torch

from ...._core.control_flow import Arrays, Step
from ...._core.errors import UncompilableError
from ...._core.types import Native
from .graphs import Spec, compiled_step, graph_of, kept
from .recording import is_recording
from .rows import new_operator

_loops: weakref.WeakValueDictionary[int, Loop] = weakref.WeakValueDictionary()
_keys = itertools.count()


@dataclasses.dataclass(frozen=True)
class Loop:
    """From constants, a state and arrays of rows, to the last state and the stacked outputs.

    If it `is_backward`, a cotangent for each result follows those, and it gives the cotangents of
    the `moving` arguments.
    """

    step: Any  # from the constants, the state and a row, to the next state and the outputs
    constants: int
    held: int  # arrays in the state
    outputs: tuple[Spec, ...]
    limit: int | None
    is_conditional: bool  # on the first array of the state
    pull: Any = None  # from the step's arguments and its results' cotangents, to those `moving`
    moving: tuple[int, ...] = ()
    room: tuple[Spec, ...] = ()  # for their cotangents
    is_backward: bool = False

    def parts(self, tensors: Any) -> tuple[Any, ...]:
        """The constants, the state, the arrays of rows, and cotangents for a state and outputs."""
        count = len(tensors) - self.is_backward * (self.held + len(self.outputs))
        cuts = 0, self.constants, self.constants + self.held, count, count + self.held, None
        return tuple([list(tensors[a:b]) for a, b in itertools.pairwise(cuts)])

    def forward(self, constants: Arrays, state: Arrays, xs: Arrays, trail: Any = None) -> Arrays:
        step, outputs = None, []
        for i in itertools.count() if self.limit is None else range(self.limit):
            if self.is_conditional and not state[0]:
                break
            if trail is not None:
                trail.append(state)
            given = [*constants, *state, *[x[i] for x in xs]]
            results = (step := step or compiled_step(self.step, given))(*given)
            state = results[: self.held]
            if self.outputs and trail is None:
                outputs.append(results[self.held :])
        return [*[x.clone() for x in state], *map(torch.stack, zip(*outputs, strict=True))]

    def backward(self, constants: Arrays, state: Arrays, xs: Arrays, *cotangents: Any) -> Arrays:
        trail: list[Arrays] = []
        self.forward(constants, state, xs, trail)
        (of_state, of_outputs), first, last = cotangents, self.constants, self.constants + self.held
        totals = {p: spec.empty().zero_() for p, spec in zip(self.moving, self.room, strict=True)}
        for i in reversed(range(len(trail))):
            rows, changes = [x[i] for x in xs], [c[i] for c in of_outputs]
            given = [*constants, *trail.pop(), *rows, *of_state, *changes]
            for place, c in zip(self.moving, compiled_step(self.pull, given)(*given), strict=True):
                if place < first:
                    totals[place] += c
                elif place < last:
                    of_state[place - first] = c
                else:
                    totals[place][i] = c
        return [
            of_state[p - first].clone() if first <= p < last else totals[p] for p in self.moving
        ]

    def __call__(self, *tensors: Native) -> Arrays:
        _loops[key := next(_keys)] = self
        kept.get().append(self)
        # The text keeps Inductor's cache from confusing two loops with one key.
        return _operator(
            key, f"{self.outputs} {self.limit} {self.room} {self.is_backward}", tensors
        )


def _real(key: int, text: str, tensors: Arrays) -> Arrays:
    loop = _loops[key]
    parts = loop.parts([x.contiguous() for x in tensors])
    return loop.backward(*parts) if loop.is_backward else loop.forward(*parts[:3])


def _fake(key: int, text: str, tensors: Arrays) -> Arrays:
    loop = _loops[key]
    if loop.is_backward:
        return [spec.empty() for spec in loop.room]
    state = [Spec.of(x).empty() for x in loop.parts(tensors)[1]]
    return [*state, *[spec.empty(loop.limit or 0) for spec in loop.outputs]]


def _mapped(info: Any, axes: Any, key: int, text: str, tensors: Arrays) -> tuple[Arrays, Any]:
    """The loop of the mapped step. Rows stay the first axis, and a condition stays one for all."""
    loop, size = _loops[key], info.batch_size
    last, flag = loop.constants + loop.held, int(loop.is_conditional)
    roles = [role for role, part in enumerate(loop.parts(tensors)) for _ in part]
    given, specs, inner_axes = [], [], []
    for place, (x, axis, role) in enumerate(zip(tensors, axes[2], roles, strict=True)):
        has_rows = int(role in (2, 4))
        if flag and role in (1, 3) and place == roles.index(role):
            x, axis = x.any() if axis is not None else x, None
        elif axis is not None:
            x = x.movedim(axis, has_rows)
        elif role not in (0, 2):
            x, axis = (
                x.unsqueeze(has_rows).expand(*x.shape[:has_rows], size, *x.shape[has_rows:]),
                0,
            )
        given.append(x)
        specs.append(Spec.of(x, has_rows))
        inner_axes.append(None if axis is None else 0)

    def over_rows(graph: Any, count: int, is_step: bool) -> Any:
        # Without writes, since a new tensor could not take mapped values.
        function = torch.vmap(torch.func.functionalize(graph), tuple(inner_axes[:count]))

        def run(arrays: Arrays) -> Arrays:
            results = list(function(*arrays))
            return [results[0].any(), *results[1:]] if is_step and flag else results

        try:
            return graph_of(run, specs[:count])
        except RuntimeError as error:
            raise UncompilableError from error

    step = over_rows(loop.step, len([role for role in roles if role < 3]), True)
    pull = over_rows(loop.pull, len(roles), False) if loop.is_backward else None
    outputs = tuple([spec._replace(shape=(size, *spec.shape)) for spec in loop.outputs])
    if not loop.is_backward:
        results = dataclasses.replace(loop, step=step, outputs=outputs)(*given)
        return results, [None] * flag + [0] * (loop.held - flag) + [1] * len(outputs)
    out_axes = [int(place >= last) for place in loop.moving]
    pairs = zip(loop.room, out_axes, strict=True)
    room = [s._replace(shape=(*s.shape[:axis], size, *s.shape[axis:])) for s, axis in pairs]
    results = dataclasses.replace(loop, step=step, pull=pull, outputs=outputs, room=tuple(room))(
        *given
    )
    return results, out_axes


_operator = new_operator(
    "loop(int key, str text, Tensor[] tensors) -> Tensor[]", _real, _mapped, _fake
)


class _Differentiable(torch.autograd.Function):
    """Once, and in reverse. For more, the jitted function runs uncompiled."""

    generate_vmap_rule = True

    @staticmethod
    def forward(loop: Loop, *tensors: Native) -> tuple[Native, ...]:
        return tuple(loop(*tensors))

    @staticmethod
    def setup_context(context: Any, given: Any, results: Any) -> None:
        context.loop, context.results = given[0], [Spec.of(y) for y in results]
        context.save_for_backward(*given[1:])

    @staticmethod
    def backward(context: Any, *cotangents: Native) -> tuple[Native | None, ...]:
        loop, saved = context.loop, context.saved_tensors
        if loop.is_backward or loop.pull is None:
            raise UncompilableError
        pairs = zip(cotangents, context.results, strict=True)
        given = [spec.empty().zero_() if c is None else c for c, spec in pairs]
        found = _Differentiable.apply(dataclasses.replace(loop, is_backward=True), *saved, *given)
        return None, *map(dict(zip(loop.moving, found, strict=True)).get, range(len(saved)))

    @staticmethod
    def jvp(context: Any, *tangents: Native) -> None:
        raise UncompilableError


def run_loop(
    step: Step, parts: tuple[Arrays, Arrays, Arrays], results: list[Spec], **options: Any
) -> Arrays:
    """`step` takes the constants, the state and a row, and gives `results`."""
    constants, state, xs = parts
    tensors, held = [*constants, *state, *xs], len(state)
    specs = [*map(Spec.of, [*constants, *state]), *[Spec.of(x, 1) for x in xs]]
    loop = Loop(graph_of(step, specs), len(constants), held, tuple(results[held:]), **options)
    if not any(map(is_recording, tensors)):
        return list(_Differentiable.apply(loop, *tensors))
    floats = [
        p for p, spec in enumerate(results) if spec.dtype.is_floating_point or spec.dtype.is_complex
    ]
    carried = [len(constants) + place for place in floats if place < held]
    moving = [place for place, x in enumerate(tensors) if place in carried or is_recording(x)]

    def pull(arrays: Arrays) -> Arrays:
        def of_moving(*moved: Native) -> Arrays:
            given = dict(zip(moving, moved, strict=True))
            found = step([given.get(place, x) for place, x in enumerate(arrays[: len(specs)])])
            return [found[place] for place in floats]

        pulled = torch.func.vjp(of_moving, *[arrays[place] for place in moving])[1]
        return [c.resolve_conj() for c in pulled([arrays[len(specs) + place] for place in floats])]

    loop = dataclasses.replace(
        loop,
        pull=graph_of(pull, [*specs, *results]),
        moving=tuple(moving),
        room=tuple([Spec.of(tensors[p]) for p in moving]),
    )
    return list(_Differentiable.apply(loop, *tensors))
