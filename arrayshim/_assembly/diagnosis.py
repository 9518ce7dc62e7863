"""Saying what was wrong with a call, once it has failed.

Fast paths hand their arguments straight to a library, whose errors differ from the next one's. So
the definition's checks are run afterwards, and cost a call that succeeds nothing.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NoReturn

from .._core.backend import Backend
from .._core.errors import KINDS
from .._core.lattice import CATEGORIES, COMPLEX, SCALAR_RANK
from .._core.libraries import is_interpreted
from .._core.shapes import broadcast_shapes
from .._functions import CHAPTERS
from .._functions.definition import Chapter, Definition

Arguments = tuple[Any, ...]


class _Sound(Exception):
    """The arguments have passed every check, and reached a kernel."""


def _stop(*args: Any) -> NoReturn:
    raise _Sound


@functools.cache
def _without_kernels(backend: Backend) -> dict[str, Chapter]:
    """By the name of each function, an instance of its chapter that only checks."""
    found = {}
    for cls in CHAPTERS:
        chapter = cls(backend)
        vars(chapter).update(dict.fromkeys(cls.kernels, _stop))
        found.update({definition.name: chapter for definition in cls.definitions})
    return found


def _check_operands(chapter: Chapter, args: Arguments) -> None:
    operands = [chapter.operand(x) for x in args]
    if not (arrays := [x for x in operands if chapter.is_array(x)]):
        raise TypeError("It needs an array. Convert a Python scalar with xp.asarray().")
    broadcast_shapes(*map(chapter.shape, arrays))


def _found_by_checks(
    backend: Backend, definition: Definition, args: Arguments, kwargs: dict[str, Any]
) -> Exception | None:
    chapter = _without_kernels(backend)[definition.name]
    try:
        if definition.elementwise:
            _check_operands(chapter, args[: len(definition.operands)])
        else:
            definition.body(chapter, *args, **kwargs)
    except Exception as mistake:
        # With no frame beneath this one, the call is only wider than the standard's signature.
        return mistake if mistake.__traceback__ and mistake.__traceback__.tb_next else None
    return None


def _refused_dtype(backend: Backend, definition: Definition, args: Arguments) -> Exception | None:
    operands = [
        x
        for name, x in zip(definition.positional, args, strict=False)
        if name in definition.operands
    ]
    if not all(type(x) in SCALAR_RANK or backend.dtypes.name_of(x) for x in operands):
        return None
    for x in operands:
        if type(x) in SCALAR_RANK:
            if SCALAR_RANK[type(x)] < SCALAR_RANK[float]:
                continue
            name = backend.dtypes.default_name(SCALAR_RANK[type(x)])
        else:
            name = backend.dtypes.name_of(x) or ""
        is_promoted = definition.accepts.endswith("floating") and name not in COMPLEX
        if name not in CATEGORIES[definition.accepts] and not is_promoted:
            return TypeError(f"It does not take {name}.")
    return None


def is_mistake(error: Exception) -> bool:
    """Whether `explain` has raised this."""
    return "mistake" in vars(error)


def _kind_and_text(mistake: Exception | None) -> tuple[type[Exception], str] | None:
    if mistake is not None and is_mistake(mistake):  # as a function beneath has stated it
        return vars(mistake)["mistake"]
    return (type(mistake), str(mistake)) if mistake is not None and type(mistake) in KINDS else None


def _described(backend: Backend, arguments: list[Any]) -> list[str]:
    found = []
    for x in arguments:
        if isinstance(x, (list, tuple)):
            found += _described(backend, list(x[:4]))
        elif isinstance(x, backend.array_types):
            dtype = backend.dtypes.name_of(x) or x.dtype
            try:
                found.append(f"{dtype} of shape {backend.shape(x)}")
            except ValueError:
                found.append(f"{dtype} of unknown rank")
    return found


def explain(
    backend: Backend,
    definition: Definition,
    error: Exception,
    args: Arguments,
    kwargs: dict[str, Any],
) -> None:
    """Raise the error again in our words and of our class, if bad arguments are its cause."""
    restate(
        backend,
        definition.name,
        error,
        [*args, *kwargs.values()],
        lambda: _found_by_checks(backend, definition, args, kwargs),
        lambda: _refused_dtype(backend, definition, args),
    )


def diagnosed(
    backend: Backend, definition: Definition, compute: Callable[..., Any]
) -> Callable[..., Any]:
    """`compute`, with `explain` for whatever it raises."""

    def function(*args: Any, **kwargs: Any) -> Any:
        try:
            return compute(*args, **kwargs)
        except Exception as error:
            explain(backend, definition, error, args, kwargs)
            raise

    vars(function)["__wrapped__"] = compute  # for its signature
    return function


def restate(
    backend: Backend,
    name: str,
    error: Exception,
    arguments: list[Any],
    *checks: Callable[[], Exception | None],
) -> None:
    """`explain`, by the first of the checks that finds a mistake, or else by the error itself."""
    if is_interpreted() or isinstance(error, (MemoryError, RecursionError, Warning)):
        return
    finders = [*checks, lambda: backend.mistake_in(error), lambda: error]
    if (found := next(filter(None, (_kind_and_text(find()) for find in finders)), None)) is None:
        return
    kind, text = found
    cause = error.__cause__ if is_mistake(error) else error
    parts = [text if text.startswith(f"{name}(") else f"{name}(): {text}"]
    if arrays := _described(backend, arguments):
        parts.append(f"It was given {' and '.join(arrays)}.")
    if cause is not None and (report := str(cause).strip()) in text:
        cause = None
    elif cause is not None and not isinstance(cause, AttributeError):
        parts.append(f"{backend.library} reports: {report}")
    message = "\n".join(parts)
    is_finer = type(error) not in KINDS and isinstance(error, kind)  # as NumPy's `LinAlgError` is
    if is_finer and type(error).__str__ is Exception.__str__:
        error.args, vars(error)["mistake"] = (message,), found
        return
    restated = kind(message)
    vars(restated)["mistake"] = found
    raise restated.with_traceback(error.__traceback__) from cause
