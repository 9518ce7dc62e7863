"""The namespace, assembled from the declarations of the modules beside this one."""

import jax.numpy as jnp

from . import (
    creation,
    determinants,
    elementwise,
    fft,
    linalg,
    manipulation,
    products,
    statistics,
    unary,
)
from .backend import declare

xp = declare.assemble({None: jnp, "linalg": jnp.linalg, "fft": jnp.fft})
