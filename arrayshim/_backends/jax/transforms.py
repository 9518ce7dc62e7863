"""JAX's transforms. Abstract evaluation has a symbol for each unknown dimension."""

from __future__ import annotations

import itertools
from typing import Any

import jax
from jax import errors, export
from jax.extend.core import get_opaque_trace_state

from ..._core.transforms import Flatten, Function, ScopedRead, Transforms, Unflatten, stale_scope
from ..._core.types import Native

_NEEDS_VALUES = (
    errors.ConcretizationTypeError,
    errors.NonConcreteBooleanIndexError,
    errors.TracerArrayConversionError,
    errors.TracerIntegerConversionError,
)


class JaxTransforms(Transforms):
    can_compile = can_differentiate = can_infer = True
    infers_symbolically = defers_checks = True

    def register_container(self, cls: type, flatten: Flatten, unflatten: Unflatten) -> None:
        jax.tree_util.register_pytree_node(cls, flatten, unflatten)

    def compile(self, function: Function) -> Function:
        return jax.jit(function)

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

    def gradients(self, function: Function, arrays: list[Native]) -> list[Native]:
        found = jax.grad(lambda xs: function(*xs))(list(arrays))
        return [gradient.conj() for gradient in found]  # JAX gives d/da - d/db * 1j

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
