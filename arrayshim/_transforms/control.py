"""Branches and loops that compile, batch and differentiate."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from .._core.control_flow import Arrays, Step
from .._core.errors import CapturedWriteError
from .._core.standard import warn
from .._core.tracing import UNFINISHED, Tracing, defer, first_of
from .._core.types import DType, Native
from .effects import body_of
from .flattening import Pattern, RetypedError, Setting, rebuilt
from .mapping import common_length, for_no_rows

Function = Callable[..., Any]


class _Checks:
    """The checks that fail in a traced branch or step, as one more array of its state."""

    def __init__(self, setting: Setting) -> None:
        self.xp = setting.backend.plain.xp
        self.tracing = Tracing("step", setting.backend)
        self.none = setting.backend.plain.scalar(0, self.xp.int32, setting.like)

    def through(self, step: Step, failed: Native, arrays: Arrays) -> tuple[Native, Arrays]:
        results, later = self.tracing.during(step, arrays)
        return failed if later is None else first_of(self.xp, failed, later), results

    def carrying(self, step: Step) -> Step:
        """For arrays that start with `none`, or with what has become of it."""

        def checked(arrays: Arrays) -> Arrays:
            failed, results = self.through(step, arrays[0], arrays[1:])
            return [failed, *results]

        return checked

    def settled(self, arrays: Arrays) -> Arrays:
        if self.tracing.has_checks:
            self.tracing.settle(arrays[0])
        return arrays[1:]


def _count(name: str, role: str, given: int | None) -> int | None:
    if given is not None and operator.index(given) < 0:
        raise ValueError(f"{name}(): `{role}` cannot be negative, as {given} is.")
    return None if given is None else operator.index(given)


def _with_state(setting: Setting, run: Callable[[Pattern], Any]) -> Any:
    """A loop starts again if its first step gives a Python scalar of the state another dtype."""
    dtypes: dict[int, DType] = {}
    while True:
        try:
            return run(Pattern(setting, "the state", dtypes))
        except RetypedError:
            pass


def cond(pred: Any, if_true: Function, if_false: Function, /, *operands: Any) -> Any:
    """`if_true(*operands)` if the 0-d boolean `pred` holds, and otherwise `if_false(*operands)`.

    Both must give the same structure, shapes and dtypes. The one that is not taken has no effect:
    it raises nothing, writes nothing, and puts no NaN into a gradient.
    """
    if type(pred) is bool:
        return (if_true if pred else if_false)(*operands)
    setting = Setting("cond", pred, operands, function=(if_true, if_false))
    condition = setting.condition(pred, "`pred`")
    results, (layout, arrays) = Pattern(setting, "the branches' results"), setting.split(operands)

    def way(function: Function) -> Step:
        return lambda arrays: results.arrays_of(function(*rebuilt(layout, arrays)))

    if (is_true := setting.transforms.decided(condition)) is not None:
        return results.rebuilt(way(if_true if is_true else if_false)(arrays))
    checks = _Checks(setting)
    first, second = [body_of(setting, f, checks.carrying(way(f))) for f in (if_true, if_false)]
    found = setting.transforms.branch(condition, first, second, [checks.none, *arrays])
    return results.rebuilt(checks.settled(found))


def while_loop(
    test: Function, body: Function, init: Any, /, *, max_steps: int | None = None
) -> Any:
    """Replace the state, from `init` on, by `body(state)` for as long as `test(state)` holds.

    It also stops after `max_steps`, and then warns. Python scalars in the state become arrays, and
    a step must keep its structure, shapes and dtypes.
    """
    setting = Setting("while_loop", init, function=(test, body))
    limit = _count("while_loop", "max_steps", max_steps)
    if limit is not None and limit >= 2**31:  # which a compiled loop could not count to
        limit = None

    def run(state: Pattern) -> Any:
        checks = _Checks(setting)

        def tested(arrays: Arrays) -> Arrays:
            return [setting.condition(test(state.rebuilt(arrays)), "the result of `test`"), *arrays]

        def stepped(arrays: Arrays) -> Arrays:
            return tested(state.arrays_of(body(state.rebuilt(arrays))))

        def step(arrays: Arrays) -> Arrays:
            failed, (is_live, *results) = checks.through(stepped, arrays[1], arrays[2:])
            if failed is not arrays[1]:  # after a bad value, it might never end
                is_live = checks.xp.logical_and(is_live, checks.xp.less_equal(failed, 0))
            return [is_live, failed, *results]

        is_live, *start = tested(state.arrays_of(init))
        looped = body_of(setting, (test, body), step)
        is_live, *end = setting.transforms.loop(looped, [is_live, checks.none, *start], limit)
        end = checks.settled(end)
        if limit is not None:
            transforms = setting.transforms
            if (is_cut_short := transforms.awaited([transforms.in_any_row(is_live)])[0]) is None:
                defer(
                    setting.backend,
                    checks.xp.negative(checks.xp.astype(is_live, checks.xp.int32)),
                    [],
                )
            elif is_cut_short:
                warn(UNFINISHED, RuntimeWarning)
        return state.rebuilt(end)

    return _with_state(setting, run)


def scan(
    f: Function, init: Any, xs: Any = None, /, *, length: int | None = None, reverse: bool = False
) -> tuple[Any, Any]:
    """Run `state, y = f(state, x)` for each `x` along the first axis of the arrays in `xs`.

    It gives the last state, and the arrays of each `y` stacked. Without arrays in `xs`, `length` is
    the number of steps. With `reverse` it starts from the last `x`, and each `y` stays beside its
    `x`. The state is as in `while_loop`.
    """
    setting = Setting("scan", init, xs, function=f)
    layout, columns = setting.split(xs)
    count = common_length(setting, columns, _count("scan", "length", length))
    if count is None and not columns:
        raise ValueError("scan() needs an array in `xs`, or else `length`.")
    transforms = setting.transforms

    def in_order(arrays: Arrays) -> Arrays:
        return [transforms.backend.xp.flip(x, axis=0) for x in arrays] if reverse else arrays

    def run(state: Pattern) -> tuple[Any, Any]:
        start, outputs = state.arrays_of(init), Pattern(setting, "the outputs")
        held = len(start)

        def turn(arrays: Arrays) -> Arrays:
            result = f(state.rebuilt(arrays[:held]), rebuilt(layout, arrays[held:]))
            if not isinstance(result, (tuple, list)) or len(result) != 2:
                raise TypeError(
                    "scan(): `f` must return a pair of the new state and an output, or None."
                )
            return [*state.arrays_of(result[0]), *outputs.arrays_of(result[1])]

        if count == 0:
            ys = for_no_rows(setting, f, turn, start, columns)[held:]
            return state.rebuilt(transforms.own(start)), outputs.rebuilt(ys)
        checks = _Checks(setting)
        body = body_of(setting, f, checks.carrying(turn))
        given = [checks.none, *start], in_order(columns), count
        try:
            found = checks.settled(transforms.scan(body, *given))
        except CapturedWriteError:  # step by step, such a write means what it says
            found = checks.settled(transforms.scan_in_python(body.run, *given))
        return state.rebuilt(found[:held]), outputs.rebuilt(
            transforms.own(in_order(found[held:])) if reverse else found[held:]
        )

    return _with_state(setting, run)
