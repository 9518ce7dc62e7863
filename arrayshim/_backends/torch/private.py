"""What we need of PyTorch that it does not promise to keep, or that older releases lack."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator

import torch
from torch.autograd import forward_ad

from ..._core.private import private

RELEASE = tuple(map(int, torch.__version__.split(".")[:2]))
_LOOK = "look into the tensors of `torch.func`"

are_transforms_active = private(
    "torch._C:_are_functorch_transforms_active",
    "take its quickest paths, or compile with `jit`",
    lambda: True,
)
is_transformed = private("torch._C:_functorch.is_functorch_wrapped_tensor", _LOOK, lambda x: False)
is_batched = private("torch._C:_functorch.is_batchedtensor", _LOOK, lambda x: False)
is_tracking = private("torch._C:_functorch.is_gradtrackingtensor", _LOOK, lambda x: False)
unwrapped = private("torch._C:_functorch.get_unwrapped", _LOOK)
register_container = private(
    "torch.utils._pytree:register_pytree_node",
    "pass wrapped arrays through `torch.func`",
    lambda *args: None,
)
_has_level = (
    private("torch.autograd.forward_ad:_current_level", "take its quickest paths", False)
    is not False
)
_tracing = threading.RLock()


def is_forward() -> bool:
    """Whether forward mode may be on. Its level is negative outside `jvp` and `dual_level`."""
    return not _has_level or forward_ad._current_level >= 0


@contextlib.contextmanager
def as_compiling() -> Iterator[None]:
    """Our mends for Inductor's faults ask `is_compiling()`, which `make_fx` does not set."""
    with _tracing:
        before, torch.compiler._is_compiling_flag = torch.compiler.is_compiling(), True
        try:
            if not torch.compiler.is_compiling():
                raise NotImplementedError("With this release of PyTorch, arrayshim has no `jit`.")
            yield
        finally:
            torch.compiler._is_compiling_flag = before
