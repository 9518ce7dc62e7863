"""An error that gives the standard's spelling, for each method that only libraries' arrays have."""

from __future__ import annotations

from typing import Any, NoReturn

from ..._functions import DEFINITIONS

_OTHER_SPELLINGS = {
    "clamp": "xp.clip(x, ...)",
    "clone": "xp.asarray(x, copy=True)",
    "conjugate": "xp.conj(x)",
    "numel": "x.size",
    "numpy": "arrayshim.to_numpy(x)",
    "permute": "xp.permute_dims(x, ...)",
    "to": "xp.astype(x, ...)",
    "unsqueeze": "xp.expand_dims(x, ...)",
}


class _Absent:
    """A class's `__getattr__` would do too, but it slows the look-up of every other attribute."""

    def __init__(self, name: str, spelling: str) -> None:
        self.name, self.spelling = name, spelling

    def __get__(self, instance: object, owner: type | None = None) -> NoReturn:
        raise AttributeError(
            f"A wrapped array has no attribute {self.name!r}, because the standard has none. "
            f"Write {self.spelling}, with xp = array_namespace(x)."
        )


def add_hints(cls: Any) -> frozenset[str]:
    """The names that now have one."""
    spellings = {
        name: f"xp.{one.path}(x{', ...' if len(one.positional) + len(one.keywords) > 1 else ''})"
        for name, one in DEFINITIONS.items()
        if one.positional[:1] in (("x",), ("x1",)) and one.operands
    }
    absent = {n: text for n, text in (spellings | _OTHER_SPELLINGS).items() if not hasattr(cls, n)}
    for name, spelling in absent.items():
        setattr(cls, name, _Absent(name, spelling))
    return frozenset(absent)
