"""The Array API standard on CuPy arrays, and CuPy's other names."""

from .._assembly.public_modules import publish as _publish
from .._backends.cupy import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY)
