"""The Fourier transform extension on Dask."""

from ..._assembly.public_modules import publish as _publish
from ..._backends.dask import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY, "fft")
