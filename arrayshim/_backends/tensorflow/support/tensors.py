"""Tensors from variables and from Python values, and checks that also work in a graph."""

from __future__ import annotations

import contextlib
import functools
import math
import re
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import tensorflow as tf

from ...._core import host
from ...._core.backend import NO_CONTEXT
from ...._core.types import Device, DType, Native
from ..private import barrier, xla_context

# Unlike `tf.add` and its kind, these ops are the same whether or not NumPy mode is on.
ops = tf.raw_ops


def tensor(x: object) -> Native:
    """A tensor as it is, and a variable's present value. Variables have no `ndim`."""
    if isinstance(x, tf.Tensor):
        return x
    if isinstance(x, tf.Variable):
        return tf.convert_to_tensor(x)
    raise TypeError(
        f"Expected a TensorFlow tensor or variable, but got {type(x).__name__}. "
        "Convert it with xp.asarray()."
    )


def op(name: str) -> Callable[..., Native]:
    """An op of one or two operands, which takes them by position."""
    own = getattr(ops, name)
    return lambda x, y=None: own(x=x) if y is None else own(x=x, y=y)


def refuse(x: Native, *others: Native) -> NoReturn:
    """For a dtype without a kernel, which a graph may find out only when it runs."""
    raise TypeError(f"It does not take {x.dtype.name}.")


def constant(value: Any, dtype: DType) -> Native:
    """Python numbers as a tensor."""
    # TensorFlow caches Python scalars by equality, and would give -0.0 for 0.0 ever after.
    with np.errstate(over="ignore"):
        return tf.constant(np.array(value, dtype.as_numpy_dtype))


@functools.cache
def full_name(device: str) -> str:
    """A device as an eager tensor spells it."""
    local = tf.DeviceSpec(job="localhost", replica=0, task=0, device_index=0)
    return local.make_merged_spec(tf.DeviceSpec.from_string(device)).to_string()


def devices() -> tuple[Device, ...]:
    return tuple([full_name(device.name) for device in tf.config.list_logical_devices()])


def has_gpu() -> bool:
    return any(":GPU:" in device for device in devices())


@functools.cache
def memory() -> float:
    """The most bytes that a tensor could take, if that can be told."""
    return host.memory() if devices() == (full_name("CPU:0"),) else math.inf


def placed(device: Device | None) -> contextlib.AbstractContextManager[Any]:
    if device is None:  # `tf.device(None)` would cancel the caller's own scope
        return NO_CONTEXT
    # For a device that is missing, TensorFlow would quietly pick another.
    if not isinstance(device, str) or full_name(device) not in devices():
        raise ValueError(f"TensorFlow has no device {device!r}, only {devices()}.")
    return tf.device(device)


def is_compiling() -> bool:
    return not tf.executing_eagerly() and xla_context() is not None


def require(condition: Native, error: Exception, x: Native) -> Native:
    """`x`, if the condition holds everywhere. A graph checks when it runs, and XLA cannot."""
    # https://github.com/tensorflow/tensorflow/issues/115254
    holds = tf.reduce_all(condition)
    if tf.executing_eagerly():
        if not holds:
            raise error
        return x
    if is_compiling():
        return x
    with tf.control_dependencies([ops.Assert(condition=holds, data=[str(error)])]):
        return tf.identity(x)


def require_of_sizes(condition: Native, error: Exception, x: Native) -> Native:
    """`require` for a condition on sizes. XLA knows those, and so can refuse to compile."""
    if not is_compiling():
        return require(condition, error, x)
    length = tf.cast(tf.reduce_all(condition), tf.int32)
    name = re.sub(r"\W+", "_", str(error))  # which is all of ours that its message will show
    with tf.control_dependencies([tf.reshape(tf.zeros(1), [length], name=name)]):
        return tf.identity(x)


def opaque(x: Native) -> Native:
    """`x`, hidden from the graph optimisers.

    They drop `+ 0`, replace `* 0` by 0, divide by multiplying with a reciprocal, and turn `** 0.5`
    into a square root. Each of those changes some results.
    """
    if tf.executing_eagerly():
        return x
    if not is_compiling():
        return ops.PlaceholderWithDefault(input=x, shape=x.shape)
    return tf.grad_pass_through(lambda x: barrier(x)[0])(x)
