"""The public names, gathered for `__init__` to load on first use."""

from ._dispatch import array_namespace
from ._helpers import (
    device,
    is_array_api_obj,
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
from ._inference.api import infer
from ._inference.spec import Spec
from ._interchange import move_to, to_numpy
from ._module import hide_from_autograph
from ._namespace import Namespace
from ._precision.narrowing import narrow
from ._precision.scope import autocast
from ._precision.variable import AutoCastVariable
from ._types import RESULT_TUPLES as RESULT_TUPLES
from ._wrapped.api import unwrap, wrap, wrapped
from ._wrapped.array import Array

get_namespace = array_namespace

__all__ = [
    "Array",
    "AutoCastVariable",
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
    "size",
    "to_device",
    "to_numpy",
    "unwrap",
    "wrap",
    "wrapped",
]

hide_from_autograph(*globals().values())
