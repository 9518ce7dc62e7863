"""What a function does beside giving results, when it is not run just once on real values."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from .._core.backend import NO_CONTEXT
from .._core.control_flow import Arrays, Body, Step
from .._core.errors import CapturedWriteError
from .._core.libraries import is_interpreted
from .._layers.api import unwrap
from .._layers.wrapped.array import hold
from .._layers.wrapped.dispatcher import linked_views
from .._layers.wrapped.links import forget_views_of
from .._layers.wrapped.updates import Journal, noting_changes, undo
from .._layers.wrapped.views import base_of
from .flattening import Setting
from .watching import Watch


def captured_write(name: str) -> CapturedWriteError:
    return CapturedWriteError(
        f"{name}(): A function that is traced or mapped wrote into an array that it has captured. "
        "Pass that array as an operand or in the state, and return it."
    )


def natives_of(setting: Setting, watch: Watch) -> Arrays:
    bases = [base_of(x) if hasattr(x, "_dispatcher") else x for x in watch.arrays]
    natives = {id(x): x for x in map(unwrap, bases) if setting.backend.owns(x)}
    return list(natives.values())


def body_of(setting: Setting, function: Any, run: Step) -> Body:
    """`run` calls the caller's `function`, or several."""

    def trace(arrays: Arrays) -> Arrays:
        if is_interpreted():
            return run(arrays)
        watch = Watch(function)
        results = run(arrays)
        if watch.has_seen_a_write():
            watch.undo()
            raise captured_write(setting.name)
        return results

    def captured() -> Arrays:
        natives = natives_of(setting, Watch(function))
        for x in natives:
            forget_views_of(x)  # a backend is about to change it, or has just changed it back
        return natives

    return Body(run, trace, captured)


def replacing_writes(setting: Setting) -> contextlib.AbstractContextManager[Any]:
    """For `grad` and `vmap`, under which an array may not be able to take a value in place."""
    if is_interpreted() or not setting.transforms.replaces_on_write:
        return NO_CONTEXT
    return linked_views(setting.backend.plain)


def written_outside(journal: Journal, *roots: Any) -> list[tuple[Any, Any]]:
    """The entries for arrays that outlive a call of these functions on these arguments."""
    arrays = Watch(*roots).arrays if journal else []
    outside = {id(base_of(x)) for x in arrays if hasattr(x, "_dispatcher")}
    return [entry for key, entry in journal.items() if key in outside]


def with_writes_arriving(setting: Setting, roots: Any, call: Callable[[], Any]) -> Any:
    """Run a `grad`. What it wrote into arrays from outside reaches their memory when it ends."""
    if is_interpreted() or not setting.transforms.replaces_on_write:
        return call()
    with linked_views(setting.backend.plain), noting_changes() as journal:
        result = call()
    for holder, native in written_outside(journal, roots):
        value, holder._own = setting.transforms.value_after(holder._own), native
        holder[...] = hold(holder._dispatcher, value)
    return result


@contextlib.contextmanager
def without_effects(setting: Setting, function: Any) -> Iterator[None]:
    """For a call that is only to show the shapes of its results."""
    watch, backend = Watch(function), setting.backend.plain
    natives = [x for x in natives_of(setting, watch) if backend.is_writeable(x)]
    kept = [
        (x, backend.duplicate(backend.stop_gradient(x), None))
        for x in natives
        if backend.has_values(x)
    ]
    with noting_changes() as journal:
        try:
            yield
        finally:
            undo(journal)
            watch.undo()
            for x, values in kept:
                is_same = backend.xp.logical_or(
                    backend.xp.equal(x, values), backend.xp.isnan(values)
                )
                if backend.can_read(is_same) and not backend.item(backend.xp.all(is_same)):
                    backend.overwrite(x, values)
