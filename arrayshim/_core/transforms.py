"""What the shared code needs from a library's compiler and its other transforms."""

from __future__ import annotations

import contextlib
import math
import operator
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from .control_flow import Arrays, Body, ControlFlow, Step
from .errors import Gap, UnmappableError
from .types import DType, Native

Function = Callable[..., Any]
Split = Callable[[Arrays], tuple[Arrays, Arrays]]  # results to differentiate, and others
Flatten = Callable[[Any], tuple[tuple[Native], Any]]
Unflatten = Callable[[Any, tuple[Native]], Any]
_SHAPE_AND_DTYPE = operator.attrgetter("shape", "dtype")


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


NO_GRADIENTS = Gap(
    ("grad", "value_and_grad", "jvp", "vjp", "jacobian", "hessian"),
    (),
    "it has no automatic differentiation",
    "Bring the arrays to another backend with move_to()",
)


def needs_bound(reason: str) -> Gap:
    return Gap(("while_loop",), (), f"{reason}, and so needs a bound", "Give `max_steps`")


class Rule(NamedTuple):
    """How results change with some arrays. Each function gets those arrays and results first."""

    push: Callable[[Arrays, Arrays, Arrays], Arrays]  # from a tangent, or None, for each array
    pull: Callable[[Arrays, Arrays, Arrays], Arrays]  # to a cotangent, or None, for each array
    is_forward: bool  # whether `pull` is derived from `push`


class Transforms(ControlFlow):
    """For functions of flat lists of native arrays. The defaults suit a library that has none."""

    gaps: tuple[Gap, ...] = (NO_GRADIENTS, needs_bound("a traced loop has to be unrolled"))

    def register_container(self, cls: type, flatten: Flatten, unflatten: Unflatten) -> None:
        """Let the transforms see through a class that holds one native array."""

    # Compiling

    can_compile = False

    def compiles_now(self, arrays: Arrays) -> bool:
        """Otherwise a jitted function runs as it is, perhaps as a part of another's trace."""
        return self.can_compile

    def signature(self, arrays: Arrays) -> Hashable:
        """All about the arguments that a trace may depend on."""
        return tuple(map(_SHAPE_AND_DTYPE, arrays))

    def compiled(self, body: Body) -> Step:
        """It is called only on arrays of one signature."""
        raise NotImplementedError

    def lent(self, x: Native) -> tuple[Native, Callable[[], bool]]:
        """A traced argument for the function to have, and whether it has been written in place."""
        return x, lambda: False

    def memory_of(self, x: Native) -> Hashable:
        """The same for all arrays that share elements."""
        return id(x)

    def fixes_shapes(self) -> bool:
        """Whether this thread is in a trace, in which no shape may depend on values."""
        return False

    def require_fresh_scope(self, read: ScopedRead) -> None:
        """For a read of an autocast variable while `Library.is_replaying`, in an outer scope."""

    def trace_level(self) -> object:
        """Equal for the arrays that can be the results of one trace."""
        return None

    def repeated(self, times: int, step: Function, state: Any) -> Any:
        """`step` applied so often to a tuple of arrays, whose shapes and dtypes it keeps."""
        for _ in range(times):
            state = step(*state)
        return state

    # Mapping

    # Whether a write inside `grad` or `vmap` replaces an array, though the library's are in place.
    replaces_on_write = False

    def mapped(self, function: Step, arrays: Arrays) -> Arrays:
        """Over the first axis, which has one size."""
        return self.row_by_row(function, arrays)

    def row_by_row(self, function: Step, arrays: Arrays) -> Arrays:
        return self.stacked([self.own(function(row)) for row in self.rows(arrays)])

    def without_rows(self, function: Step, arrays: Arrays) -> Arrays:
        """`mapped` for arrays without rows. Only the dtypes and the later axes count."""
        if type(self).mapped is Transforms.mapped:
            raise UnmappableError("A loop over no rows shows nothing of its results.")
        return self.mapped(function, arrays)

    # Differentiating. The cotangent of a + bj is d/da + d/db * 1j.

    can_differentiate = False
    pulls_back_by_running = False  # whether each call of a pullback runs the function again

    def pullback(self, function: Split, arrays: Arrays) -> tuple[Arrays, Arrays, Step]:
        """The two results of `function`, and from cotangents of the first, those of the arrays."""
        raise self.gap("grad")

    def value_and_gradients(self, loss: Split, arrays: Arrays) -> tuple[Arrays, Arrays, Arrays]:
        """`pullback` for one real scalar, and used once."""
        (value,), others, pull = self.pullback(loss, arrays)
        return [value], others, pull([self.backend.xp.ones_like(value)])

    def pushforward(self, function: Split, arrays: Arrays, tangents: Arrays) -> tuple[Arrays, ...]:
        """The two results and the tangents of the first.

        A pullback is linear, and so its own pullback gives those. It follows every custom rule,
        which the libraries' forward modes do not.
        """
        results, others, pull = self.pullback(function, arrays)
        # Not at 0, which says that a result goes unused.
        backend = self.backend
        small = [
            backend.xp.full_like(backend.stop_gradient(y), backend.dtypes.finfo(y.dtype).eps)
            for y in results
        ]
        return results, others, self.pullback(lambda c: (pull(c), []), small)[2](tangents)

    def with_rule(self, results: Arrays, arrays: Arrays, rule: Rule) -> Arrays:
        """Floating results that change as they did, and also with the arrays as the rule says."""
        return results

    def linearized(self, linear: Step, tangents: Arrays) -> Arrays:
        """A caller's linear function of the tangents, in a form that the library can transpose."""
        return linear(tangents)

    def without_derivative(self, x: Native) -> Native:
        """`stop_gradient`, for an array that may be a tangent, and so have to be transposed."""
        return self.backend.stop_gradient(x)

    def nan_unless_zero(self, x: Native) -> Native:
        """A product with a slope that does not exist. It is linear, and its own transpose."""
        xp = self.backend.xp

        def again(xs: Arrays, ys: Arrays, changes: Arrays) -> Arrays:
            return [self.nan_unless_zero(changes[0])]

        value = xp.where(xp.equal(x, 0), xp.zeros_like(self.backend.stop_gradient(x)), math.nan)
        return self.with_rule([value], [x], Rule(again, again, is_forward=True))[0]

    def value_after(self, x: Native) -> Native:
        """An array of a `grad` that has ended, as one from outside."""
        return x

    def is_recording(self, x: Native) -> bool:
        """Whether a gradient through `x` is being recorded, which reading its values would cut."""
        return False

    def with_derivatives_of(self, model: Function, quick: Function, *arrays: Native) -> Native:
        """`quick(*arrays)`, differentiating as `model`, which has the same value."""
        is_needed = any([self.may_differentiate(x) for x in arrays])  # noqa: C419 (for Dynamo)
        return model(*arrays) if is_needed else quick(*arrays)

    # Running without values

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
