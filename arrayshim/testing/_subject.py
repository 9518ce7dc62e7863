"""The function that `check_portable` is given, and how to call it on each backend."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.dispatch import type_name
from .._core.structures import leaves_of, map_structure
from .._layers import api
from .._tools.interchange import move_to, to_numpy
from .._transforms.compiling import jit
from . import _libraries
from ._results import Path, flatten, is_array

_ARRAY = object()  # marks the place of an array among the arguments


class Subject:
    """One function and its arguments, with what it does on NumPy."""

    def __init__(self, fn: Callable[..., Any], args: tuple[Any, ...], wrap: bool) -> None:
        self.fn, self.wrap = fn, wrap
        arrays = [x for x in leaves_of(args) if is_array(x)]
        for x in arrays:
            if not isinstance(x, np.ndarray | np.generic):
                raise TypeError(f"check_portable() takes NumPy arrays, not {type_name(x)}.")
        if not arrays:
            raise TypeError("check_portable() needs a NumPy array among the function's arguments.")
        self.hosts = [np.array(x, subok=np.ma.is_masked(x)) for x in arrays]
        self.template = map_structure(lambda x: _ARRAY if is_array(x) else x, args)

        results = self.results(inputs := self.inputs("numpy"))
        self.left = [to_numpy(x).copy() for x in inputs]  # the inputs, after any write into them
        for leaf in results.values():
            if not isinstance(leaf, int | float | complex | None) and not is_array(leaf):
                raise TypeError(
                    "check_portable() compares arrays and numbers, in tuples, lists, dicts and "
                    f"dataclasses, but the function returned {type_name(leaf)}."
                )
        # A later run may write to a buffer that the function keeps.
        self.expected = {path: copy.copy(leaf) for path, leaf in results.items()}

    def inputs(self, name: str) -> list[Any]:
        """New arrays of a backend, as the function is to get them."""
        xp = _libraries.namespace(name)
        # Off its default device, array-api-strict refuses NumPy and arrays made without `device=`.
        device = _libraries.other_device(xp) if name == _libraries.STRICT else None
        arrays = [move_to(host.copy(), xp, device=device) for host in self.hosts]
        return self.given([_libraries.backend(name).split_up(x) for x in arrays])

    def given(self, natives: Any) -> list[Any]:
        return api.wrap(list(natives)) if self.wrap else list(natives)

    def _call(self, inputs: list[Any]) -> list[tuple[Path, Any]]:
        remaining = list(inputs)
        args = map_structure(lambda x: remaining.pop(0) if x is _ARRAY else x, self.template)
        return [(path, api.unwrap(leaf)) for path, leaf in flatten(self.fn(*args))]

    def results(self, inputs: list[Any]) -> dict[Path, Any]:
        return dict(self._call(inputs))

    def outcome_in(self, mode: str, name: str) -> tuple[dict[Path, Any], list[Any]]:
        """The results, and the inputs as the caller then has them."""
        inputs = self.inputs(name)
        transforms = _libraries.backend(name).transforms
        if mode != "compiled":
            with transforms.computing_forbidden() if mode == "lazy" else contextlib.nullcontext():
                return self.results(inputs), inputs

        return dict(jit(lambda *given: self._call(list(given)))(*inputs)), inputs
