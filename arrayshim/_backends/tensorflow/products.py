"""The main namespace's linear algebra."""

from __future__ import annotations

import tensorflow as tf

from ..._core.shapes import broadcast_shapes
from ..._core.types import Native
from ..._formulas.manipulation import Manipulation
from ..._formulas.products import Products
from .backend import backend, dtypes
from .shape import shape_of
from .tensors import on_tensors, tensor

_products = Products(backend)
_WITH_KERNEL = dtypes.inexact | dtypes.among("int32", "int64")

matrix_transpose = on_tensors(Manipulation(backend).matrix_transpose)
tensordot = on_tensors(_products.tensordot)
vecdot = on_tensors(_products.vecdot)


@on_tensors
def matmul(x1: Native, x2: Native, /) -> Native:
    """The matrix product."""
    if x1.dtype != tensor(x2).dtype:
        x1, x2 = _products.promote(x1, x2)
    if x1.dtype not in _WITH_KERNEL:  # wrapping round in 64 bits leaves the low bits right
        return _products.cast(matmul(tf.cast(x1, tf.int64), tf.cast(x2, tf.int64)), x1.dtype)
    shape1, shape2 = shape_of(x1), shape_of(x2)
    if not shape1 or not shape2:
        raise ValueError("matmul() needs arrays of at least one dimension.")
    if len(shape2) == 1:
        return tf.squeeze(matmul(x1, tf.expand_dims(x2, 1)), -1)
    if len(shape1) == 1:
        return tf.squeeze(matmul(tf.expand_dims(x1, 0), x2), -2)
    _products.require_same_size("matmul", shape1[-1], shape2[-2])
    broadcast_shapes(shape1[:-2], shape2[:-2])
    return tf.linalg.matmul(x1, x2)
