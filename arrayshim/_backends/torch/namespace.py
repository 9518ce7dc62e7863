"""The namespace, assembled from the declarations of the modules beside this one."""

import torch

from . import (
    binary,
    creation,
    determinant,
    fft,
    linalg,
    manipulation,
    norms,
    searching,
    statistics,
    unary,
)
from .backend import declare

# These overrides take long enough for a frame round them not to matter.
declare.diagnose(
    """arange broadcast_arrays conj cosh cumulative_prod cumulative_sum eye fft fftn hfft ifft ifftn
    ihfft irfft irfftn linspace meshgrid positive qr rfft rfftn round sinh std svd svdvals take var
    vecdot vector_norm"""
)
xp = declare.assemble({None: torch, "linalg": torch.linalg, "fft": torch.fft})
