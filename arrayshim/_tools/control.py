"""Branches and loops that compile, batch and differentiate."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from .._core.dispatch import is_wrapped
from .._core.libraries import is_interpreted
from .._core.shapes import differ
from .._core.types import Native
from .._formulas.flow import Arrays, Gate, Gated
from .._layers.wrapped.array import hold
from .captures import with_captures
from .flattening import Pattern, Setting, rebuilt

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

        own = function if gate is None or is_interpreted() else with_captures(function, change)
        return lambda arrays: call(own, arrays)

    return with_gate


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
        ways = _gated(setting, if_true, call), _gated(setting, if_false, call)
        found = setting.flow.branch(condition, *ways, arrays)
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
        return setting.condition(test(state.rebuilt(arrays)), "the result of `test`")

    def stepped(function: Function, arrays: Arrays) -> Arrays:
        return state.arrays_of(function(state.rebuilt(arrays)))

    start = state.arrays_of(init)
    return state.rebuilt(setting.flow.loop(tested, _gated(setting, body, stepped), start, limit))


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
        end, ys = setting.flow.scan(turn, start, columns, count)
    return state.rebuilt(end), outputs.rebuilt(ys)
