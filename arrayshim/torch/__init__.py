"""The Array API standard on PyTorch tensors, and PyTorch's other names."""

from .._assembly.faces import publish as _publish
from .._backends.torch import LIBRARY as _LIBRARY
from .._layers.api import build_layers as _build_layers
from .._old_pickles import answer_for as _answer_for

_publish(globals(), _LIBRARY)
_build_layers(_LIBRARY.backend())  # torch.compile cannot trace that, so it must find them ready
_answer_for(__name__, "_binary _creation _manipulation _products _sorting _statistics _unary")
