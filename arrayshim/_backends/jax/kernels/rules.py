"""Building a function from a formula for its value and rules for its derivatives."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Collection
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.custom_derivatives import SymbolicZero

from ...._core.naming import named
from ...._core.types import DType, Native
from ..backend import dtypes

Function = Callable[..., Native]


def with_rules(formula: Function, *rules: Function) -> Function:
    """`rule(tangent, value, *operands)` gives the change in the value that one operand makes."""
    function = jax.custom_jvp(lambda *operands: formula(*operands))

    def forward(operands: tuple[Native, ...], tangents: tuple[Any, ...]) -> tuple[Native, Native]:
        value = function(*operands)
        changes = [
            rule(tangent, value, *operands)
            for rule, tangent in zip(rules, tangents, strict=True)
            if not isinstance(tangent, SymbolicZero)  # zeros times an infinite slope are NaN
        ]
        return value, functools.reduce(operator.add, changes)

    function.defjvp(forward, symbolic_zeros=True)
    return function


def differentiated_as(model: Function, formula: Function) -> Function:
    """The value of `formula`, with the derivatives of another version of the same function."""
    function = jax.custom_jvp(lambda x: formula(x))
    function.defjvp(lambda xs, tangents: (function(*xs), jax.jvp(model, xs, tangents)[1]))
    return function


def on_dtypes(chosen: Collection[DType], own: Function, mended: Function) -> Function:
    """`own`, unless its result has a chosen dtype. `mended` gets operands like that result."""

    def function(*operands: Native) -> Native:
        like = jax.eval_shape(own, *operands)
        if like.dtype not in chosen:
            return own(*operands)
        return mended(*jnp.broadcast_arrays(*[_promoted(x, like) for x in operands]))

    return function


def _promoted(x: Native, like: Any) -> Native:
    if x.dtype != like.dtype and like.weak_type:  # a cast would make it strong
        x = x * (1 + 0j if like.dtype in dtypes.complex else 1.0)
    return x if x.dtype == like.dtype else lax.convert_element_type(x, like.dtype)


def as_one_call(name: str, kernel: Function) -> Function:
    """Jitted, so that a mend is one pass, and what it asks about dtypes is asked only once."""
    return jax.jit(named(name, lambda *operands: kernel(*operands)), inline=True)
