"""The Fourier transform extension on MLX."""

from .._assembly.faces import publish as _publish
from .._backends.mlx import LIBRARY as _LIBRARY
from .._old_pickles import Functions as _Transforms  # noqa: F401 (pickles of format 1 name it)

_publish(globals(), _LIBRARY, "fft")
