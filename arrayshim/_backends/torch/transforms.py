"""PyTorch's transforms. Abstract evaluation runs on the meta device."""

from __future__ import annotations

import re
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.overrides import TorchFunctionMode

from ..._core.dispatch import is_wrapped
from ..._core.structures import leaves_of, map_structure
from ..._core.transforms import Flatten, Function, ScopedRead, Transforms, Unflatten, stale_scope
from . import private
from .private import are_transforms_active, is_compiling, is_forward

# What `__torch_function__` is given for each in-place operator, and that operator's name.
_IN_PLACE_OPERATORS = {
    **{"add_": "add", "sub_": "sub", "mul_": "mul", "div_": "truediv", "pow_": "pow"},
    **{"floor_divide_": "floordiv", "remainder_": "mod"},
    **{f"__i{stem}__": stem for stem in ("and", "or", "xor", "lshift", "rshift")},
}
_IN_PLACE = re.compile(r"__i\w+__|\w*[^_]_")


def may_be_transformed(x: Any) -> bool:
    """Whether `x` may carry a derivative, or stand for a whole batch."""
    return x.requires_grad or are_transforms_active() or is_forward()


def is_recording(x: Any) -> bool:
    if x.requires_grad and torch.is_grad_enabled():
        return True
    if are_transforms_active() and not is_compiling():
        if private.is_batched(x):  # which hides what it wraps
            return is_recording(private.unwrapped(x))
        if private.is_tracking(x) and is_recording(private.unwrapped(x)):
            return True
    # Forward mode ignores `no_grad`.
    return is_forward() and forward_ad.unpack_dual(x).tangent is not None


def _needs_values(error: Exception) -> bool:
    return isinstance(error, (RuntimeError, TypeError)) and bool(
        re.search(r"\bmeta\b|data-(in)?dependent", str(error), re.IGNORECASE)
    )


def _on_meta(x: Any) -> Any:
    if isinstance(x, torch.Tensor):
        return x if x.is_meta else x.detach().to("meta")
    return torch.device("meta") if isinstance(x, torch.device) else x


class _AllOnMeta(TorchFunctionMode):
    """Also moves the tensors that the function holds itself, such as weights."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        given = leaves_of((args, kwargs or {}))
        args, kwargs = map_structure(_on_meta, (args, kwargs or {}))
        pairs = list(zip(given, leaves_of((args, kwargs)), strict=True))
        if kwargs.get("device") is not None:
            kwargs["device"] = "meta"
        try:
            result = func(*args, **kwargs)
        except RuntimeError as error:
            shapes = [str(tuple(x.shape)) for x in args if isinstance(x, torch.Tensor)]
            if len(shapes) < 2 or _needs_values(error) or isinstance(error, NotImplementedError):
                raise
            # PyTorch names only the sizes that clash.
            raise RuntimeError(f"{error} (operands of shapes {' and '.join(shapes)})") from error
        # `model.count += 1` stores what the operator returns, which must not be the stand-in.
        is_in_place = "out" in kwargs or _IN_PLACE.fullmatch(getattr(func, "__name__", ""))
        return next((x for x, moved in pairs if is_in_place and moved is result), result)


def _on_function(cls: type, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
    """Makes `tensor += wrapped` write. Other operators then fall back on the reflected method."""
    name = getattr(func, "__name__", "")
    if kwargs or not isinstance(args[0], torch.Tensor):
        return NotImplemented
    if name in _IN_PLACE_OPERATORS and len(args) == 2:
        return args[1]._applied_to(args[0], _IN_PLACE_OPERATORS[name])
    if name in ("__getitem__", "__setitem__"):
        return func(*map_structure(lambda x: x._native if is_wrapped(x) else x, args))
    return NotImplemented


class TorchTransforms(Transforms):
    can_differentiate = can_infer = defers_checks = True
    can_compile = private.RELEASE >= (2, 13)  # an older Dynamo cannot read all of our code

    def register_container(self, cls: type, flatten: Flatten, unflatten: Unflatten) -> None:
        def flatten_to_list(container: Any) -> tuple[list[Any], Any]:
            children, context = flatten(container)
            return list(children), context

        private.register_container(
            cls, flatten_to_list, lambda children, context: unflatten(context, tuple(children))
        )
        cls.__torch_function__ = classmethod(_on_function)  # type: ignore[attr-defined]

    def gradients(self, function: Function, arrays: list[Any]) -> list[Any]:
        leaves = [x.detach().requires_grad_() for x in arrays]
        with torch.enable_grad():
            result = function(*leaves)
        if not result.requires_grad:
            return [torch.zeros_like(x) for x in arrays]
        found = torch.autograd.grad(result, leaves, materialize_grads=True)
        return [gradient.resolve_conj() for gradient in found]

    def trace_level(self) -> object:
        return private.transform_level()

    def is_recording(self, x: Any) -> bool:
        return is_recording(x)

    def require_fresh_scope(self, read: ScopedRead) -> None:
        # https://github.com/pytorch/pytorch/issues/84864
        if read.names_before - {read.name}:
            raise stale_scope("a checkpointed function or a backward hook")

    def may_differentiate(self, x: Any) -> bool:
        return may_be_transformed(x)

    def compile(self, function: Function) -> Function:
        # The "eager" backend traces as the others do, but needs no C++ compiler.
        return torch.compile(function, fullgraph=True, dynamic=False, backend="eager")

    def trace_abstractly(self, function: Function, arguments: list[tuple[Any, Any]]) -> None:
        with torch.device("meta"), _AllOnMeta():
            function(*[torch.empty(shape, dtype=dtype) for shape, dtype in arguments])

    def needs_values(self, error: Exception) -> bool:
        return _needs_values(error)
