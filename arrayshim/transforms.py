"""Compilation, derivatives, mapping and control flow, by the backend that the arguments are of."""

from ._core.libraries import mark as _mark
from ._transforms.compiling import jit
from ._transforms.control import cond, scan, while_loop
from ._transforms.custom import custom_jvp, custom_vjp
from ._transforms.derivatives import (
    grad,
    hessian,
    jacobian,
    jvp,
    stop_gradient,
    value_and_grad,
    vjp,
)
from ._transforms.mapping import vmap

__all__ = [
    "cond",
    "custom_jvp",
    "custom_vjp",
    "grad",
    "hessian",
    "jacobian",
    "jit",
    "jvp",
    "scan",
    "stop_gradient",
    "value_and_grad",
    "vjp",
    "vmap",
    "while_loop",
]

for _name in __all__:
    globals()[_name].__module__ = __name__  # so that a pickle names nothing private
    _mark(globals()[_name])
