"""Judge one run of `check_portable` by its results, and find where it went wrong."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._core.dispatch import type_name
from .._tools.interchange import to_numpy
from . import _blame, _libraries
from ._comparison import (
    backend_of_array,
    default_rtol,
    host_difference,
    is_integral,
    misdeclaration,
)
from ._results import flatten, is_array, name_of, structure_difference
from ._subject import Subject

_DTYPES_DIFFER = "Dtypes differ: got"
_NUMPY_SCALAR = (
    "The cause is a NumPy scalar, such as np.{wide}(2): it makes {narrow} into {wide} on NumPy, "
    "but is a plain number elsewhere. Convert it with .item()."
)


class Fault(NamedTuple):
    detail: str
    line: _blame.Line | None = None
    cause: str = ""


@dataclass
class ValueCheck:
    subject: Subject
    rtol: float | None
    atol: float | None
    check_dtype: bool

    def fault(self, name: str, mode: str) -> Fault | None:
        results, inputs = self.subject.outcome_in(mode, name)
        if detail := self.wrong_result(results, _libraries.backend(name).library):
            return Fault(detail, *self.divergence(name, of_dtype=_DTYPES_DIFFER in detail))
        if detail := self.wrong_input(inputs):
            return Fault(detail, self.line_that_writes("numpy") or self.line_that_writes(name))
        return None

    # What went wrong

    def wrong_input(self, inputs: list[Any]) -> str | None:
        for number, (x, left) in enumerate(zip(inputs, self.subject.left, strict=True), 1):
            if fault := self.difference(to_numpy(x), left, True):
                return f"Input array {number} is not left as on NumPy. {fault}"
        return None

    def is_any_changed(self, inputs: list[Any]) -> bool:
        pairs = zip(inputs, self.subject.hosts, strict=True)
        return any(host_difference(to_numpy(x), host, 0, 0, True) for x, host in pairs)

    def wrong_result(self, results: dict[Any, Any], library: str) -> str | None:
        if fault := structure_difference(results, self.subject.expected):
            return fault
        for path, expected in self.subject.expected.items():
            if expected is not None and (
                fault := self.wrong_leaf(results[path], expected, library)
            ):
                return f"In {name_of(path)}: {fault}" if path else fault
        return None

    def wrong_leaf(self, actual: Any, expected: Any, library: str) -> str | None:
        check_dtype = self.check_dtype and is_array(expected)
        if is_array(expected):
            if not is_array(actual) or backend_of_array(actual).library != library:
                return f"Got {type_name(actual)}, expected an array of {library}."
        elif isinstance(actual, int | float | complex):
            return self.difference(np.asarray(actual), np.asarray(expected), False)
        elif not is_array(actual):  # a compiler makes arrays of numbers
            return f"Got {type_name(actual)}, expected a number."
        return misdeclaration(actual, check_dtype) or self.difference(
            to_numpy(actual), np.asanyarray(expected), check_dtype
        )

    def difference(self, actual: Any, expected: Any, check_dtype: bool) -> str | None:
        atol, is_whole = self.atol, is_integral(actual) or is_integral(expected)
        if atol is None:  # rounding leaves noise, in proportion to the rest, where 0 is exact
            atol = 0.0 if is_whole else default_rtol(actual.dtype, expected.dtype) / 10
            if atol:
                values = np.ma.filled(expected, 0)
                # Half of a complex number has a magnitude that cannot overflow.
                atol = 2 * atol * float(np.max(abs(values[np.isfinite(values)] / 2), initial=0))
        return host_difference(actual, expected, self.rtol, atol, check_dtype, is_whole=is_whole)

    # Where it went wrong, when nothing was raised: run again, eagerly, a line at a time.

    def line_that_writes(self, name: str) -> _blame.Line | None:
        inputs = self.subject.inputs(name)
        steps = _blame.follow(
            lambda: self.subject.results(inputs), lambda _: self.is_any_changed(inputs)
        )
        return next((step.line for step in steps if step.observed), None)

    def steps(self, name: str) -> list[_blame.Step]:
        def observe(variables: dict[str, Any]) -> dict[Any, tuple[str, Any]]:
            return {
                path: (backend_of_array(x).library, to_numpy(x).copy())
                for path, x in [*variables.items(), *flatten(variables.get("return"))]
                if is_array(x) and (name == "numpy" or not isinstance(x, np.generic))
            }

        inputs = self.subject.inputs(name)
        return _blame.follow(lambda: self.subject.results(inputs), observe)

    @functools.cached_property
    def steps_on_numpy(self) -> list[_blame.Step]:
        return self.steps("numpy")

    def divergence(self, name: str, *, of_dtype: bool) -> tuple[_blame.Line | None, str]:
        """The first line after which an array differs from NumPy's, or else the last, and why."""
        line, library = None, _libraries.backend(name).library
        # A backend may run code of a third party, as pickle runs each module's `__getattr__`.
        files = {step.line.file for step in self.steps_on_numpy}
        steps = [step for step in self.steps(name) if step.line.file in files]
        for step, on_numpy in zip(steps, self.steps_on_numpy, strict=False):
            if step.line != on_numpy.line:  # the line before chose another branch
                break
            line = step.line
            for key in step.observed.keys() & on_numpy.observed.keys():
                (owner, actual), (_, wanted) = step.observed[key], on_numpy.observed[key]
                if self.check_dtype and actual.dtype.name != wanted.dtype.name:
                    return line, _cause(actual.dtype, wanted.dtype, step.numpy_scalars)
                if not of_dtype and (owner != library or self.difference(actual, wanted, False)):
                    return line, ""
        return line, ""


def _cause(narrow: Any, wide: Any, numpy_scalars: set[Any]) -> str:
    """Why a line gave the dtype `narrow` instead of `wide`, given the scalars that it used."""
    if narrow.name != "bfloat16" and wide in [np.result_type(narrow, one) for one in numpy_scalars]:
        return _NUMPY_SCALAR.format(narrow=narrow.name, wide=wide.name)
    return ""
