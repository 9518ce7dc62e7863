"""The Array API standard on JAX arrays. A function not defined here is that of `jax.numpy`."""

import jax as _jax

from .._module import publish as _publish
from .._module import require_version as _require_version

_require_version("jax", _jax.__version__, "0.8")

from . import fft, linalg
from ._backend import backend as __backend__
from ._creation import *
from ._elementwise import *
from ._manipulation import *
from ._statistics import *

# The scalar types, as in jax.numpy itself: they compare equal to dtypes and can be called.
globals().update({name: getattr(_jax.numpy, name) for name in __backend__.dtypes.by_name})
_publish(globals(), fall_through=_jax.numpy)
