"""The linear algebra extension on ndonnx."""

from .._assembly.public_modules import publish as _publish
from .._backends.ndonnx import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY, "linalg")
