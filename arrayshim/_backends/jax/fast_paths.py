"""Concrete arrays need no check for a trace, for a mask or for integers that would wrap."""

from __future__ import annotations

import jax
import jax.numpy as jnp

from ..._assembly.fast_paths import guarded, of_array, of_pair, reduction, unchanged, with_option
from ..._functions import DEFINITIONS
from .backend import declare, dtypes
from .kernels import elementwise, unary
from .private import ConcreteArray
from .support.devices import MAY_BE_CONSTANT

fast = declare.fast_path
_FULL = dtypes.among("float32", "float64")

for _name, _definition in DEFINITIONS.items():
    if not _definition.elementwise or _name in MAY_BE_CONSTANT.split():
        continue
    _kernel = (unary.KERNELS | elementwise.KERNELS).get(_name) or getattr(jnp, _name)
    if len(_definition.operands) == 1:
        fast(_name, of_array, _kernel)
    else:
        _kernel = getattr(jnp, _name) if _name in ("add", "subtract") else _kernel
        fast(
            _name,
            of_pair,
            _kernel,
            _FULL,
            is_ordinary=lambda n, _: type(n) is float,
            number_last=_kernel,
        )
fast(
    "clip",
    guarded,
    elementwise.clipped,
    when=lambda x, low, high: (
        type(x) is ConcreteArray and type(low) is type(high) is float and x.dtype in _FULL
    ),
)

fast("asarray", of_array, unchanged)
fast("permute_dims", with_option, jax.lax.transpose, option="axes", kinds=(tuple,))
fast("reshape", with_option, lambda x, shape: x.reshape(shape), option="shape", kinds=(tuple,))
for _name in ("all", "any", "argmax", "argmin", "mean", "prod", "sum"):
    fast(_name, reduction, getattr(jnp, _name), dtypes.among("bool") | _FULL, takes_keepdims=False)
fast("cumulative_sum", of_array, jax.jit(lambda x: declare.checked.cumulative_sum(x)))
fast("vector_norm", of_array, jax.jit(lambda x: declare.checked.linalg.vector_norm(x)), _FULL)
