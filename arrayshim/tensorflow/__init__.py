"""The Array API standard on TensorFlow's tensors and variables, and nothing beyond it."""

import tensorflow as _tf

from .._module import hide_from_autograph as _hide_from_autograph
from .._module import publish as _publish
from .._module import require_version as _require_version

_require_version("tensorflow", _tf.__version__, "2.22")

from . import fft, linalg
from ._backend import backend as __backend__
from ._binary import *
from ._creation import *
from ._manipulation import *
from ._products import *
from ._sorting import *
from ._statistics import *
from ._unary import *

_publish(globals())
_hide_from_autograph(*globals().values())
