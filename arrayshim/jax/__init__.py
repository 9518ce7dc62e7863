"""The Array API standard on JAX arrays, and JAX's other names."""

from .._assembly.public_modules import publish as _publish
from .._backends.jax import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY)
