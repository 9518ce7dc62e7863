"""Names that a library does not promise to keep. Each backend lists its own in `private.py`."""

from __future__ import annotations

import pkgutil
from typing import Any, NoReturn

from .standard import warn


def private(path: str, feature: str, instead: Any = None) -> Any:
    """The object at "module:name". If a release lacks it, only one feature is lost.

    Using that then raises, unless something safe can serve `instead`, which is said in a warning.
    """
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError):
        message = (
            f"This release of {path.partition(':')[0]} lacks {path}, so arrayshim cannot {feature}."
        )

    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(f"{message} Upgrade arrayshim, or use an earlier release.")

    if instead is None:
        return refuse
    warn(message, RuntimeWarning)
    return instead
