"""The state of tracing: which of our transforms the running code is inside, in this context.

A check of values that cannot be read has to wait until the transform has run. So a traced function
gives one more result: 0, or the number of the first check that failed, or -1 for a warning.
"""

from __future__ import annotations

import copy
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Literal

from .libraries import is_interpreted
from .standard import warn
from .types import Native

# A "step" is that of a loop, or a branch. The last three are a backend's own notes.
Kind = Literal["jit", "grad", "vmap", "step", "loops", "tape", "rule"]
UNFINISHED = "while_loop() stopped at `max_steps`, while its test still held."


class Trace:
    """One call of a function under a transform, from which alone a traced array can be returned."""

    def __init__(self, tracing: Tracing, outer: Trace | None) -> None:
        self.tracing, self.outer = tracing, outer
        self.level = tracing.backend.transforms.trace_level()
        self.failed: Native | None = None


_current: ContextVar[Trace | None] = ContextVar("trace", default=None)


def innermost(*kinds: Kind) -> Tracing | None:
    """The nearest transform of one of these kinds that this code is inside."""
    trace = None if is_interpreted() else _current.get()
    while trace is not None and trace.tracing.kind not in kinds:
        trace = trace.outer
    return trace.tracing if trace else None


def collecting(backend: Any) -> Trace | None:
    """The trace that can take a check of this backend's arrays."""
    if is_interpreted() or (trace := _current.get()) is None:
        return None
    is_ours = trace.tracing.backend is backend.plain
    return trace if is_ours and trace.level == backend.transforms.trace_level() else None


def defer(backend: Any, failed: Native, errors: list[Exception]) -> None:
    """`failed` counts in `errors` from 1. Outside our transforms nothing can raise it."""
    if (trace := collecting(backend)) is not None:
        xp, known = backend.plain.xp, trace.tracing.errors
        failed = xp.where(xp.greater(failed, 0), xp.add(failed, len(known)), failed)
        trace.failed = failed if trace.failed is None else first_of(xp, trace.failed, failed)
        trace.tracing.has_checks = True
        known += errors


def first_of(xp: Any, earlier: Native, later: Native) -> Native:
    """An error comes before a warning."""
    return xp.where(xp.logical_or(xp.greater(earlier, 0), xp.equal(later, 0)), earlier, later)


class Tracing:
    """One function under one transform. It may be traced several times."""

    def __init__(self, kind: Kind, backend: Any, **notes: Any) -> None:
        """`notes` are for the backend's own `Transforms`."""
        self.kind, self.backend, self.notes = kind, backend.plain, notes
        self.errors: list[Exception] = []
        self.has_checks = False

    def during(self, function: Callable[..., Any], *args: Any) -> tuple[Any, Native | None]:
        """What the function returns, and the number to pass out unless it made no check."""
        if is_interpreted():
            return function(*args), None
        token = _current.set(trace := Trace(self, _current.get()))
        try:
            return function(*args), trace.failed
        finally:
            _current.reset(token)

    def settle(self, failed: Native) -> None:
        """Raise or warn, or leave that to the transform round this one."""
        if not self.backend.can_read(failed):
            defer(self.backend, failed, self.errors)
        elif (number := self.backend.item(failed)) > 0:
            raise copy.copy(self.errors[number - 1])
        elif number:
            warn(UNFINISHED, RuntimeWarning)
