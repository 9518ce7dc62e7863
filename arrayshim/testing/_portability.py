"""`check_portable`."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._core.backend import Backend
from .._core.dispatch import array_namespace, is_array_api_obj, type_name
from .._core.foreign import backend_of
from .._core.naming import named
from .._core.structures import map_structure
from .._layers import api
from .._tools.interchange import move_to, to_numpy
from . import _blame, _libraries
from ._asserts import default_rtol, host_difference

_MODES = ("eager", "compiled", "lazy")
_NUMBER = (int, float, complex)
_ARRAY = object()  # marks the place of an array among the arguments


class Row(NamedTuple):
    backend: str
    mode: str
    outcome: str
    detail: str = ""
    line: _blame.Line | None = None


def check_portable(
    fn: Callable[..., Any],
    /,
    *numpy_args: Any,
    backends: str | Iterable[str] | None = None,
    modes: Iterable[str] = _MODES,
    wrap: bool = False,
    rtol: float | None = None,
    atol: float | None = None,
    check_dtype: bool = True,
) -> None:
    """Run `fn` on every installed backend, and print a table of how each run went.

    A run fails if it raises, changes an input, or differs from the run on NumPy. If any does, the
    table becomes the message of an AssertionError. NumPy arrays among the arguments are copied to
    each backend, and wrapped if `wrap` is true; other arguments are passed as they are.
    """
    __tracebackhide__ = True
    modes = (modes,) if isinstance(modes, str) else tuple(modes)
    if not set(modes) <= set(_MODES):
        raise ValueError(f"The modes are {', '.join(_MODES)}, not {modes}.")
    if backends is not None:
        names = _libraries.require(backends)
    else:
        names = _libraries.selections[-1] if _libraries.selections else _libraries.installed()
    runs = [(name, mode) for name in names for mode in _modes_of(name) if mode in modes]
    if not runs:
        raise ValueError(f"None of {', '.join(names)} has a mode among {modes}.")

    check = Check(fn, numpy_args, wrap, rtol, atol, check_dtype)
    rows = [check.row(name, mode) for name, mode in runs]
    failures = sum(row.outcome == "FAILED" for row in rows)
    title = f"check_portable({getattr(fn, '__name__', fn)}): {failures} of {len(rows)} runs failed"
    table = "\n".join([title, *map(_format, rows)])
    if failures:
        raise AssertionError(table)
    print(table)


def _modes_of(name: str) -> tuple[str, ...]:
    if _libraries.obstacle(name):
        return ("eager",)
    transforms = _backend(name).transforms
    if transforms.is_always_deferred:
        return ("lazy",)
    return ("eager", "compiled") if transforms.can_compile else ("eager",)


def _backend(name: str) -> Backend:
    return backend_of(_libraries.namespace(name))


def _format(row: Row) -> str:
    start = f"{row.backend:<17} {row.mode:<9} {row.outcome:<8} "
    texts = [str(text) for text in (row.line, row.detail) if text]
    return (start + ("\n" + " " * len(start)).join(texts)).rstrip()


def _leaves(structure: Any) -> list[Any]:
    if isinstance(structure, dict):
        structure = list(structure.values())
    if isinstance(structure, list | tuple):
        return [leaf for item in structure for leaf in _leaves(item)]
    return [] if structure is None else [structure]


def _is_array(x: Any) -> bool:
    return not isinstance(x, type) and is_array_api_obj(x)  # np.float32 has its instances' methods


def _library(x: Any) -> str:
    return backend_of(array_namespace(x)).library


def _summary(text: str) -> str:
    """Enough of a message for one row."""
    first, second, *_ = [*filter(None, map(str.strip, text.splitlines())), "", ""]
    summary = f"{first} {second}" if first.endswith(":") else first
    return summary if len(summary) <= 160 else summary[:157] + "..."


@dataclass
class Check:
    """One function and its arguments, with what it returns on NumPy."""

    fn: Callable[..., Any]
    args: tuple[Any, ...]
    wrap: bool
    rtol: float | None
    atol: float | None
    check_dtype: bool

    def __post_init__(self) -> None:
        self.hosts = [x for x in _leaves(self.args) if _is_array(x)]
        for x in self.hosts:
            if not isinstance(x, np.ndarray | np.generic):
                raise TypeError(f"check_portable() takes NumPy arrays, not {type_name(x)}.")
        if not self.hosts:
            raise TypeError("check_portable() needs a NumPy array among the function's arguments.")
        self.hosts = [np.array(x) for x in self.hosts]
        self.template = map_structure(lambda x: _ARRAY if _is_array(x) else x, self.args)
        self.expected = self.call(*self.inputs("numpy"))
        for leaf in self.expected:
            if not isinstance(leaf, _NUMBER) and not _is_array(leaf):
                raise TypeError(
                    "check_portable() compares arrays and numbers, in tuples, lists and dicts, "
                    f"but the function returned {type_name(leaf)}."
                )

    def inputs(self, name: str) -> list[Any]:
        xp = _libraries.namespace(name)
        # Off its default device, array-api-strict refuses NumPy and arrays made without `device=`.
        device = _libraries.other_device(xp) if name == _libraries.STRICT else None
        arrays = [move_to(host.copy(), xp, device=device) for host in self.hosts]
        arrays = [_backend(name).split_up(x) for x in arrays]
        return api.wrap(arrays) if self.wrap else arrays

    def call(self, *arrays: Any) -> list[Any]:
        remaining = list(arrays)
        args = map_structure(lambda x: remaining.pop(0) if x is _ARRAY else x, self.template)
        return api.unwrap(_leaves(self.fn(*args)))

    def run(self, name: str, mode: str, inputs: list[Any]) -> list[Any]:
        transforms = _backend(name).transforms
        if mode != "compiled":
            with transforms.computing_forbidden() if mode == "lazy" else contextlib.nullcontext():
                return self.call(*inputs)

        def traced(*natives: Any) -> list[Any]:
            return self.call(*(api.wrap(natives) if self.wrap else natives))

        # Its own code object keeps each check out of the others' share of recompiles.
        return transforms.compile(named("traced", traced))(*api.unwrap(inputs))

    def row(self, name: str, mode: str) -> Row:
        if reason := _libraries.obstacle(name):
            return Row(name, mode, "skipped", reason)
        backend = _backend(name)
        with backend.widest_dtypes():
            for dtype in (host.dtype.name for host in self.hosts):
                is_held = dtype in backend.dtypes.by_name and backend.dtypes.held(dtype) == dtype
                if not backend.holds_any_numpy_dtype and not is_held:
                    return Row(name, mode, "skipped", f"{name} has no {dtype}")
            inputs, line = self.inputs(name), None
            try:
                results = self.run(name, mode, inputs)
                if fault := self.changed_input(inputs):
                    line = self.line_that_writes(name)
                elif fault := self.wrong_result(results, backend.library):
                    line = self.line_that_diverges(name, backend.library)
            except Exception as error:
                fault, line = f"{type(error).__name__}: {error}", _blame.raised_at(error)
        if not fault:
            return Row(name, mode, "ok")
        return Row(name, mode, "FAILED", _summary(fault), line or _blame.definition(self.fn))

    # What went wrong

    def changed_input(self, inputs: list[Any]) -> str | None:
        for number, (x, host) in enumerate(zip(inputs, self.hosts, strict=True), 1):
            if host_difference(to_numpy(x), host, 0, 0, True):
                return f"Input array {number} was changed."
        return None

    def wrong_result(self, results: list[Any], library: str) -> str | None:
        if len(results) != len(self.expected):
            return f"Got {len(results)} results, expected {len(self.expected)}."
        for number, (actual, expected) in enumerate(zip(results, self.expected, strict=True), 1):
            is_array = _is_array(expected)
            if is_array and not (_is_array(actual) and _library(actual) == library):
                fault: str | None = f"Got {type_name(actual)}, expected an array of {library}."
            else:
                host = to_numpy(actual) if _is_array(actual) else np.asarray(actual)
                fault = self.difference(host, np.asarray(expected), self.check_dtype and is_array)
            if fault:
                return fault if len(results) == 1 else f"Result {number}: {fault}"
        return None

    def difference(self, actual: Any, expected: Any, check_dtype: bool) -> str | None:
        atol = self.atol
        if atol is None:  # rounding leaves noise, in proportion to the rest, where 0 is exact
            atol = default_rtol(actual.dtype, expected.dtype) / 10
            if atol:
                atol *= float(np.max(abs(expected[np.isfinite(expected)]), initial=0))
        return host_difference(actual, expected, self.rtol, atol, check_dtype)

    # Where it went wrong, when nothing was raised: run again, eagerly, a line at a time.

    def line_that_writes(self, name: str) -> _blame.Line | None:
        inputs = self.inputs(name)
        steps = _blame.follow(lambda: self.call(*inputs), lambda _: self.changed_input(inputs))
        return next((line for line, is_changed in steps if is_changed), None)

    def variables(self, name: str) -> list[tuple[_blame.Line, dict[str, tuple[str, Any]]]]:
        def observe(variables: dict[str, Any]) -> dict[str, tuple[str, Any]]:
            return {
                key: (_library(x), to_numpy(x).copy())
                for key, x in variables.items()
                if _is_array(x)
            }

        inputs = self.inputs(name)
        return _blame.follow(lambda: self.call(*inputs), observe)

    @functools.cached_property
    def variables_on_numpy(self) -> list[tuple[_blame.Line, dict[str, tuple[str, Any]]]]:
        return self.variables("numpy")

    def line_that_diverges(self, name: str, library: str) -> _blame.Line | None:
        """The first line after which an array differs from NumPy's, or else the last line."""
        line = None
        steps = zip(self.variables(name), self.variables_on_numpy, strict=False)
        for (next_line, found), (numpy_line, expected) in steps:
            if next_line != numpy_line:  # the line before chose another branch
                break
            line = next_line
            for key in found.keys() & expected.keys():
                (owner, actual), (_, wanted) = found[key], expected[key]
                if owner != library or self.difference(actual, wanted, self.check_dtype):
                    return line
        return line
