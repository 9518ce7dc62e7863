"""The registry: what is known of each array library before its backend is imported."""

from __future__ import annotations

import contextlib
import gc
import importlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

PACKAGE = __name__.rpartition("._core")[0]  # "arrayshim", unless it has been vendored


class Library:
    """A backend package's `__init__` registers one subclass, and must not import the library."""

    name: str  # of its distribution's top package, and of our extra
    title: str  # in messages
    module: str  # where its array types are
    array_types: tuple[str, ...]
    own_namespace: str
    our_namespace: str
    oldest_version: str
    helper_packages: tuple[str, ...] = ()  # others in whose frames its errors are raised
    # Whether another library may pass off its own arrays as these, with items of no size.
    lends_array_type = False
    # Whether its calls are so quick that our namespace cannot afford to explain a missing name.
    has_quick_lookups = False
    exports_arrays = True  # whether its arrays have `__array__` or `__dlpack__`

    def namespace(self) -> Any:
        """Our public namespace."""
        return importlib.import_module(self.our_namespace)

    def backend(self) -> Any:
        """Import the backend, from the module `namespace` beside the subclass."""
        if _release(found := self.version()) < _release(self.oldest_version):
            raise ImportError(
                f"arrayshim needs {self.name} {self.oldest_version} or newer, but {found} is "
                f"installed. Upgrade it with: pip install '{self.name}>={self.oldest_version}'"
            )
        with _without_collections():
            return importlib.import_module(".namespace", type(self).__module__).xp.__backend__

    def extras(self) -> Any:
        """The functions beyond the standard, if the subclass has a module `extras` beside it."""
        import importlib.util

        name = f"{type(self).__module__}.extras"
        return importlib.util.find_spec(name) and importlib.import_module(name).functions

    def version(self) -> str:
        module = importlib.import_module(self.module)
        return getattr(module, "__version__", None) or sys.modules[self.name].__version__

    def obstacle(self) -> str | None:
        """Why the library, though installed, can make no array on this machine."""
        return None

    def is_array(self, x: Any) -> bool:
        """Whether an instance of one of its array types behaves as an array."""
        return True

    # These are asked only once the caller has imported the library.

    def claims(self, x: Any) -> bool:
        """Whether an array of a library that `lends_array_type` is in truth one of this."""
        return False

    def is_interpreting(self) -> bool:
        """Whether its compiler is reading the running Python code, instead of running it."""
        return False

    def is_replaying(self) -> bool:
        """Whether it is tracing code to run later, or running code again for a gradient."""
        return False

    def key_traces(self, key: object) -> None:
        """Have this thread's compiled functions be traced anew for each key."""

    # This one is asked in any case, since a compiler may meet our functions first.

    def mark(self, function: Any, plain: Callable[..., Any] | None) -> None:
        """Tell its compiler how to treat a function of ours. `plain` is the same without caches."""


@contextlib.contextmanager
def _without_collections() -> Iterator[None]:
    """A namespace's many new objects would set off a walk over all those of the library."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _release(version: str) -> list[int]:
    import re  # slow to import

    return [int(part) for part in re.findall(r"\d+", version)[:3]]


LIBRARIES: dict[str, Library] = {}


def register(library: Library) -> None:
    LIBRARIES[library.name] = library


def imported(name: str) -> Any:
    """The module, or None if nobody has imported it."""
    return sys.modules.get(name)


def imported_libraries() -> list[Library]:
    return [library for library in LIBRARIES.values() if imported(library.module) is not None]


_builders: list[Callable[[Any], None]] = []
_waiting: list[Library] = []


def build_ahead(library: Library) -> None:
    """Have its layers built as soon as the caller has imported anything that uses them."""
    _waiting.append(library)
    for build in _builders:
        build(library.backend())


def build_with(build: Callable[[Any], None]) -> None:
    _builders.append(build)
    for library in _waiting:
        build(library.backend())


def is_interpreted() -> bool:
    """Whether a compiler is reading this code, and so may be confused by more of it."""
    for library in LIBRARIES.values():
        if library.module in sys.modules and library.is_interpreting():
            return True
    return False


def mark(function: Any, plain: Callable[..., Any] | None = None) -> None:
    for library in LIBRARIES.values():
        library.mark(function, plain)


def library_of_type(x: object) -> Library | None:
    for library in LIBRARIES.values():
        module = imported(library.module)
        if module is None:
            continue
        for array_type in library.array_types:
            if isinstance(x, getattr(module, array_type, ())):
                return library
    return None


def library_of(x: Any) -> Library | None:
    """The library of a native array, among those that the caller has imported."""
    library = library_of_type(x)
    if library is not None and library.lends_array_type and not x.itemsize:
        return next((other for other in imported_libraries() if other.claims(x)), library)
    return library


def library_of_namespace(xp: Any) -> Library | None:
    """The library behind its own namespace, array-api-compat's, or one of ours."""
    title = getattr(getattr(xp, "__backend__", None), "library", None)
    # SciPy and scikit-learn vendor array-api-compat under their own packages.
    module = xp.__name__.rpartition("array_api_compat.")[2]
    for library in LIBRARIES.values():
        if title == library.title or module == library.own_namespace:
            return library
    return None
