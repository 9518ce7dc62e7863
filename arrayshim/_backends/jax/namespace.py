"""The namespace, assembled from the declarations beside it."""

import jax.numpy as jnp

from . import fast_paths, kernels
from .backend import declare

xp = declare.assemble({None: jnp, "linalg": jnp.linalg, "fft": jnp.fft})
