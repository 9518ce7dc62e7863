"""The linear algebra extension on PyTorch."""

from .._assembly.public_modules import publish as _publish
from .._backends.torch import LIBRARY as _LIBRARY

_publish(globals(), _LIBRARY, "linalg")
