"""The Fourier transform extension on NumPy."""

from .._assembly.faces import publish as _publish
from .._backends.numpy import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY, "fft")
