"""`arrayshim.transforms` on JAX."""

from __future__ import annotations

import functools
import operator
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from ...._core.backend import Gap
from ...._core.types import Native
from ...._formulas.flow import Arrays, Flow, Gated, Loss, Step, Test, Turn

_UNBOUNDED_GRADIENT = Gap(
    ("while_loop",),
    (),
    "when it is traced or mapped, its gradient needs a bound on the steps to keep",
    "Give `max_steps`",
)


def _closed(function: Any, state: Arrays) -> tuple[Any, Arrays]:
    """`function` with what it has captured as its first argument, and those arrays."""
    traced = jax.make_jaxpr(function)(state)
    return lambda held, state: jax.core.eval_jaxpr(traced.jaxpr, held, *state), traced.consts


class JaxFlow(Flow):
    gaps = (_UNBOUNDED_GRADIENT,)
    traces_scans = True

    def compiles_now(self, arrays: Arrays) -> bool:
        return True

    def compiled(self, function: Step) -> Step:
        return jax.jit(function)

    def value_and_gradients(self, loss: Loss, arrays: Arrays) -> tuple[Native, Arrays, Arrays]:
        try:
            (value, others), found = jax.value_and_grad(loss, has_aux=True)(arrays)
        except ValueError as error:
            if "Reverse-mode differentiation does not work for lax.while_loop" in str(error):
                raise self.gap("while_loop") from error
            raise
        return value, others, [x.conj() if x.dtype in self.dtypes.complex else x for x in found]

    def mapped(self, function: Step, arrays: Arrays) -> Arrays:
        return jax.vmap(function)(arrays)

    def branch(
        self, condition: Native, if_true: Gated, if_false: Gated, operands: Arrays
    ) -> Arrays:
        return lax.cond(condition, if_true(None), if_false(None), operands)

    def traced_loop(
        self, is_live: Native, test: Test, body: Gated, state: Arrays, limit: int | None
    ) -> Arrays:
        if limit is None:
            return lax.while_loop(test, body(None), state)
        (step, held), (tests, seen) = _closed(body(None), state), _closed(test, state)

        def until_done(held: Arrays, seen: Arrays, state: Arrays) -> Arrays:
            return lax.while_loop(
                lambda pair: (pair[0] < limit) & tests(seen, pair[1])[0],
                lambda pair: (pair[0] + 1, step(held, pair[1])),
                (jnp.zeros((), int), state),
            )[1]

        def to_the_limit(held: Arrays, seen: Arrays, state: Arrays) -> Arrays:
            """A scan can be differentiated in reverse."""

            def turn(state: Arrays, _: None) -> tuple[Arrays, None]:
                goes_on = tests(seen, state)[0]
                return lax.cond(goes_on, step, lambda _, state: state, held, state), None

            return lax.scan(turn, state, length=limit)[0]

        # Not a forward rule, since JAX cannot transpose a `cond` that was batched after it.
        function = jax.custom_vjp(until_done)
        function.defvjp(functools.partial(jax.vjp, to_the_limit), operator.call)
        return function(held, lax.stop_gradient(seen), state)

    def scan(self, turn: Turn, state: Arrays, xs: Arrays, length: Any) -> tuple[Arrays, Arrays]:
        return lax.scan(turn, state, xs, None if xs else length)
