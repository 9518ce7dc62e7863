"""Whether a transform is tracing, which MLX shows only through how it behaves."""

from __future__ import annotations

import collections
import io
import itertools
import re

import mlx.core as mx

from ...._core.private import private
from ...._core.types import Native

buffer_size = private("mlx.core:get_array_buffer_size", "tell whether an array is evaluated")
_clock = itertools.count()
_time_of_trace = mx.compile(lambda x: next(_clock), shapeless=True)
_LONE = mx.array([0])


def is_traced(x: Native) -> bool:
    """Whether `x` derives from an argument of a running mx.grad, mx.jvp, mx.vmap or mx.compile.

    A compiled function is run afresh for such an array, and otherwise only once. So after
    mx.disable_compile() this holds for every array.
    """
    return next(_clock) < _time_of_trace(x) and next(_clock) < _time_of_trace(x)


def _escaped_tracer() -> Native:
    """An array that counts as traced under any transform, since none will clear its mark."""
    found = []
    mx.vjp(lambda x: found.append(x * 2) or x, [mx.array(0.0)], [mx.array(0.0)])  # type: ignore[func-returns-value]
    return found[0]


_TRACER = _escaped_tracer()


def is_inside_transform() -> bool:
    return is_traced(_TRACER)


def evaluate(x: Native) -> None:
    """`mx.eval`, which raises ValueError under mx.compile and mx.vmap, at no gradient's cost.

    The result of an inner mx.grad loses its mark as a tracer, and so evaluating it would cut it off
    from an outer one. MLX cuts nothing off while a backward rule runs.
    """
    if not is_inside_transform():
        return mx.eval(x)
    identity = mx.custom_function(lambda y: y)

    @identity.vjp
    def backward(y: Native, cotangent: Native, output: Native) -> Native:
        mx.eval(x)
        return cotangent

    mx.vjp(identity, [mx.array(0.0)], [mx.array(0.0)])


def is_differentiated(x: Native) -> bool:
    """Whether `x` is traced by mx.grad or mx.jvp, the only transforms that leave it its values."""
    if not is_traced(x):
        return False
    try:
        evaluate(x)
    except ValueError:
        return False
    try:
        mx.async_eval(mx.stop_gradient(x))  # which is refused only inside a transform
    except ValueError:
        return True
    return False


def is_shapeless() -> bool:
    """Whether the graph being built is to be run at other sizes too."""
    try:
        buffer_size(_LONE.max(0, True))  # any other graph leaves this step out
    except ValueError:
        return True
    return False


def counted(x: Native, axes: tuple[int, ...], keepdims: bool = False) -> Native:
    """How many elements go into each result of a reduction, as a shapeless graph can find it."""
    return mx.sum(mx.ones_like(mx.stop_gradient(x), mx.int64), axes, keepdims)


def pinned(x: Native) -> Native:
    """`x`, such that a shapeless graph raises when it is run with another shape for it."""
    shape = (1, *x.shape)
    # The first refuses another size of an axis, unless that is 1, and the second another total.
    return mx.where(True, mx.broadcast_to(x, shape), mx.reshape(x, shape)).squeeze(0)


def pinned_if_shapeless(x: Native) -> Native:
    return pinned(x) if is_shapeless() else x


def is_same_array(a: Native, b: Native) -> bool:
    """Whether two handles point at one array, which only a drawing of the graph shows."""
    drawings = io.StringIO(), io.StringIO()
    mx.export_to_dot(drawings[0], a, b)
    mx.export_to_dot(drawings[1], b, b)
    return drawings[0].getvalue() == drawings[1].getvalue()


def is_cut_off(x: Native) -> bool:
    """Whether every path from `x` to the start of its graph meets mx.stop_gradient."""
    drawing = io.StringIO()
    mx.export_to_dot(drawing, x)
    text, sources = drawing.getvalue(), collections.defaultdict(list)
    for source, target in re.findall(r'"?(\w+)"? -> "?(\w+)', text):
        sources[target].append(source)
    seen = set(re.findall(r'(\w+) \[label ="StopGradient"', text))
    waiting = re.findall(r'rank=sink; "(\w+)"', text)
    if not waiting:  # `x` is itself a start
        return False
    while waiting:
        if (node := waiting.pop()) not in seen:
            if node not in sources:
                return False
            seen.add(node)
            waiting += sources[node]
    return True
