"""An elementwise function, from a kernel for each dtype."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from .._core.lattice import RANK, SCALAR_RANK
from .._core.types import DType, Native, Scalar
from .._functions.definition import Chapter, Definition
from .diagnosis import explain

Kernel = Callable[..., Native]
# A key is a dtype's name, a key of `lattice.CATEGORIES` or a tuple of those. A later one wins.
Alternatives = Mapping[Any, Kernel]


def kernel_table(
    chapter: Chapter, definition: Definition, own: Kernel, instead: Alternatives
) -> dict[DType, Kernel]:
    assert definition.elementwise is not None
    portable = definition.elementwise.for_dtypes
    table = dict.fromkeys(chapter.dtypes.names, own)
    rules = [(key, functools.partial(rule, chapter)) for key, rule in portable.items()]
    for key, kernel in [*rules, *instead.items()]:
        names = key if isinstance(key, tuple) else (key,)
        table.update(dict.fromkeys(chapter.dtypes.among(*names), kernel))
    return table


def unary(
    chapter: Chapter, definition: Definition, table: dict[DType, Kernel], floating: bool
) -> Kernel:
    """With `floating`, integers and booleans are first cast as the lattice says."""
    backend = chapter.backend
    direct = {
        d: kernel for d, kernel in table.items() if not floating or d in backend.dtypes.inexact
    }

    def converted(x: Any) -> Native:
        x = x if backend.owns(x) else backend.as_array(x)
        if x.dtype not in table:
            raise TypeError(f"It does not take {x.dtype}.")
        x = chapter.floating(x) if floating else x
        return table[x.dtype](x)

    def function(x: Native, /) -> Native:
        try:
            try:
                kernel = direct[x.dtype]
            except (AttributeError, KeyError):
                kernel = converted
            return kernel(x)
        except Exception as error:
            explain(backend, definition, error, (x,), {})
            raise

    return function


def binary(
    chapter: Chapter, definition: Definition, table: dict[DType, Kernel], floating: bool
) -> Kernel:
    """Every kernel gets two arrays of one dtype, which it has to broadcast."""
    backend, dtypes = chapter.backend, chapter.dtypes
    direct = {d: kernel for d, kernel in table.items() if not floating or d in dtypes.inexact}
    arrays, scalar, names = backend.array_types, backend.scalar, dtypes.names
    compares = definition.result == "bool"

    def function(x1: Native | Scalar, x2: Native | Scalar, /) -> Native:
        try:
            if isinstance(x1, arrays) and (kernel := direct.get(dtype := x1.dtype)):
                if type(x2) not in SCALAR_RANK:
                    if isinstance(x2, arrays) and (dtype is x2.dtype or dtype == x2.dtype):
                        return kernel(x1, x2)
                elif SCALAR_RANK[type(x2)] <= RANK[names[dtype]] and dtypes.fits(x2, dtype):
                    return kernel(x1, scalar(x2, dtype, x1))
            a, b = (
                chapter.comparable(x1, x2)
                if compares
                else chapter.promote(x1, x2, floating=floating)
            )
            return table[a.dtype](a, b)
        except Exception as error:
            explain(backend, definition, error, (x1, x2), {})
            raise

    return function
