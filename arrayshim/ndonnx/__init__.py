"""The Array API standard on ndonnx arrays, as far as ONNX can express it."""

from .._assembly.public_modules import publish as _publish
from .._backends.ndonnx import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY)
