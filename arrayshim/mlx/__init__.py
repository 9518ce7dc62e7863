"""The Array API standard on MLX arrays. Half precision apart, it has no other names."""

import mlx.core as _mx

from .._module import publish as _publish
from .._module import require_version as _require_version

_require_version("mlx", _mx.__version__, "0.32.5")

from . import fft, linalg
from ._backend import backend as __backend__
from ._creation import *
from ._elementwise import *
from ._manipulation import *
from ._products import *
from ._sorting import *
from ._statistics import *

_publish(globals())

# It can be looked up and asked for, but no array has it.
globals()["__all__"].remove("complex128")
