"""MLX's transforms, and how its operators get at a wrapped array."""

from __future__ import annotations

import re
import threading
import weakref
from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ..._core.control_flow import Arrays, Step
from ..._core.errors import UnmappableError
from ..._core.tracing import innermost
from ..._core.transforms import (
    Flatten,
    Rule,
    ScopedRead,
    Split,
    Transforms,
    Unflatten,
    needs_bound,
    stale_scope,
)
from ..._core.types import Native
from .support.loops import MlxControlFlow, with_own_handles
from .support.rules import as_tuple, mapped_first
from .support.tracing import is_cut_off, is_differentiated, is_same_array, is_traced

# MLX's operators try DLPack, then `complex()`, and only then `__mlx_array__`. The first two would
# lose the graph, and cast to another dtype, so they have to be refused.
_refusal = threading.local()


class _HiddenFromOperators:
    """`__dlpack__`. MLX calls what it finds in the class itself, where Python gets the method."""

    def __init__(self, method: Callable[..., Any]) -> None:
        self.method = method

    def __get__(self, holder: Any, owner: type | None = None) -> Callable[..., Any]:
        return self.method.__get__(holder, owner)

    def __call__(self, holder: Any, /, **options: Any) -> Any:
        if not isinstance(native := holder._native, mx.array):
            return self.method(holder, **options)
        _refusal.holder = None if native.ndim else weakref.ref(holder)
        raise BufferError("MLX has to take a wrapped array of its own by `__mlx_array__`.")


def refuse_operators_complex(holder: Any) -> None:
    """The call that follows such a refusal is the operator's next attempt."""
    refused, _refusal.holder = getattr(_refusal, "holder", None), None
    if refused is not None and refused() is holder:
        raise TypeError("MLX has to take a wrapped array of its own by `__mlx_array__`.")


def _with_rule(count: int, rule: Rule) -> Any:
    """A function of `count` results and then arrays, which gives those results."""
    function: Any = mx.custom_function(lambda *given: tuple(map(mx.contiguous, given[:count])))

    @function.vjp
    def backward(given: Any, cotangents: Any, _: Any) -> tuple[Native, ...]:
        arrays, cotangents = [*given[count:]], [*as_tuple(cotangents)]
        pairs = zip(arrays, rule.pull(arrays, [*given[:count]], cotangents), strict=True)
        return *cotangents, *[mx.zeros_like(x) if c is None else c for x, c in pairs]

    @function.jvp
    def forward(given: Any, tangents: Any) -> tuple[Native, ...]:
        changes = rule.push([*given[count:]], [*given[:count]], [*tangents[count:]])
        return tuple([b if a is None else a + b for a, b in zip(tangents, changes, strict=False)])

    @function.vmap
    def mapped(given: Any, axes: Any) -> tuple[tuple[Native, ...], tuple[int, ...]]:
        """MLX's default would drop the rule."""

        def for_rows(way: Any) -> Any:
            def call(xs: Arrays, ys: Arrays, changes: Arrays) -> Arrays:
                like = xs if way is rule.push else ys
                full = [
                    mx.zeros_like(x) if d is None else d for x, d in zip(like, changes, strict=True)
                ]
                return mx.vmap(lambda *row: _filled(way(*row), row[way is rule.push]))(xs, ys, full)

            return call

        inner = _with_rule(count, Rule(for_rows(rule.push), for_rows(rule.pull), rule.is_forward))
        return inner(*mapped_first(given, axes)), (0,) * count

    return function


def _filled(changes: Arrays, like: Arrays) -> Arrays:
    return [
        mx.zeros_like(x) if d is None else mx.contiguous(d)
        for x, d in zip(like, changes, strict=True)
    ]


class MlxTransforms(MlxControlFlow, Transforms):
    can_compile = can_differentiate = pulls_back_by_running = True
    gaps = (needs_bound("under its own transforms, a loop has to be unrolled"),)

    def register_container(self, cls: type, flatten: Flatten, unflatten: Unflatten) -> None:
        """MLX's transforms take no such class, but its operators ask for `__mlx_array__`."""

        def hook(container: Any) -> Callable[[], Native]:
            (native,), _ = flatten(container)
            if not isinstance(native, mx.array):
                raise AttributeError("__mlx_array__")
            return lambda: native

        cls.__mlx_array__ = property(hook)  # type: ignore[attr-defined]
        if "__dlpack__" in vars(cls):
            cls.__dlpack__ = _HiddenFromOperators(vars(cls)["__dlpack__"])  # type: ignore[attr-defined]

    def compiles_now(self, arrays: Arrays) -> bool:
        return not innermost(
            "jit", "grad", "vmap"
        )  # it would take a captured tracer for a constant

    def lent(self, x: Native) -> tuple[Native, Callable[[], bool]]:
        own = x.astype(x.dtype)  # another handle, which a write points at another array
        return own, lambda: not is_same_array(own, x)

    def require_fresh_scope(self, read: ScopedRead) -> None:
        """No code of ours runs when mx.compile reuses a trace, and it looks like any transform."""
        is_ours = innermost("jit", "grad", "vmap")  # our `jit` traces anew for each scope
        if read.name is not None and not is_ours and not is_differentiated(read.stored):
            raise stale_scope("a function under one of MLX's transforms")

    def mapped(self, function: Step, arrays: Arrays) -> Arrays:
        # Of an array that is returned twice, MLX moves the mapped axis only once.
        each = mx.vmap(with_own_handles(lambda row: [*map(mx.contiguous, function(row))]))
        try:
            return each(arrays)
        except (RuntimeError, ValueError) as error:
            if re.search(r"vmap\].*(Not implemented|NYI)", str(error)):
                raise UnmappableError(str(error)) from error
            raise

    def without_rows(self, function: Step, arrays: Arrays) -> Arrays:
        """A row that is never evaluated will do, and MLX cannot map everything over none."""
        return self.mapped(function, [mx.zeros((1, *x.shape[1:]), x.dtype) for x in arrays])

    def _pulled(self, function: Split, arrays: Arrays, cotangents: Any) -> tuple[Arrays, ...]:
        others: Arrays = []  # which `mx.value_and_grad` would cut off from an outer gradient

        def first(*given: Native) -> Arrays:
            results, others[:] = with_own_handles(function)(given)
            return [*map(mx.contiguous, results)]  # of one given twice, MLX takes one cotangent

        # MLX looks through an outer gradient's own copy of an array once an inner one has read it.
        arrays = [*map(mx.contiguous, arrays)]
        if cotangents is not None:
            results, found = mx.vjp(first, arrays, cotangents)
            return results, others, found
        value, found = mx.value_and_grad(lambda given: first(*given)[0])(arrays)
        return [value], others, found

    def value_and_gradients(self, loss: Split, arrays: Arrays) -> tuple[Arrays, Arrays, Arrays]:
        return self._pulled(loss, arrays, None)  # type: ignore[return-value]

    def pullback(self, function: Split, arrays: Arrays) -> tuple[Arrays, Arrays, Step]:
        results, others = function(self.own(arrays := self.own(arrays)))
        return results, others, lambda cotangents: self._pulled(function, arrays, cotangents)[2]

    def with_rule(self, results: Arrays, arrays: Arrays, rule: Rule) -> Arrays:
        return [*_with_rule(len(results), rule)(*results, *arrays)]

    def is_recording(self, x: Native) -> bool:
        if not mx.issubdtype(x.dtype, mx.inexact) or not is_traced(x):
            return False
        return is_differentiated(x) and not is_cut_off(x)
