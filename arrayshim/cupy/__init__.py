"""The Array API standard on CuPy arrays. A function not defined here is array-api-compat's."""

import cupy as _cupy

from .._module import require_version as _require_version

_require_version("cupy", _cupy.__version__, "14.2")

import array_api_compat.cupy as _compat

from . import fft, linalg
from ._backend import backend as __backend__
from ._creation import *
from ._devices import publish_on_devices as _publish_on_devices
from ._elementwise import *
from ._manipulation import *
from ._statistics import *

# The scalar types, as in CuPy itself: they compare equal to dtypes and can be called.
globals().update({name: dtype.type for name, dtype in __backend__.dtypes.by_name.items()})
_publish_on_devices(globals(), _compat, _cupy)
