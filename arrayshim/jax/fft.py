"""The Fourier transform extension on JAX."""

from .._assembly.faces import publish as _publish
from .._backends.jax import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY, "fft")
