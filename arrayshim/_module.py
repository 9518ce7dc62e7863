"""Helpers for assembling a namespace module."""

from __future__ import annotations

import contextlib
import math
import re
import warnings
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, TypeVar

from ._lattice import NAMES
from ._spec import API_VERSION, CONSTANTS, EXTENSIONS, functions_in

F = TypeVar("F", bound=Callable[..., Any])


def require_version(package: str, found: str, needed: str) -> None:
    def release(version: str) -> list[int]:
        return [int(part) for part in re.findall(r"\d+", version)[:3]]

    if release(found) < release(needed):
        raise ImportError(
            f"arrayshim needs {package} {needed} or newer, but {found} is installed. "
            f"Upgrade it with: pip install '{package}>={needed}'"
        )


def hide_from_autograph(*functions: object) -> None:
    """Have tf.function call these as they are. Rewriting their source would take it seconds."""
    for function in functions:
        if isinstance(function := getattr(function, "__func__", function), FunctionType):
            function.autograph_info__ = None  # type: ignore[attr-defined]


def named(name: str, function: F, like: object = None) -> F:
    """Give a function from a factory its own name, in `help` and in tracebacks.

    It also gets its own code object, because torch.compile counts recompiles per code object.
    If `like` is a ufunc, the function takes over its methods, such as `reduce`.
    """
    function.__code__ = function.__code__.replace(co_name=name, co_qualname=name)
    function.__name__ = function.__qualname__ = name
    function.__doc__ = function.__doc__ or f"The Array API standard's `{name}`."
    for method in ("accumulate", "at", "outer", "reduce", "reduceat"):
        if hasattr(like, method):
            setattr(function, method, getattr(like, method))
    hide_from_autograph(function)
    return function


def publish(
    namespace: dict[str, Any],
    *,
    extension: str | None = None,
    fall_through: ModuleType | None = None,
) -> None:
    """Finish a namespace module, given its `globals()`.

    Names outside the standard come from `fall_through`, if given. A standard function that the
    module has not defined is that module's own, which is then known to conform.
    """
    from ._portable.inspection import info_function

    functions = [function.name for function in functions_in(extension)]
    public = list(functions)
    if extension is None:
        backend = namespace["__backend__"]
        dtypes = [name for name in NAMES if name in backend.dtypes.by_name]
        provided = {
            **{name: backend.dtypes.by_name[name] for name in dtypes},
            **{
                name: getattr(backend.dtypes, name)
                for name in ("can_cast", "finfo", "iinfo", "isdtype", "result_type")
            },
            **{name: getattr(math, name, None) for name in CONSTANTS},
            "__array_api_version__": API_VERSION,
            "__array_namespace_info__": info_function(backend),
        }
        for name, value in provided.items():
            namespace.setdefault(name, value)
        functions.append("__array_namespace_info__")
        public = sorted({*public, *provided, *EXTENSIONS})
        # Star imports of the chapters also bring in what those modules import.
        for name in [n for n in namespace if not n.startswith("_") and n not in public]:
            del namespace[name]
    namespace["__all__"] = public

    for name in functions:
        if name not in namespace:
            namespace[name] = getattr(fall_through, name)
        elif getattr(namespace[name], "__closure__", None) and namespace[name].__name__ == name:
            _adopt(namespace[name], namespace["__name__"])

    if fall_through is not None:
        public = [*public, *_copy_other_names(fall_through, namespace)]
    namespace["__dir__"] = lambda: sorted(set(public))


def _copy_other_names(source: ModuleType, namespace: dict[str, Any]) -> list[str]:
    """A module `__getattr__` would do too, but it slows the look-up of every other name."""
    names = [name for name in dir(source) if not name.startswith("_")]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of deprecated names, which the caller may never use
        for name in [*names, "__version__"]:
            with contextlib.suppress(AttributeError, ImportError):
                namespace.setdefault(name, getattr(source, name))
    return [name for name in names if name in namespace]


def _adopt(function: Any, module_name: str) -> None:
    """Say where a function from a factory can be imported, so that it pickles."""
    if hasattr(function, "__self__") or not function.__module__.startswith(__package__):
        return
    if function.__module__ == function.__globals__["__name__"]:
        function.__module__ = module_name
