"""What we need of PyTorch that it does not promise to keep, or that older releases lack."""

from __future__ import annotations

import functools
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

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
outside_transforms = private("torch._C:_DisableFuncTorch", _LOOK)
transform_level = private("torch._C:_functorch.maybe_current_level", _LOOK, lambda: None)
_transforms = private("torch._C:_functorch.get_interpreter_stack", _LOOK, lambda: None)
register_container = private(
    "torch.utils._pytree:register_pytree_node",
    "pass wrapped arrays through `torch.func`",
    lambda *args: None,
)
_has_level = (
    private("torch.autograd.forward_ad:_current_level", "take its quickest paths", False)
    is not False
)
_TRACES = "tell a trace from eager code"
_count_modes = private("torch._C:_len_torch_dispatch_stack", _TRACES)
_mode = private("torch._C:_get_dispatch_mode", _TRACES)
_modes = private("torch._C:_TorchDispatchModeKey", _TRACES)
backward_pass = private("torch._C:_current_graph_task_id", "guard `autocast`", lambda: -1)
forward_mode = private("torch.autograd.forward_ad:_set_fwd_grad_enabled", "follow a custom rule")


def is_forward() -> bool:
    """Whether forward mode may be on. Its level is negative outside `jvp` and `dual_level`."""
    return not _has_level or forward_ad._current_level >= 0


def is_compiling() -> bool:
    """Whether this thread is tracing. `torch.compiler.is_compiling` is one flag for all threads."""
    if is_dynamo_compiling():
        return True
    return _count_modes() > 0 and (_mode(_modes.FAKE) or _mode(_modes.PROXY)) is not None


def is_mapping() -> bool:
    return any(transform.key().name == "Vmap" for transform in _transforms() or ())


def version(x: torch.Tensor) -> int:
    """How often it has been written in place, under whichever transform."""
    own = 0 if x.is_inference() else x._version
    return own or (version(unwrapped(x)) if is_transformed(x) else 0)


def inductor() -> Any:
    return private("torch._inductor:compile", "compile a loop")


@functools.cache
def can_compile() -> bool:
    """`torch.compile` needs a Python that it knows, and a C++ compiler. These imports are slow."""
    try:
        private("torch._inductor.cpp_builder:get_cpp_compiler", "compile with `jit`")()
    except RuntimeError:
        return False
    return private("torch._dynamo:is_dynamo_supported", "compile with `jit`")()
