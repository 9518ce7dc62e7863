"""Rules for mx.grad and mx.vmap, for operations that MLX gives none."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import mlx.core as mx

from ...._core.types import Native
from .tracing import pinned_if_shapeless

Arrays = tuple[Native, ...]


def as_tuple(items: Any) -> tuple[Any, ...]:
    """MLX hands a rule a lone argument or result bare."""
    return tuple(items) if isinstance(items, tuple | list) else (items,)


def mapped_first(inputs: Any, axes: Any) -> list[Native]:
    """The inputs of a vmap rule, each with the mapped axis in front."""
    pairs = list(zip(as_tuple(inputs), as_tuple(axes), strict=True))
    count = next(x.shape[axis] for x, axis in pairs if axis is not None)
    return [
        mx.broadcast_to(x, (count, *x.shape)) if axis is None else mx.moveaxis(x, axis, 0)
        for x, axis in pairs
    ]


def with_new_axes(x: Native, ascending: list[int]) -> Native:
    """mx.expand_dims, which loses track of the mapped axis if it is given several at once."""
    return functools.reduce(mx.expand_dims, ascending, x)


@mx.custom_function
def joined(real: Native, imag: Native) -> Native:
    return mx.stack([real, imag], axis=-1).view(mx.complex64).squeeze(-1)


@joined.vjp
def _joined_vjp(parts: Any, cotangent: Native, output: Native) -> tuple[Native, Native]:
    return mx.real(cotangent), mx.imag(cotangent)  # `view` has no derivative


@joined.jvp
def _joined_jvp(parts: Any, tangents: Any) -> Native:
    return joined(*[mx.zeros_like(parts[0]) if t is None else t for t in tangents])


@joined.vmap
def _joined_vmap(parts: Any, axes: Any) -> tuple[Native, int]:
    return joined(*mapped_first(parts, axes)), 0  # MLX's default would lose the other two rules


@mx.custom_function
def selected(condition: Native, x1: Native, x2: Native) -> Native:
    """mx.where for arrays of one shape. Its own derivatives multiply by 0, which keeps a NaN."""
    return mx.where(condition, x1, x2)


@selected.vjp
def _selected_vjp(inputs: Any, cotangent: Native, output: Native) -> Arrays:
    condition, zeros = inputs[0], mx.zeros_like(cotangent)
    sides = selected(condition, cotangent, zeros), selected(condition, zeros, cotangent)
    return mx.zeros_like(condition), *sides


@selected.jvp
def _selected_jvp(inputs: Any, tangents: Any) -> Native:
    return selected(
        inputs[0], *[mx.zeros_like(inputs[1]) if t is None else t for t in tangents[1:]]
    )


@selected.vmap
def _selected_vmap(inputs: Any, axes: Any) -> tuple[Native, int]:
    return selected(*mapped_first(inputs, axes)), 0


def with_derivative(
    own: Callable[..., Any], derivative: Callable[..., Arrays]
) -> Callable[..., Arrays]:
    """`own`, giving a tuple and fit for every transform. It has to take any leading axes.

    `derivative(*inputs, *outputs, *tangents)` gives the tangents of the outputs.
    """
    function: Any = mx.custom_function(lambda *inputs: as_tuple(own(*inputs)))

    @function.jvp
    def forward(inputs: Any, tangents: Any) -> Arrays:
        inputs = as_tuple(inputs)
        pairs = zip(inputs, as_tuple(tangents), strict=True)
        tangents = [mx.zeros_like(x) if tangent is None else tangent for x, tangent in pairs]
        return derivative(*inputs, *function(*inputs), *tangents)

    @function.vjp
    def backward(inputs: Any, cotangents: Any, outputs: Any) -> Any:
        # The derivative is linear in the tangents, so MLX can transpose it.
        inputs = as_tuple(inputs)
        return mx.vjp(
            lambda *tangents: list(derivative(*inputs, *as_tuple(outputs), *tangents)),
            [mx.zeros_like(x) for x in inputs],
            list(as_tuple(cotangents)),
        )[1]

    @function.vmap
    def mapped(inputs: Any, axes: Any) -> tuple[Arrays, tuple[int, ...]]:
        outputs = function(*mapped_first(inputs, axes))
        return outputs, (0,) * len(outputs)

    return function


def decomposition(
    own: Callable[..., Any], derivative: Callable[..., Arrays]
) -> Callable[..., Arrays]:
    """`with_derivative`, on the CPU stream, where MLX requires its linear algebra to run."""

    def on_cpu(*inputs: Native) -> Any:
        with mx.stream(mx.cpu):
            return own(*inputs)

    function = with_derivative(on_cpu, derivative)
    return lambda *inputs: function(*map(pinned_if_shapeless, inputs))
