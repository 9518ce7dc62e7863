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

xp = declare.assemble({None: torch, "linalg": torch.linalg, "fft": torch.fft})
