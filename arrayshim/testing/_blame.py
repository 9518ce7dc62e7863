"""Find the line of the user's code that is behind a failure."""

from __future__ import annotations

import functools
import inspect
import linecache
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

from .._core.libraries import LIBRARIES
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


def follow(call: Callable[[], Any], observe: Callable[[dict[str, Any]], Any]) -> list[Any]:
    """Run `call`. For each of the user's lines, give it and `observe(its locals afterwards)`."""
    steps: list[tuple[Line, Any]] = []
    running: dict[FrameType, Line] = {}
    is_users = functools.cache(_is_users)

    def trace(frame: FrameType, event: str, value: Any) -> Any:
        file = frame.f_code.co_filename
        if len(steps) >= _MAX_STEPS or not is_users(file):
            return None
        if event in ("line", "return") and frame in running:
            returned = {"return": value} if event == "return" else {}
            steps.append((running.pop(frame), observe({**frame.f_locals, **returned})))
        if event == "line":
            running[frame] = Line(file, frame.f_lineno)
        return trace

    previous = sys.gettrace()  # a debugger's or coverage's
    sys.settrace(trace)
    try:
        call()
    finally:
        sys.settrace(previous)
    return steps
