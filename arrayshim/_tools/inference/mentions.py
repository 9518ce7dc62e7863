"""The integers that a function uses. If its result changes with a size, it is likely at one."""

from __future__ import annotations

import contextlib
import math
from typing import Any

from ..._transforms.watching import Watch

_LARGEST_NUMBER = 2**21  # a Python loop over a larger trial might never end
_LONGEST_SHAPE, _LONGEST_TEXT = 64, 200


class Mentions:
    """The constants in its code and in what it calls, and the values that those can reach."""

    def __init__(self, *roots: Any) -> None:
        self.numbers: dict[int, None] = {}  # in order of appearance
        self.has_larger = False  # than any size that is tried
        for value in Watch(*roots).constants:
            self._note(value)

    def _note(self, value: Any) -> None:
        if type(value) is int and abs(value) > _LARGEST_NUMBER:
            self.has_larger = True
        elif type(value) is int and abs(value) > 2:
            self.numbers[abs(value)] = None
        elif type(value) is str and len(value) <= _LONGEST_TEXT:  # it may be for `eval`
            with contextlib.suppress(SyntaxError, ValueError):
                for constant in (
                    compile(value, "<text>", "eval").co_consts if "\\" not in value else ()
                ):
                    self._note(constant)
        elif type(value) is slice:
            self._note((value.start, value.stop, value.step))
        elif isinstance(value, (tuple, list)) and len(value) <= _LONGEST_SHAPE:
            numbers = [n for n in value if type(n) is int]
            for number in [math.prod(numbers), *numbers]:  # the first as for a reshape
                self._note(number)
