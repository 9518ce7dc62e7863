"""From any namespace to a backend, including for libraries that we do not adapt."""

from __future__ import annotations

from typing import Any

from .backend import Backend
from .dtypes import DTypes
from .host import host_backend, is_numpy_array
from .lattice import NAMES, SCALAR_RANK
from .libraries import library_of, library_of_namespace


class ForeignBackend(Backend):
    """A library that is trusted to conform by itself."""

    def __init__(self, xp: Any) -> None:
        self.library = xp.__name__
        self.array_types = (type(xp.asarray(0)),)
        self.dtypes = DTypes(self.library, {n: getattr(xp, n) for n in NAMES if hasattr(xp, n)})
        super().__init__(xp.__name__)
        self.xp = xp

    def __reduce__(self) -> tuple[Any, ...]:
        return backend_of, (self.picklable_namespace(),)

    def default_device(self) -> Any:
        return self.xp.__array_namespace_info__().default_device()

    def dtype_names(self, device: Any) -> tuple[str, ...]:
        return tuple(self.xp.__array_namespace_info__().dtypes(device=device))

    def from_numpy(self, host: Any) -> Any:
        # We cannot know whether the library writes to memory, or assumes that nobody does.
        return self.xp.asarray(host.copy())


def require_convertible(source: Any, function: str) -> None:
    """For what is about to be read as plain values: another library's array, or lists of those."""
    if isinstance(source, (list, tuple)):
        if not set(map(type, source)) <= SCALAR_RANK.keys():
            for item in source:
                require_convertible(item, function)
    elif (library := library_of(source)) is not None:
        # NumPy's public module would import all of NumPy's parts.
        backend = host_backend() if is_numpy_array(source) else library.namespace().__backend__
        backend.require_unmasked(source)
        backend.require_unrecorded(source, f"{function}()")


_foreign_backends: dict[str, Backend] = {}


def backend_of(xp: Any) -> Backend:
    """The backend whose native arrays `xp` computes on."""
    if hasattr(xp, "__backend__"):
        return xp.__backend__.backend if xp.__backend__.is_wrapped else xp.__backend__
    library = library_of_namespace(xp) if hasattr(xp, "__name__") else None
    if library is not None:
        return library.namespace().__backend__
    if not hasattr(xp, "__array_api_version__"):
        raise TypeError(f"Expected an array namespace, such as array_namespace(x), but got {xp!r}.")
    if xp.__name__ not in _foreign_backends:
        _foreign_backends.setdefault(xp.__name__, ForeignBackend(xp))
    return _foreign_backends[xp.__name__]
