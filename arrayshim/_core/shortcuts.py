"""Where a library's own array object is right, so that a wrapped array may go straight to it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from .types import DType, Native


class Shortcuts:
    """The defaults take none. A method that declines has changed nothing, and does not raise."""

    plain_type: Any = None  # the array type, without its subclasses, that these are for
    scalar_types: frozenset[type] = frozenset()  # real 0-d arrays, which `float` takes as they are
    keys: frozenset[type] = frozenset()  # with one or two of these, `x[key]` is right, errors too
    # With these it is right unless it raises: likewise if an axis remains, or one array with axes
    # if `x` has elements.
    view_keys: frozenset[type] = frozenset()
    array_keys: frozenset[DType] = frozenset()
    # With `keys`, `x[key] = number` is right on these dtypes, by the type of the number.
    assignable: Mapping[type, frozenset[DType]] = {}
    # Whether the buffer protocol shows where an array lies. If so, assigning is also right for a
    # value of the same dtype, and with `array_keys`, where those lie apart from `x`.
    has_buffers = False
    # By the function's name, its in-place operator: `update(x, other)` says whether it was done.
    updates: Mapping[str, Callable[[Native, Any], bool]] = {}

    def read(self, x: Native, key: Any) -> Native:
        """`x[key]`, or NotImplemented."""
        return NotImplemented

    def write(self, x: Native, key: Any, value: Any) -> bool:
        """Do `x[key] = value`, or return False."""
        return False

    def may_update_by_parts(self, x: Native, other: Any) -> bool:
        """Whether `x` has views, and writing to those leaves `other` and any gradient alone."""
        return False
