"""JAX's transforms. Abstract evaluation has a symbol for each unknown dimension."""

from __future__ import annotations

import functools
import itertools
import operator
from typing import Any

import jax
import jax.numpy as jnp
from jax import errors, export, lax
from jax.custom_derivatives import SymbolicZero, zero_from_primal
from jax.extend.core import get_opaque_trace_state

from ..._core.control_flow import Arrays, Body, Step
from ..._core.tracing import Tracing, innermost
from ..._core.transforms import (
    Flatten,
    Function,
    Rule,
    ScopedRead,
    Split,
    Transforms,
    Unflatten,
    needs_bound,
    stale_scope,
)
from ..._core.types import Native

_NEEDS_VALUES = (
    errors.ConcretizationTypeError,
    errors.NonConcreteBooleanIndexError,
    errors.TracerArrayConversionError,
    errors.TracerIntegerConversionError,
)


def _conjugated(arrays: Arrays) -> Arrays:
    """JAX's cotangents are d/da - d/db * 1j."""
    return [x.conj() if x is not None and jnp.iscomplexobj(x) else x for x in arrays]


_constant: Any = jax.custom_jvp(lambda x: x)
_constant.defjvp(
    lambda xs, _: (_constant(*xs), zero_from_primal(*xs, symbolic_zeros=True)), symbolic_zeros=True
)


