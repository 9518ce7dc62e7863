"""The Array API standard on PyTorch tensors, and PyTorch's other names."""

from .._assembly.public_modules import publish as _publish
from .._backends.torch import LIBRARY as _LIBRARY
from .._layers.api import build_layers as _build_layers

_publish(globals(), _LIBRARY)
_build_layers(_LIBRARY.backend())  # torch.compile cannot trace that, so it must find them ready
