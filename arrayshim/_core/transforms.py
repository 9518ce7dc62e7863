"""What the shared code needs from a library's compiler and its other transforms."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple

from .types import DType, Native

Function = Callable[..., Any]
Flatten = Callable[[Any], tuple[tuple[Native], Any]]
Unflatten = Callable[[Any, tuple[Native]], Any]


class ScopedRead(NamedTuple):
    stored: Native
    name: str | None  # of the scope's dtype
    names_before: set[str | None]  # those in which this variable has been read otherwise
    current_name: Callable[[], str | None]
    rekey: Callable[[], None]  # calls `Library.key_traces` anew


def stale_scope(where: str) -> RuntimeError:
    return RuntimeError(
        f"An AutoCastVariable is read in {where}, which would keep the dtype of another "
        "autocast() scope. Enter the scope inside that function, with None for full precision."
    )


class Transforms:
    """The defaults suit a library that has none. Each `can_*` flag vouches for the hooks below."""

    def register_container(self, cls: type, flatten: Flatten, unflatten: Unflatten) -> None:
        """Let the transforms see through a class that holds one native array."""

    can_compile = False

    def compile(self, function: Function) -> Function:
        """`function` traced as a whole, so that a branch on a value raises."""
        raise NotImplementedError

    def fixes_shapes(self) -> bool:
        """Whether this thread is in a trace, in which no shape may depend on values."""
        return False

    def require_fresh_scope(self, read: ScopedRead) -> None:
        """For a read of an autocast variable while `Library.is_replaying`, in an outer scope."""

    defers_checks = False  # whether a check has to leave a trace as one of its results

    def trace_level(self) -> object:
        """Equal for the arrays that can be the results of one trace."""
        return None

    def repeated(self, times: int, step: Function, state: Any) -> Any:
        """`step` applied so often to a tuple of arrays, whose shapes and dtypes it keeps."""
        for _ in range(times):
            state = step(*state)
        return state

    can_differentiate = False

    def gradients(self, function: Function, arrays: list[Native]) -> list[Native]:
        """Those of the real scalar `function(*arrays)`. For a + bj, that is d/da + d/db * 1j."""
        raise NotImplementedError

    def is_recording(self, x: Native) -> bool:
        """Whether a gradient through `x` is being recorded, which reading its values would cut."""
        return False

    def may_differentiate(self, x: Native) -> bool:
        """Whether a derivative through `x` is being taken, or can be later, as that of a graph."""
        return False

    def with_derivatives_of(self, model: Function, quick: Function, *arrays: Native) -> Native:
        """`quick(*arrays)`, differentiating as `model`, which has the same value."""
        is_needed = any([self.may_differentiate(x) for x in arrays])  # noqa: C419 (for Dynamo)
        return model(*arrays) if is_needed else quick(*arrays)

    can_infer = False
    infers_symbolically = False  # whether `trace_abstractly` takes None for a dimension

    def trace_abstractly(self, function: Function, arguments: list[tuple[Any, DType]]) -> None:
        """Call `function` on arrays without values, given the shape and dtype of each."""
        raise NotImplementedError

    def needs_values(self, error: Exception) -> bool:
        """Whether such a call failed for lack of values."""
        raise NotImplementedError

    is_always_deferred = False  # whether every function only adds to a graph

    def computing_forbidden(self) -> contextlib.AbstractContextManager[Any]:
        """A context that fails if such a graph is run."""
        raise NotImplementedError
