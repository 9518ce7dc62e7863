"""Gradients and compilation: all that the standard leaves out, and the only backend branches.

Native arrays cross each library's transform, and are wrapped again on the other side.
"""

from collections.abc import Callable
from typing import Any

import arrayshim
from arrayshim import Array, unwrap, wrap

Function = Callable[..., Any]


def _through(transform: Callable[[Function], Function], function: Function) -> Function:
    transformed = transform(lambda *args: unwrap(function(*wrap(args))))
    return lambda *args: wrap(transformed(*unwrap(args)))


def gradient(function: Function, like: Array) -> Function:
    """Turn `(weights, ...) -> (loss, extra)` into `(weights, ...) -> (gradients, extra)`."""
    native = unwrap(like)
    if arrayshim.is_torch_array(native):
        import torch

        return _through(lambda f: torch.func.grad(f, has_aux=True), function)
    if arrayshim.is_jax_array(native):
        import jax

        return _through(lambda f: jax.grad(f, has_aux=True), function)
    if arrayshim.is_tensorflow_array(native):
        return _through(_tensorflow_gradient, function)
    if arrayshim.is_mlx_array(native):
        return _through(_mlx_gradient, function)
    raise NotImplementedError(f"{type(native)} has no gradients. Evaluate and predict only.")


def _tensorflow_gradient(function: Function) -> Function:
    import tensorflow as tf

    def differentiated(weights: Any, *args: Any) -> Any:
        with tf.GradientTape() as tape:
            tape.watch(weights)
            loss, extra = function(weights, *args)
        return tape.gradient(loss, weights, unconnected_gradients="zero"), extra

    return differentiated


def _mlx_gradient(function: Function) -> Function:
    import mlx.core as mx

    def differentiated(*args: Any) -> Any:
        (_, extra), gradients = mx.value_and_grad(function)(*args)
        return gradients, extra

    return differentiated


def compiled(function: Function, like: Array) -> Function:
    """`function` through the compiler for arrays like this one, or as it is if there is none."""
    native = unwrap(like)
    if arrayshim.is_torch_array(native):
        import torch

        # Unless isolated, all closures of one function share one limit of eight compilations.
        options = {"fullgraph": True, "dynamic": False, "isolate_recompiles": True}
        return _through(lambda f: torch.compile(f, **options), function)
    if arrayshim.is_jax_array(native):
        import jax

        return _through(jax.jit, function)
    if arrayshim.is_tensorflow_array(native):
        import tensorflow as tf

        return _through(lambda f: tf.function(f, autograph=False), function)
    if arrayshim.is_mlx_array(native):
        import mlx.core as mx

        return _through(mx.compile, function)
    return function
