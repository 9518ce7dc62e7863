"""The public names, gathered for `__init__` to load on first use."""

from types import FunctionType

from ._core.dispatch import array_namespace, is_array_api_obj
from ._core.errors import AxisError, GradientWarning
from ._core.libraries import PACKAGE, mark
from ._core.namespace import Namespace
from ._core.types import RESULT_TUPLES as RESULT_TUPLES
from ._layers.api import Path, narrow, unwrap, wrap, wrapped
from ._layers.autocast.scope import autocast
from ._layers.autocast.variable import AutoCastVariable
from ._layers.wrapped.array import Array
from ._tools.inference.api import infer
from ._tools.inference.spec import Spec
from ._tools.interchange import move_to, to_numpy
from ._tools.portable import portable
from ._tools.predicates import (
    device,
    is_array_api_strict_namespace,
    is_cupy_array,
    is_cupy_namespace,
    is_dask_array,
    is_dask_namespace,
    is_dpnp_array,
    is_dpnp_namespace,
    is_jax_array,
    is_jax_namespace,
    is_lazy_array,
    is_mlx_array,
    is_mlx_namespace,
    is_mparray_array,
    is_mparray_namespace,
    is_ndonnx_array,
    is_ndonnx_namespace,
    is_numpy_array,
    is_numpy_namespace,
    is_pydata_sparse_array,
    is_pydata_sparse_namespace,
    is_tensorflow_array,
    is_tensorflow_namespace,
    is_torch_array,
    is_torch_namespace,
    is_writeable_array,
    size,
    to_device,
)

get_namespace = array_namespace
__layers__ = Path()

__all__ = [
    "Array",
    "AutoCastVariable",
    "AxisError",
    "GradientWarning",
    "Namespace",
    "Spec",
    "array_namespace",
    "autocast",
    "device",
    "get_namespace",
    "infer",
    "is_array_api_obj",
    "is_array_api_strict_namespace",
    "is_cupy_array",
    "is_cupy_namespace",
    "is_dask_array",
    "is_dask_namespace",
    "is_dpnp_array",
    "is_dpnp_namespace",
    "is_jax_array",
    "is_jax_namespace",
    "is_lazy_array",
    "is_mlx_array",
    "is_mlx_namespace",
    "is_mparray_array",
    "is_mparray_namespace",
    "is_ndonnx_array",
    "is_ndonnx_namespace",
    "is_numpy_array",
    "is_numpy_namespace",
    "is_pydata_sparse_array",
    "is_pydata_sparse_namespace",
    "is_tensorflow_array",
    "is_tensorflow_namespace",
    "is_torch_array",
    "is_torch_namespace",
    "is_writeable_array",
    "move_to",
    "narrow",
    "portable",
    "size",
    "to_device",
    "to_numpy",
    "unwrap",
    "wrap",
    "wrapped",
]

for _name in __all__:
    globals()[_name].__module__ = PACKAGE  # so that a pickle names nothing private
    if isinstance(globals()[_name], FunctionType):
        mark(globals()[_name])
