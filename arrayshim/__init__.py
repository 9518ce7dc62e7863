"""The whole Array API standard, on the array library that the caller brings."""

from . import _backends  # noqa: F401 (it registers the libraries)
from ._core.dispatch import array_namespace  # noqa: F401
from ._core.libraries import LIBRARIES as _LIBRARIES

__version__ = "0.1.0"


def _load() -> None:
    """Import the rest on first use, so that `import arrayshim` stays quick."""
    import importlib

    public = importlib.import_module("._public", __name__)
    globals().update(
        {name: getattr(public, name) for name in ["__all__", "__layers__", *public.__all__]}
    )
    globals().update({cls.__name__: cls for cls in public.RESULT_TUPLES.values()})


def __getattr__(name: str) -> object:
    # `from arrayshim import torch` asks here before it imports that.
    is_public = not name.startswith("_") and name not in _LIBRARIES
    if is_public or name in ("__all__", "__layers__"):
        _load()
    if name in globals():
        return globals()[name]
    if is_public:
        from ._tools.by_name import found

        if function := found(name):
            return function
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    _load()
    return sorted(globals())
