"""The Array API standard on ndonnx arrays, as far as ONNX can express it. It has no other names."""

import ndonnx as _ndonnx

from .._module import publish as _publish
from .._module import require_version as _require_version

_require_version("ndonnx", _ndonnx.__version__, "0.23")

from . import fft, linalg
from ._backend import backend as __backend__
from ._creation import *
from ._elementwise import *
from ._manipulation import *
from ._sorting import *
from ._statistics import *

_publish(globals())
