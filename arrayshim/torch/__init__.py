"""The Array API standard on PyTorch tensors. A function not defined here is PyTorch's own."""

import torch as _torch

from .._module import publish as _publish
from .._module import require_version as _require_version

_require_version("torch", _torch.__version__, "2.13")

from . import fft, linalg
from ._backend import backend as __backend__
from ._binary import *
from ._creation import *
from ._manipulation import *
from ._products import *
from ._sorting import *
from ._statistics import *
from ._unary import *

_publish(globals(), fall_through=_torch)

# torch.compile cannot trace the building of a namespace, so it must find these ready.
from .._precision.narrowing import narrow as _narrow
from .._precision.variable import register as _register
from .._wrapped.api import wrapped as _wrapped

_register(_wrapped(_narrow(__backend__.xp)).__backend__)  # type: ignore[attr-defined]
