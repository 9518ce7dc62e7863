"""Giving results a derivative of our own, on any backend, from its forward or its reverse form."""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from .._core.control_flow import Arrays, Step
from .._core.transforms import Rule, Transforms
from .._core.types import Native

# From arrays, results, and the tangents of the first or the cotangents of the second.
Change = Callable[[Arrays, Arrays, Arrays], Arrays]
_is_transposing = ContextVar("is_transposing", default=False)


def _zeros(backend: Any, like: Native) -> Native:
    return backend.xp.zeros_like(backend.stop_gradient(like))


def _with_flag(is_transposing: bool, function: Callable[..., Arrays], *args: Any) -> Arrays:
    token = _is_transposing.set(is_transposing)
    try:
        return function(*args)
    finally:
        _is_transposing.reset(token)


def transposed(transforms: Transforms, linear: Step, like: Arrays, changes: Arrays) -> Arrays:
    """The transpose of a linear function of arrays like these, applied to the changes."""
    origin = [_zeros(transforms.backend, x) for x in like]
    pull = transforms.pullback(lambda given: (_with_flag(False, linear, given), []), origin)[2]
    return _with_flag(True, pull, changes)


def ruled(
    transforms: Transforms,
    results: Arrays,
    arrays: Arrays,
    change: Change,
    *,
    is_forward: bool,
    plain: Step | None = None,
) -> Arrays:
    """Floating results, which change with the floating arrays among these as `change` says.

    That has to be linear, since the other mode is its transpose. It gets and gives an array for
    each of those. Higher derivatives come from differentiating it. A rule may apply its own
    function to a tangent, and there the `plain` function is transposed, or that would never end.
    """
    backend = transforms.backend
    moving = [place for place, x in enumerate(arrays) if x.dtype in backend.dtypes.inexact]

    def attached(ys: Arrays, xs: Arrays) -> Arrays:
        is_needed = ys and any(transforms.may_differentiate(xs[place]) for place in moving)
        return transforms.with_rule(ys, xs, Rule(push, pull, is_forward)) if is_needed else ys

    def applied(xs: Arrays, ys: Arrays, changes: Arrays, *, is_transposed: bool) -> Arrays:
        if not is_transposed:
            return _with_flag(False, change, xs, ys, changes)
        like = [xs[place] for place in moving] if is_forward else ys
        return transposed(transforms, lambda given: change(xs, ys, given), like, changes)

    def push(xs: Arrays, ys: Arrays, tangents: Arrays) -> Arrays:
        given = [_zeros(backend, xs[p]) if tangents[p] is None else tangents[p] for p in moving]
        linear = functools.partial(applied, xs, attached(ys, xs), is_transposed=not is_forward)
        return transforms.linearized(linear, given) if plain else linear(given)

    def pull(xs: Arrays, ys: Arrays, cotangents: Arrays) -> Arrays:
        if plain and _is_transposing.get():

            def of_moving(given: Arrays) -> tuple[Arrays, Arrays]:
                moved = dict(zip(moving, given, strict=True))
                return plain([moved.get(place, x) for place, x in enumerate(xs)]), []

            changes = transforms.pullback(of_moving, [xs[p] for p in moving])[2](cotangents)
        else:
            changes = applied(xs, attached(ys, xs), cotangents, is_transposed=is_forward)
        found = dict(zip(moving, changes, strict=True))
        return [found.get(place) for place in range(len(xs))]

    return attached(results, arrays)
