"""Changing the arrays that a function has captured, without changing the function."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import CellType, FunctionType
from typing import Any

from .._core.structures import map_structure

Function = Callable[..., Any]


def with_captures(function: Any, change: Function, seen: tuple[Any, ...] = ()) -> Any:
    """With `change` applied to each leaf of its closure, defaults or partial arguments.

    It goes into the functions among those too. What holds nothing new stays the same object.
    """
    if [1 for one in seen if one is function]:  # it calls itself
        return function

    def changed(held: Any) -> Any:
        def leaf(x: Any) -> Any:
            return with_captures(x, change, (*seen, function)) if callable(x) else change(x)

        return map_structure(leaf, held, records=True, lazily=True)

    if type(function) is functools.partial:
        held: Any = function.func, function.args, function.keywords
        inner, args, keywords = new = changed(held)
        return function if new is held else functools.partial(inner, *args, **keywords)
    if type(function) is not FunctionType:
        return function
    # An empty cell equals only another.
    cells = [cell for cell in function.__closure__ or () if cell != CellType()]
    held = [cell.cell_contents for cell in cells], function.__defaults__, function.__kwdefaults__
    contents, defaults, keyword_defaults = new = changed(held)
    if new is held:
        return function
    fresh = {
        id(c): CellType(x) for c, x in zip(cells, contents, strict=True) if x is not c.cell_contents
    }
    closure = tuple([fresh.get(id(cell), cell) for cell in function.__closure__ or ()])
    result = FunctionType(
        function.__code__, function.__globals__, function.__name__, defaults, closure
    )
    result.__kwdefaults__ = keyword_defaults
    return result
