"""Branches and loops that compile, batch and differentiate."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from .._core.dispatch import is_wrapped
from .._core.libraries import is_interpreted
from .._core.pending_checks import PendingChecks, first_of, is_collecting
from .._core.shapes import differ
from .._core.types import Native
from .._formulas.flow import Arrays, Gate, Gated
from .._layers.api import unwrap
from .._layers.wrapped.array import hold
from .captures import with_captures
from .flattening import Pattern, Setting, rebuilt
from .watching import Watch

Function = Callable[..., Any]


def _gated(
    setting: Setting, function: Function, call: Callable[[Function, Arrays], Arrays]
) -> Gated:
    def with_gate(gate: Gate | None) -> Callable[[Arrays], Arrays]:
        def change(x: Any) -> Any:
            native = x._native if is_wrapped(x) else x
            if gate is None or not setting.backend.owns(native) or (new := gate(native)) is native:
                return x
            return new if native is x else hold(x._dispatcher, new)

        if gate is None or is_interpreted():
            return lambda arrays: call(function, arrays)
        own = with_captures(function, change)
        return lambda arrays: _without_writes(setting, own, lambda: call(own, arrays))

    return with_gate


def _without_writes(setting: Setting, function: Function, run: Callable[[], Arrays]) -> Arrays:
    """For a step that is computed whether or not it counts, and so must leave no trace."""
    watch, flow = Watch(function), setting.flow
    natives = [x for x in map(unwrap, watch.arrays) if setting.backend.owns(x)]
    versions = [*map(flow.version, natives)]
    results = run()
    if watch.has_seen_a_write() or versions != [*map(flow.version, natives)]:
        raise RuntimeError(
            f"{setting.name}(): A function that is traced or mapped wrote into an array that it "
            "has captured. Pass that array as an operand or in the state, and return it."
        )
    return results


class _Carried:
    """The checks that fail in a traced branch or step, as the last array of its state."""

    def __init__(self, setting: Setting, is_traced: bool = False) -> None:
        backend, self.xp = setting.backend.plain, setting.flow.xp
        self.checks = PendingChecks(backend)
        is_needed = is_collecting(backend) or (is_traced and backend.transforms.defers_checks)
        self.start = [backend.scalar(0, self.xp.int32, setting.like)] if is_needed else []

    def through(self, step: Function, arrays: Arrays, *args: Any) -> Arrays:
        """`step(arrays, *args)`, for arrays that end with `start` or what has become of it."""
        if not self.start:
            return step(arrays, *args)
        results, failed = self.checks.during(step, arrays[:-1], *args)
        return [*results, arrays[-1] if failed is None else first_of(self.xp, arrays[-1], failed)]

    def settled(self, arrays: Arrays) -> Arrays:
        if not self.start:
            return arrays
        self.checks.settle(arrays[-1])
        return arrays[:-1]


def _count(name: str, role: str, given: int | None) -> int | None:
    if given is not None and operator.index(given) < 0:
        raise ValueError(f"{name}(): `{role}` cannot be negative, as {given} is.")
    return None if given is None else operator.index(given)


def cond(pred: Any, if_true: Function, if_false: Function, /, *operands: Any) -> Any:
    """`if_true(*operands)` if the 0-d boolean `pred` holds, and otherwise `if_false(*operands)`.

    Both must give the same structure, shapes and dtypes. The one that is not taken may be computed
    too, but no NaN of its own reaches the result or a gradient.
    """
    if type(pred) is bool:
        return (if_true if pred else if_false)(*operands)
    setting = Setting("cond", pred, operands)
    condition, results = (
        setting.condition(pred, "`pred`"),
        Pattern(setting, "the branches' results"),
    )
    layout, arrays = setting.split(operands)

    def call(function: Function, arrays: Arrays) -> Arrays:
        return results.arrays_of(function(*rebuilt(layout, arrays)))

    if (is_true := setting.flow.decided(condition)) is not None:
        found = call(if_true if is_true else if_false, arrays)
    else:
        carried = _Carried(setting)

        def checked(function: Function, arrays: Arrays) -> Arrays:
            return carried.through(lambda own: call(function, own), arrays)

        ways = _gated(setting, if_true, checked), _gated(setting, if_false, checked)
        found = carried.settled(setting.flow.branch(condition, *ways, [*arrays, *carried.start]))
    return results.rebuilt(found)


def while_loop(
    test: Function, body: Function, init: Any, /, *, max_steps: int | None = None
) -> Any:
    """Replace the state, from `init` on, by `body(state)` for as long as `test(state)` holds.

    It also stops after `max_steps`, which some backends need under `jit` and `vmap`. Python scalars
    in the state become arrays, and a step must keep its structure, shapes and dtypes.
    """
    setting, limit = Setting("while_loop", init), _count("while_loop", "max_steps", max_steps)
    if limit is not None and limit >= 2**31:  # which a compiled loop could not count to
        limit = None
    state = Pattern(setting, "the state")

    def tested(arrays: Arrays) -> Native:
        # A test gives nothing but its boolean, and so what it checks cannot be passed out.
        goes_on, _ = PendingChecks(setting.backend).during(test, state.rebuilt(arrays))
        return setting.condition(goes_on, "the result of `test`")

    def stepped(function: Function, arrays: Arrays) -> Arrays:
        return carried.through(lambda own: state.arrays_of(function(state.rebuilt(own))), arrays)

    carried = _Carried(setting)
    start = [*state.arrays_of(init), *carried.start]
    end = setting.flow.loop(tested, _gated(setting, body, stepped), start, limit)
    return state.rebuilt(carried.settled(end))


def common_length(setting: Setting, arrays: Arrays, length: int | None = None) -> int | None:
    """The size of their first axes, if it is known."""
    for x in arrays:
        if not (shape := setting.backend.shape(x)):
            raise ValueError(f"{setting.name}() cannot go along a 0-d array.")
        if differ(length, shape[0]):
            raise ValueError(
                f"{setting.name}() goes along axes of one size, not {length} and {shape[0]}."
            )
        length = length if shape[0] is None else shape[0]
    return length


def stand_ins(setting: Setting, arrays: Arrays) -> Arrays:
    """A row of zeros for each array that has no rows. A function's results show their shapes."""
    return [setting.flow.cast(setting.flow.xp.any(x, axis=0), x.dtype) for x in arrays]


