"""The Fourier transform extension on MLX."""

from .._assembly.public_modules import publish as _publish
from .._backends.mlx import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY, "fft")
