"""The error for a name that a namespace lacks."""

from __future__ import annotations

from .._core.libraries import PACKAGE


def missing(namespace: str, name: str) -> AttributeError:
    message = f"module {namespace!r} has no attribute {name!r}"
    if name.startswith("_"):
        return AttributeError(message)
    from .._functions.modules import MODULES, functions_of

    homes = [home for home in MODULES if name in [one.name for one in functions_of(home)]]
    if homes or name in MODULES:
        path = ".".join([PACKAGE, *homes[:1], name])
        message += f", because the standard has none. Use {path}, which serves every backend."
    return AttributeError(message)
