"""Whether a transform of PyTorch's is looking at a tensor."""

from __future__ import annotations

from typing import Any

import torch
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

from .. import private
from ..private import are_transforms_active, is_forward


def may_be_transformed(x: Any) -> bool:
    """Whether `x` may carry a derivative, or stand for a whole batch."""
    return x.requires_grad or are_transforms_active() or is_forward()


def is_recording(x: Any) -> bool:
    if x.requires_grad and torch.is_grad_enabled():
        return True
    if are_transforms_active() and not is_dynamo_compiling():
        if private.is_batched(x):  # which hides what it wraps
            return is_recording(private.unwrapped(x))
        if private.is_tracking(x) and is_recording(private.unwrapped(x)):
            return True
    # Forward mode ignores `no_grad`.
    return is_forward() and forward_ad.unpack_dual(x).tangent is not None
