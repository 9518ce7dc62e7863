"""The Array API standard on Dask arrays, mostly as `arrayshim.numpy` applied to their blocks."""

import dask as _dask
import dask.array as _da

from ..._module import publish as _publish
from ..._module import require_version as _require_version

_require_version("dask", _dask.__version__, "2025.9")

from . import fft, linalg
from ._backend import backend as __backend__
from ._creation import *
from ._elementwise import *
from ._indexing import take, take_along_axis
from ._manipulation import *
from ._products import *
from ._sorting import *
from ._statistics import *

# The scalar types, as in Dask itself: they compare equal to dtypes and can be called.
globals().update({name: dtype.type for name, dtype in __backend__.dtypes.by_name.items()})
_publish(globals(), fall_through=_da)
