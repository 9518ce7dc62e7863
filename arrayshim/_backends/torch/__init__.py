"""PyTorch."""

import sys
from collections.abc import Callable
from typing import Any

from ..._core.libraries import PACKAGE, Library, is_interpreted


class TorchLibrary(Library):
    name = "torch"
    title = "PyTorch"
    module = "torch"
    array_types = ("Tensor",)
    own_namespace = "torch"
    our_namespace = f"{PACKAGE}.torch"
    oldest_version = "2.6"

    def namespace(self) -> Any:
        from ... import torch  # torch.compile can trace this statement, but not importlib

        return torch

    def beyond(self) -> Any:
        from .beyond import functions

        return functions

    def is_interpreting(self) -> bool:
        return sys.modules["torch"].compiler.is_dynamo_compiling()

    def mark(self, function: Any, plain: Callable[..., Any] | None) -> None:
        if plain is not None:  # torch.compile would recompile whenever a cache grows
            function._torchdynamo_inline = plain


LIBRARY = TorchLibrary()
LIBRARY.mark(is_interpreted, lambda: True)  # so that torch.compile need not read `sys.modules`
