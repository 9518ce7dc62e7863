"""Checks of values that have to wait until one of our transforms has run.

A traced function gives one more result: 0, or the number of the first check that failed.
"""

from __future__ import annotations

import copy
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from .libraries import is_interpreted
from .types import Native

Arrays = list[Native]


class _Trace:
    """One call of a traced function, from which alone a traced number can be returned."""

    def __init__(self, checks: PendingChecks) -> None:
        self.checks, self.level = checks, checks.backend.transforms.trace_level()
        self.failed: Native | None = None


_current: ContextVar[_Trace | None] = ContextVar("pending checks", default=None)


def _trace_of(backend: Any) -> _Trace | None:
    trace = None if is_interpreted() else _current.get()
    is_ours = trace is not None and trace.checks.backend is backend.plain
    return trace if is_ours and trace.level == backend.transforms.trace_level() else None  # type: ignore[union-attr]


def is_collecting(backend: Any) -> bool:
    return _trace_of(backend) is not None


def defer(backend: Any, failed: Native, errors: list[Exception]) -> None:
    """`failed` is 0, or counts in `errors` from 1. Outside our transforms nothing can raise it."""
    if (trace := _trace_of(backend)) is not None:
        xp, known = backend.plain.xp, trace.checks.errors
        failed = xp.where(xp.equal(failed, 0), failed, xp.add(failed, len(known)))
        trace.failed = failed if trace.failed is None else first_of(xp, trace.failed, failed)
        known += errors


def first_of(xp: Any, earlier: Native, later: Native) -> Native:
    return xp.where(xp.equal(earlier, 0), later, earlier)


class PendingChecks:
    """Those of one transformed function, which may be traced several times."""

    def __init__(self, backend: Any) -> None:
        self.backend = backend.plain
        self.errors: list[Exception] = []

    def during(self, function: Callable[..., Any], *args: Any) -> tuple[Any, Native | None]:
        """What the function returns, and the number to pass out unless it made no check."""
        if is_interpreted() or not self.backend.transforms.defers_checks:
            return function(*args), None
        token = _current.set(trace := _Trace(self))
        try:
            return function(*args), trace.failed
        finally:
            _current.reset(token)

    def settle(self, failed: Native) -> None:
        """Raise the error, or leave that to the transform round this one."""
        if not self.errors:
            return
        if not self.backend.can_read(failed):
            defer(self.backend, failed, self.errors)
        elif number := self.backend.item(failed):
            raise copy.copy(self.errors[number - 1])
