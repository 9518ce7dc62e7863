"""The linear algebra extension on CuPy."""

from .._assembly.public_modules import publish as _publish
from .._backends.cupy import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY, "linalg")
