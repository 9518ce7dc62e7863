"""Dask's own keywords, such as `chunks=`, on their way from an override to its kernel.

The definition in between knows only the standard's arguments.
"""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

_KEYWORDS: ContextVar[dict[str, Any]] = ContextVar("keywords")


def passing(
    keywords: dict[str, Any], function: Callable[..., Any], *args: Any, **kwargs: Any
) -> Any:
    """Call a checked function, whose kernel finds `keywords` with `dasks_keywords`."""
    token = _KEYWORDS.set(keywords)
    try:
        return function(*args, **kwargs)
    finally:
        _KEYWORDS.reset(token)


def dasks_keywords() -> dict[str, Any]:
    return dict(_KEYWORDS.get({}))
