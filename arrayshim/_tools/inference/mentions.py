"""The integers that a function uses. If its result changes with a size, it is likely at one."""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from ..._core.libraries import LIBRARIES, PACKAGE

_LARGEST_NUMBER = 2**21  # a larger one is more likely a seed or a scale than a size
_LARGEST_BOUND = 2**48  # a larger one stands for no bound
_LONGEST_SHAPE = 64


class TooMuchWorkError(Exception):
    """The function does more in Python as its arrays grow."""


def _is_of_a_library(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__") or ""
    root = module.partition(".")[0]
    return (
        module.startswith(f"{PACKAGE}.")
        or root in sys.stdlib_module_names
        or any(root in (one.name, *one.helper_packages) for one in LIBRARIES.values())
    )


class Mentions:
    """What the caller's code has as constants, and what it passes to other functions."""

    def __init__(self) -> None:
        self.numbers: dict[int, None] = {}  # in order of appearance
        self.largest_bound = 0  # of a slice
        self.steps = 0  # how many of the caller's lines ran
        self.was_stopped = False

    def _note(self, value: Any, depth: int = 0) -> None:
        if type(value) is int and 2 < abs(value) <= _LARGEST_NUMBER:
            self.numbers[abs(value)] = None
        elif type(value) is slice:
            for bound in (value.start, value.stop, value.step):
                if hasattr(type(bound), "bit_count") and abs(bound) <= _LARGEST_BOUND:
                    self.largest_bound = max(self.largest_bound, abs(int(bound)))
                    self._note(int(bound))
        elif isinstance(value, (tuple, list)) and depth < 3 and len(value) <= _LONGEST_SHAPE:
            self._note(math.prod([n for n in value if type(n) is int]))  # as for a reshape
            for item in value:
                self._note(item, depth + 1)

    @contextlib.contextmanager
    def gathered(self, most_steps: float = math.inf) -> Iterator[None]:
        own_modules: set[int] = set()  # by the identity of their globals

        def count(frame: FrameType, event: str, value: Any) -> Any:
            self.steps += 1
            if self.steps > most_steps:
                self.was_stopped = True
                raise TooMuchWorkError
            return count

        def enter(frame: FrameType, event: str, value: Any) -> Any:
            caller = frame.f_back.f_globals if frame.f_back else {}
            is_called = id(caller) in own_modules or caller.get("__package__") == __package__
            if is_called:
                self._note_all(frame.f_locals.values())
            # An installed package that only a library calls is one of that library's helpers.
            is_helper = "-packages" in frame.f_code.co_filename and not is_called
            if id(frame.f_globals) not in own_modules and (is_helper or _is_of_a_library(frame)):
                return None
            own_modules.add(id(frame.f_globals))
            names = frame.f_code.co_names
            self._note_all([*frame.f_code.co_consts, *map(frame.f_globals.get, names)])
            return count

        previous = sys.gettrace()  # a debugger's or coverage's
        sys.settrace(enter)
        try:
            yield
        finally:
            sys.settrace(previous)

    def _note_all(self, values: Any) -> None:
        for value in values:
            self._note(value)
