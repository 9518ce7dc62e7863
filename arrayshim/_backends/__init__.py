"""One package for each library, with all that is known of it.

`__init__` describes the library without importing it. `backend` holds its `Backend` and its
`declare`, the other modules declare its functions, and `namespace` assembles them.
"""

from .._core.libraries import register
from . import cupy, dask, jax, mlx, ndonnx, numpy, tensorflow, torch

# Arrays are tried in this order. A compiler that reads the search comes first, and so never has
# to look at the other libraries.
for _package in (torch, numpy, jax, cupy, dask, tensorflow, mlx, ndonnx):
    register(_package.LIBRARY)
