"""PyTorch."""

import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from ..._core.libraries import PACKAGE, Library, imported, is_interpreted


class TorchLibrary(Library):
    name = "torch"
    title = "PyTorch"
    module = "torch"
    array_types = ("Tensor",)
    own_namespace = "torch"
    our_namespace = f"{PACKAGE}.torch"
    oldest_version = "2.6"
    has_quick_lookups = True

    def namespace(self) -> Any:
        from ... import torch  # torch.compile can trace this statement, but not importlib

        return torch

    def extras(self) -> Any:
        from .extras import functions

        return functions

    def is_interpreting(self) -> bool:
        return sys.modules["torch"].compiler.is_dynamo_compiling()

    def is_replaying(self) -> bool:
        from .private import backward_pass

        return backward_pass() != -1

    def mark(self, function: Any, plain: Callable[..., Any] | None) -> None:
        if plain is not None:  # torch.compile would recompile whenever a cache grows
            function._torchdynamo_inline = plain


# torch.compile must not read `sys.modules`: it iterates over it, and fails if a thread imports.
# Nor can a function that it runs for a constant give a module, so that one leaves it here.
_modules = SimpleNamespace()


def _fetch(name: str) -> str:
    setattr(_modules, attribute := name.replace(".", "_"), imported(name))
    return attribute


_fetch._dynamo_marked_constant = True  # type: ignore[attr-defined]
LIBRARY = TorchLibrary()
LIBRARY.mark(imported, lambda name: getattr(_modules, _fetch(name)))
LIBRARY.mark(is_interpreted, lambda: True)
