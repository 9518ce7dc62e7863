"""Ways into a definition: with PyTorch's keywords, such as `out=` and `dim=`, or past it."""

from __future__ import annotations

from collections.abc import Callable
from types import MethodType
from typing import Any

import torch
from torch.compiler import is_dynamo_compiling

from ..._core.standard import EXTENSIONS
from ..._core.types import Native
from ..._functions import DEFINITIONS
from .backend import backend, checked, declare

Function = Callable[..., Any]

_STANDARD_NAMES = {"dim": ("axis", "axes"), "keepdim": ("keepdims",)}


def _written(out: Any, result: Any) -> Any:
    if isinstance(result, tuple):
        return type(result)(*[_written(*pair) for pair in zip(out, result, strict=True)])
    if not torch.can_cast(result.dtype, out.dtype):
        raise TypeError(f"A {result.dtype} result cannot be written to a {out.dtype} `out`.")
    return (out if out.shape == result.shape else out.resize_(result.shape)).copy_(result)


def with_keywords(
    ours: Function,
    own: Function | None,
    standard: tuple[str, ...],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Native:
    """Serve `out=`, `dim=` and `keepdim=` from `ours`, and leave a call with others to `own`."""
    options = dict(kwargs)
    out = options.pop("out", None)
    for alias, names in _STANDARD_NAMES.items():
        for name in names:
            if alias in options and name in standard:
                options[name] = options.pop(alias)
    has_others = any(key not in standard for key in options)
    result = (own if own and has_others else ours)(*args, **options)
    return result if out is None else _written(out, result)


def with_signature_of(name: str, function: Function) -> Function:
    vars(function)["__wrapped__"] = MethodType(DEFINITIONS[name].body, backend)
    return function


def with_own_keywords(name: str, own: Function | None = None) -> Function:
    """The function as defined, `with_keywords`."""
    definition = DEFINITIONS[name]
    standard = definition.keywords
    extension = definition.chapter if definition.chapter in EXTENSIONS else None

    def function(*args: Any, **kwargs: Any) -> Native:
        ours = getattr(getattr(checked, extension) if extension else checked, name)
        for key in kwargs:
            if key not in standard:
                return with_keywords(ours, own, standard, args, kwargs)
        return ours(*args, **kwargs)

    return with_signature_of(name, function)


def quick(attempt: Function, own: Function | None = None) -> Function:
    """Declare a quick way for the common calls of the function that has its name.

    Where it gives None or raises, the call goes to the definition, whose checks say what is wrong.
    """
    name = attempt.__name__
    standard, general = frozenset(DEFINITIONS[name].keywords), with_own_keywords(name, own)

    def function(*args: Any, **kwargs: Any) -> Native:
        # Dynamo cannot catch an operator's error.
        if (not kwargs or standard.issuperset(kwargs)) and not is_dynamo_compiling():
            try:
                if (result := attempt(*args, **kwargs)) is not None:
                    return result
            except (AttributeError, IndexError, RuntimeError, TypeError, ValueError):
                pass
        return general(*args, **kwargs)

    declare.overrides(**{name: with_signature_of(name, function)})
    return attempt


def take_own_keywords(**own: Function | None) -> None:
    """Let each of these functions take PyTorch's keywords."""
    declare.overrides(**{name: with_own_keywords(name, function) for name, function in own.items()})
