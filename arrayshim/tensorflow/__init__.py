"""The Array API standard on TensorFlow's tensors and variables."""

from .._assembly.public_modules import publish as _publish
from .._backends.tensorflow import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY)
