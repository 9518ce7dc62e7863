"""The linear algebra extension on JAX."""

from .._assembly.public_modules import publish as _publish
from .._backends.jax import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY, "linalg")
