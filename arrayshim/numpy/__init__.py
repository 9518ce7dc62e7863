"""The Array API standard on NumPy arrays. A function not defined here is NumPy's own."""

import numpy as _numpy

from .._module import publish as _publish
from .._module import require_version as _require_version

_require_version("numpy", _numpy.__version__, "2.1")

from . import fft, linalg
from ._backend import backend as __backend__
from ._creation import *
from ._elementwise import *
from ._manipulation import *
from ._searching import *
from ._sorting import *
from ._statistics import *

# The scalar types, as in NumPy itself: they compare equal to dtypes and can be called.
globals().update({name: dtype.type for name, dtype in __backend__.dtypes.by_name.items()})
result_type = _numpy.result_type  # it agrees with the lattice, and is written in C
_publish(globals(), fall_through=_numpy)
