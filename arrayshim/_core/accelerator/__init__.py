"""The optional C extension, or None. It only guards and forwards, and draws random bits."""

import contextlib
import functools
import importlib
import os
from collections.abc import Callable, Iterable
from typing import Any

compiled: Any = None
if not os.environ.get("ARRAYSHIM_PURE_PYTHON"):
    with contextlib.suppress(ImportError):
        compiled = importlib.import_module("._compiled", __name__)


def adapter(
    general: Callable[..., Any],
    own: Callable[..., Any],
    counts: tuple[int, int],
    keywords: Iterable[str],
    plain_types: Iterable[type],
    *,
    dispatcher: Any = None,
    leading_type: type | None = None,
    takes_sequences: bool = True,
    gives_view: bool = False,
    gives_argument: bool = False,
) -> Callable[..., Any]:
    """`general`, unless it gets so many arguments and these keywords, all plain: see adapter.c."""
    guards = frozenset(keywords), frozenset(plain_types), leading_type, *counts, takes_sequences
    built = compiled.Adapter(dispatcher, own, general, *guards, gives_view, gives_argument)
    return functools.update_wrapper(built, general)
