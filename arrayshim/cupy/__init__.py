"""The Array API standard on CuPy arrays, and CuPy's other names."""

from .._assembly.faces import publish as _publish
from .._backends.cupy import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY)
