"""Changing a wrapped array, for what a backend's shortcuts decline."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from ..._core.lattice import RANK, SIGNED, UNSIGNED
from ..._core.libraries import is_interpreted
from ..._core.shapes import differ
from ..._core.types import Native
from .dispatcher import Dispatcher
from .holder import Holder, Write
from .links import forget_views_of

_PART = 2**16  # elements. With its temporaries, a part stays in the cache.


# While it is set, it gets each array that is rebound, with what that held at first.
Journal = dict[int, tuple[Any, Native]]
_journal: ContextVar[Journal | None] = ContextVar("journal", default=None)


def change(holder: Holder, write: Write, args: tuple[Any, ...]) -> None:
    """Write into the holder's own native array, or have it hold the replacement."""
    dispatcher, x = holder._dispatcher, holder._own
    backend = dispatcher.backend
    result = backend.change(
        x, lambda: dispatcher.arrays_in(args), lambda: write(dispatcher, x, *args)
    )
    if result is not x:
        if not is_interpreted() and (journal := _journal.get()) is not None:
            journal.setdefault(id(holder), (holder, x))
        holder._own = result
    if not backend.writes_in_place:
        forget_views_of(x)
    if dispatcher.settles:
        backend.settled(result)


@contextlib.contextmanager
def noting_changes() -> Iterator[Journal]:
    token = _journal.set(journal := {})  # type: ignore[var-annotated]
    try:
        yield journal
    finally:
        _journal.reset(token)


def undo(journal: Journal) -> None:
    for holder, native in journal.values():
        holder._own = native


def updated(dispatcher: Dispatcher, x: Native, name: str, other: Any) -> Native:
    """`x` after the in-place form of a function, or its replacement if it is immutable."""
    backend = dispatcher.backend
    if _is_worth_parts(dispatcher, name, x, other):
        for key in _parts(x.shape):
            part = x[key]
            operand = other[key] if getattr(other, "ndim", 0) else other
            backend.overwrite(part, _result(dispatcher, name, part, operand))
        return x
    return backend.overwrite(x, _result(dispatcher, name, x, other))


def _result(dispatcher: Dispatcher, name: str, x: Native, other: Any) -> Native:
    backend = dispatcher.backend
    kept = backend.kept_for_gradient(x, other)
    result = dispatcher.apply(name, kept, kept if other is x else other)
    before, after = backend.shape(x), backend.shape(result)
    if len(before) != len(after) or any(map(differ, before, after)):
        raise ValueError(f"An in-place {name} cannot change the shape {before} to {after}.")
    for axis, size in enumerate(before):
        if size is None:
            error = ValueError(f"An in-place {name} cannot change the shape.")
            result = backend.require_same_size_later(result, axis, x, axis, error)
    if result.dtype == x.dtype:
        return result
    source, target = backend.dtypes.name_of(result), backend.dtypes.name_of(x)
    loses_sign = source in SIGNED and target in UNSIGNED
    if source is None or target is None or RANK[source] != RANK[target] or loses_sign:
        raise TypeError(
            f"An in-place {name} cannot change the dtype from {target or x.dtype} to "
            f"{source or result.dtype}. Cast the other operand, or do not operate in place."
        )
    return backend.xp.astype(result, x.dtype)


def _is_worth_parts(dispatcher: Dispatcher, name: str, x: Native, other: Any) -> bool:
    """Only floats, since an integer operation could raise with part of `x` written."""
    return (
        dispatcher.shortcuts.may_update_by_parts(x, other)
        and name != "matmul"
        and x.dtype in dispatcher.backend.dtypes.inexact
        and math.prod(x.shape) > 4 * _PART
        and getattr(other, "shape", ()) in ((), x.shape)
    )


def _parts(shape: tuple[int, ...]) -> Iterator[tuple[Any, ...]]:
    if (row := math.prod(shape[1:])) > _PART:
        return ((i, *rest) for i in range(shape[0]) for rest in _parts(shape[1:]))
    return ((slice(start, start + _PART // row),) for start in range(0, shape[0], _PART // row))
