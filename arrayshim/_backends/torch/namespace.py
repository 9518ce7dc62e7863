"""The namespace, assembled from the declarations beside it."""

import torch

from . import fast_paths, kernels
from .backend import declare

xp = declare.assemble({None: torch, "linalg": torch.linalg, "fft": torch.fft})