def no_rows(setting: Setting, samples: Arrays) -> Arrays:
    flow = setting.flow
    return [flow.part(flow.xp.expand_dims(x, axis=0), 0, slice(0)) for x in samples]


def scan(
    f: Function, init: Any, xs: Any = None, /, *, length: int | None = None
) -> tuple[Any, Any]:
    """Run `state, y = f(state, x)` for each `x` along the first axis of the arrays in `xs`.

    It gives the last state, and the arrays of each `y` stacked. Without arrays in `xs`, `length` is
    the number of steps. The state is as in `while_loop`.
    """
    setting = Setting("scan", init, xs)
    state, outputs = Pattern(setting, "the state"), Pattern(setting, "the outputs")
    start, (layout, columns) = state.arrays_of(init), setting.split(xs)
    count = common_length(setting, columns, _count("scan", "length", length))
    if count is None and not columns:
        raise ValueError("scan() needs an array in `xs`, or else `length`.")

    def turn(arrays: Arrays, row: Arrays) -> tuple[Arrays, Arrays]:
        result = f(state.rebuilt(arrays), rebuilt(layout, row))
        if not isinstance(result, (tuple, list)) or len(result) != 2:
            raise TypeError(
                "scan(): `f` must return a pair of the new state and an output, or None."
            )
        return state.arrays_of(result[0]), outputs.arrays_of(result[1])

    if count == 0:
        end, ys = (
            start,
            no_rows(setting, turn(setting.flow.own(start), stand_ins(setting, columns))[1]),
        )
    else:
        carried = _Carried(setting, setting.flow.traces_scans)

        def checked(arrays: Arrays, row: Arrays) -> tuple[Arrays, Arrays]:
            both = carried.through(lambda own: [x for part in turn(own, row) for x in part], arrays)
            first, last = len(start), len(both) - len(carried.start)
            return [*both[:first], *both[last:]], both[first:last]

        end, ys = setting.flow.scan(checked, [*start, *carried.start], columns, count)
        end = carried.settled(end)
    return state.rebuilt(end), outputs.rebuilt(ys)
