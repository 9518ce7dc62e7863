"""`check_portable`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from . import _blame, _libraries
from ._gradients import GradientCheck
from ._subject import Subject
from ._values import Fault, ValueCheck

_MODES = ("eager", "compiled", "lazy")
_GRADIENT = "gradient"


class Row(NamedTuple):
    backend: str
    mode: str
    outcome: str
    detail: str = ""
    line: _blame.Line | None = None
    cause: str = ""


def check_portable(
    fn: Callable[..., Any],
    /,
    *numpy_args: Any,
    backends: str | Iterable[str] | None = None,
    modes: Iterable[str] = _MODES,
    wrap: bool = False,
    rtol: float | None = None,
    atol: float | None = None,
    check_dtype: bool = True,
    gradients: bool = False,
) -> None:
    """Run `fn` on every installed backend, and print a table of how each run went.

    A run fails if it raises, or if its results or what it leaves in its inputs differ from NumPy's.
    If any does, the table becomes the message of an AssertionError. NumPy arrays among the
    arguments are copied to each backend, and wrapped if `wrap` is true. Others are unchanged.

    With `gradients`, each backend that has them also has to agree with finite differences, and
    with the other backends.
    """
    __tracebackhide__ = True
    modes = (modes,) if isinstance(modes, str) else tuple(modes)
    if not set(modes) <= set(_MODES):
        raise ValueError(f"The modes are {', '.join(_MODES)}, not {modes}.")
    if backends is not None:
        names = _libraries.require(backends)
    else:
        names = _libraries.selections[-1] if _libraries.selections else _libraries.installed()
    runs = [(name, mode) for name in names for mode in _modes_of(name) if mode in modes]
    if gradients:
        runs += [(name, _GRADIENT) for name in _differentiating(names)]
        runs.sort(key=lambda run: names.index(run[0]))
    if not runs:
        raise ValueError(f"None of {', '.join(names)} has a mode among {modes}.")

    subject = Subject(fn, numpy_args, wrap)
    values = ValueCheck(subject, rtol, atol, check_dtype)
    slopes = GradientCheck(subject, rtol, atol) if gradients else None

    def find_fault(name: str, mode: str) -> Fault | None:
        return slopes.fault(name) if slopes and mode == _GRADIENT else values.fault(name, mode)

    rows = [_row(subject, name, mode, find_fault) for name, mode in runs]
    failures = sum(row.outcome == "FAILED" for row in rows)
    omission = _omission(rows)
    verdict = f"{failures} of {len(rows)} runs failed" if failures or not omission else omission
    title = f"check_portable({getattr(fn, '__name__', fn)}): {verdict}"
    table = "\n".join([title, *map(_format, rows)])
    if failures or omission:
        raise AssertionError(table)
    print(table)


def _modes_of(name: str) -> tuple[str, ...]:
    if _libraries.obstacle(name):
        return ("eager",)
    transforms = _libraries.backend(name).transforms
    if transforms.is_always_deferred:
        return ("lazy",)
    return ("eager", "compiled") if transforms.can_compile else ("eager",)


def _differentiating(names: tuple[str, ...]) -> list[str]:
    usable = [name for name in names if not _libraries.obstacle(name)]
    found = [name for name in usable if _libraries.backend(name).has_gradients]
    if not found:
        raise ValueError(f"None of {', '.join(names)} has gradients.")
    return found


def _row(
    subject: Subject, name: str, mode: str, find_fault: Callable[[str, str], Fault | None]
) -> Row:
    if reason := _libraries.obstacle(name):
        return Row(name, mode, "skipped", reason)
    backend = _libraries.backend(name)
    with backend.widest_dtypes():
        for dtype in (host.dtype.name for host in subject.hosts):
            is_held = dtype in backend.dtypes.by_name and backend.dtypes.held(dtype) == dtype
            if not backend.holds_any_numpy_dtype and not is_held:
                return Row(name, mode, "skipped", f"{name} has no {dtype}")
        try:
            fault = find_fault(name, mode)
        except Exception as error:
            fault = Fault(f"{type(error).__name__}: {error}", _blame.raised_at(error))
    if fault:
        line = fault.line or _blame.definition(subject.fn)
        return Row(name, mode, "FAILED", _summary(fault.detail), line, fault.cause)
    is_empty = all(leaf is None for leaf in subject.expected.values())
    return Row(name, mode, "ok", "it returns nothing to compare" if is_empty else "")


def _omission(rows: list[Row]) -> str | None:
    """What was left unchecked. NumPy, being the reference, counts only if it is alone."""
    others = [r for r in rows if r.backend != "numpy" and not _libraries.obstacle(r.backend)]
    if all(row.outcome == "skipped" for row in others or rows):
        return "nothing ran to compare with NumPy"
    if {row.outcome for row in rows if row.mode == _GRADIENT} == {"skipped"}:
        return "no backend took a gradient"
    return None


def _format(row: Row) -> str:
    start = f"{row.backend:<17} {row.mode:<9} {row.outcome:<8} "
    texts = [str(text) for text in (row.line, row.detail, row.cause) if text]
    return (start + ("\n" + " " * len(start)).join(texts)).rstrip()


def _summary(text: str) -> str:
    """Enough of a message for one row."""
    first, second, *_ = [*filter(None, map(str.strip, text.splitlines())), "", ""]
    summary = f"{first} {second}" if first.endswith(":") else first
    return summary if len(summary) <= 160 else summary[:157] + "..."
