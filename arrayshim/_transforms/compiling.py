"""`jit`: a trace for each kind of call, and what makes it mean the same as the function."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from .._core.control_flow import Arrays, Body
from .._core.dispatch import arrays_in
from .._core.errors import UncompilableError
from .._core.libraries import is_interpreted, library_of
from .._core.tracing import Tracing
from .._core.trees import Layout
from .._layers.api import unwrap
from .._layers.autocast.scope import current_name
from .._layers.wrapped.array import Array, hold
from .._layers.wrapped.views import base_of
from .arguments import Flattened, arrays_among
from .effects import natives_of
from .flattening import Setting, rebuilt, standing_for
from .watching import Watch

P = ParamSpec("P")
T = TypeVar("T")
_MOST_TRACES = 128
_storing = threading.Lock()


class _Trace:
    """A function compiled for one kind of arguments. It works on copies of their arrays."""

    def __init__(self, f: Callable[..., Any], setting: Setting, call: Flattened) -> None:
        self.f, self.setting, self.layout = f, setting, call.layout
        self.watch = Watch(f, *call.others)
        self.checks, self.is_compilable = Tracing("jit", setting.backend), True
        self.results: Layout = ()
        self.is_checked = False  # whether the last result says which check has failed
        self.written: list[int] = []  # the arguments whose new values follow the results
        self.returned: dict[int, int] = {}  # by the place of a result, the argument that it is
        self.run = setting.transforms.compiled(
            Body(self._flat, self._flat, lambda: natives_of(setting, self.watch))
        )

    def _flat(self, arrays: Arrays) -> Arrays:
        setting, transforms = self.setting, self.setting.transforms
        lent = [transforms.lent(x) for x in arrays]
        args, kwargs = arguments = rebuilt(self.layout, [x for x, _ in lent])
        before = Flattened(setting, arguments)
        try:
            returned, failed = self.checks.during(lambda: self.f(*args, **kwargs))
        except Exception:
            self.watch.undo()  # or a traced array could be left outside
            raise
        results = Flattened(setting, returned)
        after = Flattened(setting, arguments)
        places = {id(x): place for place, x in enumerate(before.given)}
        is_same = after.layout == before.layout and [*map(id, after.given)] == [*places]
        if not (is_same and self.watch.after_tracing()):  # a container or an object has changed
            raise UncompilableError
        self.results, self.kept = results.layout, results.others  # which a layout holds weakly
        self.returned = {i: places[id(x)] for i, x in enumerate(results.given) if id(x) in places}
        self.written = [
            place
            for place, (x, is_written) in enumerate(lent)
            if after.arrays[place] is not x or is_written()
        ]
        self.is_checked = failed is not None
        changed = [after.arrays[place] for place in self.written]
        return [*results.arrays, *changed, *([] if failed is None else [failed])]

    def __call__(self, call: Flattened) -> Any:
        try:
            found = self.run(call.arrays)
        except UncompilableError:
            self.is_compilable = False
            self.watch.undo()
            raise
        if self.written:
            self._require_apart(call)
        if self.is_checked:
            *found, failed = found
            self.checks.settle(failed)
        if self.written:
            count = len(found) - len(self.written)
            for place, new in zip(self.written, found[count:], strict=True):
                self._store(call.given[place], new)
            found = found[:count]
        if self.returned:
            found = [
                call.given[self.returned[i]] if i in self.returned else x
                for i, x in enumerate(found)
            ]
        return rebuilt(self.results, found)

    def _require_apart(self, call: Flattened) -> None:
        """The trace knows nothing of arguments that share elements, or of a variable's dtypes."""
        transforms, owns = self.setting.transforms, self.setting.backend.owns
        natives = [
            base_of(x)._native if isinstance(x, Array) else x
            for x in (*call.given, *self.watch.arrays)
        ]
        memories = [transforms.memory_of(x) for x in natives if owns(x)]
        for place in self.written:
            x = call.given[place]
            if memories.count(memories[place]) > 1 or (
                isinstance(x, Array) and type(x) is not Array
            ):
                raise UncompilableError

    def _store(self, x: Any, new: Any) -> None:
        backend, is_wrapped = self.setting.backend.plain, isinstance(x, Array)
        with backend.untracked(x._native if is_wrapped else x):
            if is_wrapped:
                x[...] = hold(x._dispatcher, new)
            else:
                backend.overwrite(x, new)


def jit(f: Callable[P, T], /) -> Callable[P, T]:
    """`f`, compiled by the backend of its arguments. On NumPy, CuPy and Dask it runs as it is.

    It is traced once for each set of shapes and dtypes, and of all arguments that are no arrays,
    which must be hashable. So it may not branch on an array's value. An object's attributes count
    as arguments, and it is traced again when something in its closure or globals has changed.
    """
    traces: dict[Any, _Trace] = {}
    latest: Setting | None = None

    def flattened(arguments: Any) -> tuple[Setting, Flattened]:
        nonlocal latest
        if (
            setting := latest
        ) is not None:  # finding the backend anew takes as long as a small step
            try:
                if (call := Flattened(setting, arguments)).arrays:
                    return setting, call
            except (TypeError, UncompilableError):  # they are of another library
                pass
        if not (arrays := arrays_among(arguments)):
            raise UncompilableError
        if not arrays_in(arguments) and len({library_of(unwrap(x)) for x in arrays}) > 1:
            raise UncompilableError  # attributes may be of several libraries
        setting = latest = Setting("jit", arrays).emptied()
        return setting, Flattened(setting, arguments)

    def compiled(arguments: Any) -> Any:
        setting, call = flattened(arguments)
        if not setting.transforms.compiles_now(call.arrays):
            raise UncompilableError
        key = (
            setting.transforms,
            call.layout,
            setting.transforms.signature(call.arrays),
            current_name(),
        )
        try:
            trace = traces.get(key)
        except TypeError as error:
            if call.has_objects:  # some attribute could change unseen
                raise UncompilableError from None
            raise TypeError(
                f"jit(): What is no array or container must be hashable: {error}."
            ) from None
        if trace is not None and not trace.is_compilable:
            raise UncompilableError
        if trace is None or not trace.watch.holds():
            trace = _Trace(f, setting, call)
            with _storing:
                traces[key] = trace
                if len(traces) > _MOST_TRACES:
                    del traces[next(iter(traces))]
        return trace(call)

    def call(*args: Any, **kwargs: Any) -> Any:
        if not is_interpreted():
            try:
                return compiled((args, kwargs))
            except UncompilableError:
                pass
        return f(*args, **kwargs)

    return standing_for(f, "jit", call)
