"""For libraries that look a function up in the package of an array's class.

opt_einsum and autoray do. Without these, the first would convert wrapped arrays to NumPy's.
"""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from .._core.dispatch import array_namespace, arrays_in
from .._core.libraries import PACKAGE
from .._core.standard import EXTENSIONS
from .._functions import functions_in
from .._layers.api import wrapped
from .._layers.wrapped.methods import NumPyMethods

_NUMPY_NAMES = {
    **{f"arc{name}": f"a{name}" for name in ("cos", "cosh", "sin", "sinh", "tan", "tan2", "tanh")},
    **{"concatenate": "concat", "power": "pow"},
}


def _of_the_standard(extension: str | None, name: str) -> Callable[..., Any]:
    def function(*args: Any, **kwargs: Any) -> Any:
        if not (arrays := arrays_in((args, kwargs))):
            raise TypeError(f"{name}() finds its backend from an array. Call it on a namespace.")
        xp = wrapped(array_namespace(*arrays))
        return getattr(getattr(xp, extension) if extension else xp, name)(*args, **kwargs)

    return function


@functools.cache
def found(name: str) -> Any:
    """None if there is nothing of this name."""
    if name in EXTENSIONS:
        names = [one.name for one in functions_in(name)]
        return SimpleNamespace(**{one: _of_the_standard(name, one) for one in names})
    if name == "tensordot":  # whose axes they give by position too
        return lambda x1, x2, axes=2: _of_the_standard(None, name)(x1, x2, axes=axes)
    if callable(getattr(NumPyMethods, name, None)) and name not in ("copy", "astype"):
        return lambda x, /, *args, **kwargs: getattr(x, name)(*args, **kwargs)
    if (name := _NUMPY_NAMES.get(name, name)) in [one.name for one in functions_in(None)]:
        return _of_the_standard(None, name)
    if name in ("allclose", "diag", "einsum", "isclose", "pad"):
        return getattr(importlib.import_module(f"{PACKAGE}.extra"), name)
    return None
