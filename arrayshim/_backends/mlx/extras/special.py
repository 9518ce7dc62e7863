"""`arrayshim.special` on MLX, most of whose own kernels are too rough in one precision or both."""

import mlx.core as mx

from .declared import declare

declare.shortcut("_erf", mx.erf, mx.float64)
declare.shortcut("_erfinv", mx.erfinv, mx.float32)
declare.shortcut("_expit", mx.sigmoid, mx.float64)
