"""The Fourier transform extension on NumPy."""

from .._assembly.public_modules import publish as _publish
from .._backends.numpy import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY, "fft")
