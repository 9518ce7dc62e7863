"""The Fourier transform extension on PyTorch."""

from .._assembly.faces import publish as _publish
from .._backends.torch import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY, "fft")
