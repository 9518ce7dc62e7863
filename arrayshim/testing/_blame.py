"""Find the line of the user's code that is behind a failure."""

from __future__ import annotations

import functools
import gc
import inspect
import linecache
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from .._core.libraries import LIBRARIES
from .._core.structures import leaves_of
from ._libraries import NAMES

_HELPERS = [name for library in LIBRARIES.values() for name in library.helper_packages]
_NOT_THE_USERS = (*NAMES, *_HELPERS, "array_api_compat", "array_api_extra")
_MAX_STEPS = 1000


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        inside = self.file.startswith(os.getcwd() + os.sep)
        place = f"{os.path.relpath(self.file) if inside else self.file}:{self.number}"
        source = linecache.getline(self.file, self.number).strip()
        return f"{place}: {source}" if source else place


def _is_users(file: str) -> bool:
    folders = [os.path.dirname(os.path.dirname(__file__))]
    for name in _NOT_THE_USERS:
        folders += getattr(sys.modules.get(name), "__path__", [])
    if file.startswith(("<frozen", *[folder + os.sep for folder in folders])):
        return False
    return "-packages" in file or not file.startswith(sysconfig.get_path("stdlib") + os.sep)


def definition(function: Any) -> Line | None:
    while isinstance(function, functools.partial):
        function = function.func
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code and Line(code.co_filename, code.co_firstlineno)


def raised_at(error: BaseException) -> Line | None:
    """The user's innermost line in a traceback."""
    # A compiler that interprets the user's frames keeps them apart.
    interpreted = getattr(error, "real_stack", None) or []
    for frame in reversed([*traceback.extract_tb(error.__traceback__), *interpreted]):
        if frame.lineno and _is_users(frame.filename):
            return Line(frame.filename, frame.lineno)
    return None


class Step(NamedTuple):
    """One of the user's lines, once it has run."""

    line: Line
    observed: Any
    numpy_scalars: set[Any]  # the dtypes of those that it used


def _numpy_scalars_named(line: Line, frame: FrameType) -> list[Any]:
    """Those that a line names or makes. An operator written in C does not show its operands."""
    scope, found = {**frame.f_globals, **frame.f_locals}, []
    source = linecache.getline(line.file, line.number).partition("#")[0]
    for name, member in re.findall(r"(?<![\w.])(\w+)(?:\.(\w+)\()?", source):
        made_by = vars(np).get(member) if scope.get(name) is np else None
        if isinstance(made_by, type) and made_by in np.sctypeDict.values():
            found.append(np.zeros((), made_by)[()])
        found.append(np.float64() if isinstance(made_by, np.ufunc) else scope.get(name))
    return found


def follow(call: Callable[[], Any], observe: Callable[[dict[str, Any]], Any]) -> list[Step]:
    """Run `call`, with `observe(the locals)` after each of the user's lines."""
    steps: list[Step] = []
    running: dict[FrameType, tuple[Line, list[Any]]] = {}  # with the values that the line used
    is_users = functools.cache(_is_users)

    def trace(frame: FrameType, event: str, value: Any) -> Any:
        file = frame.f_code.co_filename
        is_generated = file == "<string>" and "self" in frame.f_code.co_varnames  # by a dataclass
        if len(steps) >= _MAX_STEPS:
            return None
        if is_generated or not is_users(file):
            if frame.f_back in running:
                running[frame.f_back][1].extend(leaves_of(list(frame.f_locals.values())))
            return None
        if event in ("line", "return") and frame in running:
            line, used = running.pop(frame)
            returned = {"return": value} if event == "return" else {}
            dtypes = {x.dtype for x in used if isinstance(x, np.number)}
            steps.append(Step(line, observe({**frame.f_locals, **returned}), dtypes))
        if event == "line":
            line = Line(file, frame.f_lineno)
            running[frame] = line, _numpy_scalars_named(line, frame)
        return trace

    previous = sys.gettrace()  # a debugger's or coverage's
    was_collecting = gc.isenabled()
    gc.disable()  # a finaliser's lines would pass for the user's
    sys.settrace(trace)
    try:
        call()
    finally:
        sys.settrace(previous)
        if was_collecting:
            gc.enable()
    return steps
