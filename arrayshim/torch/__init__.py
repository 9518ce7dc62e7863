"""The Array API standard on PyTorch tensors, and PyTorch's other names."""

from .._assembly.public_modules import publish as _publish
from .._backends.torch import LIBRARY as _LIBRARY
from .._core.libraries import build_ahead as _build_ahead

_publish(globals(), _LIBRARY)
_build_ahead(_LIBRARY)  # torch.compile cannot trace the building of a layer, so it must be ready