class JaxTransforms(Transforms):
    can_compile = can_differentiate = can_infer = True
    infers_symbolically = True
    gaps = (needs_bound("the gradient of a traced loop has to keep each step"),)

    def register_container(self, cls: type, flatten: Flatten, unflatten: Unflatten) -> None:
        jax.tree_util.register_pytree_node(cls, flatten, unflatten)

    def compiled(self, body: Body) -> Step:
        return jax.jit(body.run)

    def fixes_shapes(self) -> bool:
        return isinstance(jax.lax.bitwise_not(False), jax.core.Tracer)  # jit traces even this

    def require_fresh_scope(self, read: ScopedRead) -> None:
        from .support.trace_key import trace_key

        if trace_key() is not None and not isinstance(trace_key(), str):
            read.rekey()  # tasks share this key, so the trace must not be found under it again
        elif trace_key() != read.name and self.fixes_shapes():  # as after `asyncio.to_thread`
            raise stale_scope("a jitted function, on another thread than the scope's")

    def trace_level(self) -> object:
        return get_opaque_trace_state()

    def repeated(self, times: int, step: Function, state: Any) -> Any:
        # Unrolled, XLA would compute what the steps share again in each of them.
        return jax.lax.fori_loop(0, times, lambda _, state: step(*state), state)

    def branch(self, condition: Native, if_true: Body, if_false: Body, operands: Arrays) -> Arrays:
        return lax.cond(condition, if_true.trace, if_false.trace, operands)

    def traced_loop(self, body: Body, state: Arrays, limit: int | None) -> Arrays:
        if limit is None:
            return lax.while_loop(lambda old: old[0], body.trace, state)
        traced = jax.make_jaxpr(body.trace)(state)  # whose constants are what it has captured

        def step(held: Arrays, state: Arrays) -> Arrays:
            return jax.core.eval_jaxpr(traced.jaxpr, held, *state)

        def until_done(held: Arrays, state: Arrays) -> Arrays:
            return lax.while_loop(
                lambda pair: (pair[0] < limit) & pair[1][0],
                lambda pair: (pair[0] + 1, step(held, pair[1])),
                (jnp.zeros((), int), state),
            )[1]

        def to_the_limit(held: Arrays, state: Arrays) -> Arrays:
            """A scan can be differentiated in reverse."""

            def turn(state: Arrays, _: None) -> tuple[Arrays, None]:
                return lax.cond(state[0], step, lambda _, state: state, held, state), None

            return lax.scan(turn, state, length=limit)[0]

        # Not a forward rule, since JAX cannot transpose a `cond` that was batched after it.
        function = jax.custom_vjp(until_done)
        function.defvjp(functools.partial(jax.vjp, to_the_limit), operator.call)
        return function(traced.consts, state)

    def scan(self, body: Body, state: Arrays, xs: Arrays, length: Any) -> Arrays:
        def turn(old: Arrays, row: Arrays) -> tuple[Arrays, Arrays]:
            results = body.trace([*old, *row])
            return results[: len(old)], results[len(old) :]

        return operator.add(*lax.scan(turn, state, xs, None if xs else length))

    def mapped(self, function: Step, arrays: Arrays) -> Arrays:
        return jax.vmap(function)(arrays)

    def pullback(self, function: Split, arrays: Arrays) -> tuple[Arrays, Arrays, Step]:
        results, pull, others = jax.vjp(function, arrays, has_aux=True)

        def pulled(cotangents: Arrays) -> Arrays:
            try:
                return _conjugated(pull(_conjugated(cotangents))[0])
            except ValueError as error:
                if "Reverse-mode differentiation does not work for lax.while_loop" in str(error):
                    raise self.gap("while_loop") from error
                raise

        return results, others, pulled

    def pushforward(self, function: Split, arrays: Arrays, tangents: Arrays) -> tuple[Arrays, ...]:
        try:
            return super().pushforward(function, arrays, tangents)
        except NotImplementedError:  # its own forward mode needs no bound on a loop
            results, changes, others = jax.jvp(function, (arrays,), (tangents,), has_aux=True)
            return results, others, changes

    def with_rule(self, results: Arrays, arrays: Arrays, rule: Rule) -> Arrays:
        function: Any = (jax.custom_jvp if rule.is_forward else jax.custom_vjp)(lambda ys, xs: ys)

        def forward(primals: Any, tangents: Any) -> tuple[Arrays, Arrays]:
            (ys, xs), (dys, dxs) = primals, tangents
            changes = rule.push(xs, ys, [None if type(dx) is SymbolicZero else dx for dx in dxs])
            pairs = zip(dys, changes, strict=True)
            return function(ys, xs), [b if type(a) is SymbolicZero else a + b for a, b in pairs]

        def backward(saved: Any, cotangents: Arrays) -> tuple[Arrays, Arrays]:
            return cotangents, _conjugated(rule.pull(saved[0], saved[1], _conjugated(cotangents)))

        if rule.is_forward:
            function.defjvp(forward, symbolic_zeros=True)
        else:
            function.defvjp(lambda ys, xs: (function(ys, xs), (xs, ys)), backward)
        return function(results, arrays)

    def linearized(self, linear: Step, tangents: Arrays) -> Arrays:
        """JAX transposes a function's own steps, and a mend such as that of `divide` has others."""
        depth = outer.notes["depth"] + 1 if (outer := innermost("rule")) else 0
        if depth > 2:  # it applies its own function, and this would never end
            return linear(tangents)
        zeros = [jnp.zeros(t.shape, t.dtype) for t in tangents]
        tracing = Tracing("rule", self.backend, depth=depth)
        return tracing.during(jax.jvp, linear, (zeros,), (tangents,))[0][1]

    def without_derivative(self, x: Native) -> Native:
        return _constant(x)

    def nan_unless_zero(self, x: Native) -> Native:
        # The one public way to give a linear function a transpose of our own.
        return lax.custom_linear_solve(
            lambda y: y, x, lambda _, y: jnp.where(y == 0, y, jnp.nan), symmetric=True
        )

    def is_recording(self, x: Native) -> bool:
        # JAX exports only one of the classes that carry a tangent. Other tracers have no values.
        return isinstance(x, jax.core.Tracer) and hasattr(x, "tangent")

    def may_differentiate(self, x: Native) -> bool:
        return isinstance(x, jax.core.Tracer)

    def with_derivatives_of(self, model: Function, quick: Function, *arrays: Native) -> Native:
        function = jax.custom_jvp(lambda *operands: quick(*operands))
        function.defjvp(lambda operands, tangents: jax.jvp(model, operands, tangents))
        return function(*arrays) if any(map(self.may_differentiate, arrays)) else quick(*arrays)

    def trace_abstractly(self, function: Function, arguments: list[tuple[Any, Any]]) -> None:
        scope = export.SymbolicScope()
        symbols = (export.symbolic_shape(f"n{i}", scope=scope)[0] for i in itertools.count())
        abstract = [
            jax.ShapeDtypeStruct([next(symbols) if n is None else n for n in shape], dtype)
            for shape, dtype in arguments
        ]
        jax.eval_shape(function, *abstract)

    def needs_values(self, error: Exception) -> bool:
        return isinstance(error, _NEEDS_VALUES) or isinstance(error.__cause__, _NEEDS_VALUES)
