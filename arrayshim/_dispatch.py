"""From an array to its namespace, considering only libraries that the caller has imported."""

from __future__ import annotations

import importlib
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

from ._lattice import SCALAR_RANK
from ._spec import check_api_version

if TYPE_CHECKING:
    from ._namespace import Namespace


class Library(NamedTuple):
    title: str
    module: str  # where its array types are
    array_types: tuple[str, ...]
    own_namespace: str
    our_namespace: str


# PyTorch comes first, so that torch.compile never has to look at the others.
LIBRARIES = {
    "torch": Library("PyTorch", "torch", ("Tensor",), "torch", "torch"),
    "numpy": Library("NumPy", "numpy", ("ndarray", "generic"), "numpy", "numpy"),
    "jax": Library("JAX", "jax", ("Array",), "jax.numpy", "jax"),
    "cupy": Library("CuPy", "cupy", ("ndarray",), "cupy", "cupy"),
    "dask": Library("Dask", "dask.array", ("Array",), "dask.array", "dask.array"),
    "tensorflow": Library(
        "TensorFlow", "tensorflow", ("Tensor", "Variable"), "tensorflow", "tensorflow"
    ),
    "mlx": Library("MLX", "mlx.core", ("array",), "mlx.core", "mlx"),
    "ndonnx": Library("ndonnx", "ndonnx", ("Array",), "ndonnx", "ndonnx"),
}


def _library_of_type(x: object) -> str | None:
    for name, library in LIBRARIES.items():
        module = sys.modules.get(library.module)
        if module is None:
            continue
        for array_type in library.array_types:
            if isinstance(x, getattr(module, array_type, ())):
                return name
    return None


def library_of(x: object) -> str | None:
    """The key in `LIBRARIES` for a native array."""
    name = _library_of_type(x)
    return "jax" if name == "numpy" and _is_jax_zero_gradient(x) else name


def _is_jax_zero_gradient(x: Any) -> bool:
    """JAX gives gradients for integer inputs as NumPy arrays with a dtype of its own."""
    return x.dtype.kind == "V" and "jax" in sys.modules and x.dtype == sys.modules["jax"].float0


def namespace_named(name: str) -> Any:
    if name == "torch":
        from . import torch  # torch.compile can trace this statement, but not importlib

        return torch
    return importlib.import_module(f".{LIBRARIES[name].our_namespace}", __package__)


def library_of_namespace(xp: Any) -> str | None:
    """The key in `LIBRARIES` for a library's own namespace, array-api-compat's, or ours."""
    title = getattr(getattr(xp, "__backend__", None), "library", None)
    # SciPy and scikit-learn vendor array-api-compat under their own packages.
    module = xp.__name__.rpartition("array_api_compat.")[2]
    for name, library in LIBRARIES.items():
        if title == library.title or module == library.own_namespace:
            return name
    return None


def _is_wrapped(x: object) -> bool:
    """`isinstance(x, Array)`, without the time that importing the class takes."""
    return hasattr(type(x), "_is_arrayshim_array")


def _namespace_of(x: Any, api_version: str | None, use_compat: bool | None) -> Any:
    """None for Python scalars and None."""
    # First, since torch.compile recompiles on every import once it has missed in `sys.modules`.
    if x is None or type(x) in SCALAR_RANK:
        return None
    if _is_wrapped(x):
        return x.__array_namespace__(api_version=api_version)
    name = library_of(x)
    if name is not None and use_compat is False:
        return importlib.import_module(LIBRARIES[name].own_namespace)
    if name is not None:
        check_api_version(api_version)
        return namespace_named(name)
    if isinstance(x, (int, float, complex)):
        return None
    if not hasattr(x, "__array_namespace__"):
        is_sequence = isinstance(x, (list, tuple))
        raise TypeError(
            f"{type_name(x)} is not a supported array type. Convert it with xp.asarray()"
            + (", or unpack a sequence of arrays: array_namespace(*xs)." if is_sequence else ".")
        )
    if use_compat:
        raise ValueError(f"arrayshim does not adapt {type_name(x)}, so use_compat cannot be True.")
    return x.__array_namespace__(api_version=api_version)


def type_name(x: Any) -> str:
    module, name = type(x).__module__, type(x).__qualname__
    if _is_wrapped(x):
        return f"a wrapped {x._space.library} array ({x.__array_namespace__().__name__})"
    full_name = name if module == "builtins" else f"{module}.{name}"
    library = library_of(x)
    return f"{full_name} ({LIBRARIES[library].title})" if library else full_name


def _resolve(*xs: Any, api_version: str | None = None, use_compat: bool | None = None) -> Any:
    if use_compat not in (None, True, False):
        raise ValueError("use_compat must be None, True or False.")
    result = first = None
    for x in xs:
        xp = _namespace_of(x, api_version, use_compat)
        if result is None:
            result, first = xp, x
        elif xp is not None and xp is not result and xp.__name__ != result.__name__:
            result = _common_namespace(first, result, x, xp)
    if result is None:
        given = ", ".join([type_name(x) for x in xs]) or "no arguments"
        raise TypeError(
            f"array_namespace requires at least one array input, but got {given}. "
            "Convert a Python scalar with xp.asarray() first."
        )
    return result


def _common_namespace(x1: Any, xp1: Any, x2: Any, xp2: Any) -> Any:
    """A wrapped namespace also takes the other arrays of its own library."""
    if hasattr(xp1, "__backend__") and hasattr(xp2, "__backend__"):
        backend1, backend2 = xp1.__backend__, xp2.__backend__
        if backend1.library == backend2.library:
            return xp1 if backend1.depth >= backend2.depth else xp2
    raise TypeError(
        f"Multiple namespaces for array inputs: got {type_name(x1)} and {type_name(x2)}. "
        "Bring them into one library with arrayshim.move_to()."
    )


_ABSENT = object()
_IGNORED = frozenset([*SCALAR_RANK, type(None)])
_namespace_by_type: dict[type, Any] = {}
_numpy_namespace: Any = None


def _remember(x: object) -> None:
    global _numpy_namespace
    if type(x) not in _IGNORED and not _is_wrapped(x) and (name := _library_of_type(x)):
        if name == "numpy":
            _numpy_namespace = namespace_named(name)
        _namespace_by_type[type(x)] = namespace_named(name)


def array_namespace(
    x1: Any = _ABSENT,
    x2: object = _ABSENT,
    /,
    *others: object,
    api_version: str | None = None,
    use_compat: bool | None = None,
) -> Namespace:
    """The Array API namespace for these arrays. Python scalars and None are ignored.

    Arrays of a library that arrayshim does not adapt get that library's own namespace, as all
    do with `use_compat=False`. Raises TypeError unless the arrays are of one library.
    """
    first = type(x1)
    if (
        first in _namespace_by_type
        and (x2 is _ABSENT or type(x2) is first or type(x2) in _IGNORED)
        and api_version is None
        and use_compat is None
    ):
        if others:
            for other in others:
                if type(other) is not first and type(other) not in _IGNORED:
                    return _resolve(x1, x2, *others)
        xp = _namespace_by_type[first]
        if xp is not _numpy_namespace or x1.itemsize:  # JAX's zero gradients have none
            return xp
    xs = () if x1 is _ABSENT else (x1,) if x2 is _ABSENT else (x1, x2, *others)
    xp = _resolve(*xs, api_version=api_version, use_compat=use_compat)
    if use_compat is not False:
        _remember(x1)
    return xp


# Naming the first two arguments saves a third of the time. The signature to show is the plain one.
array_namespace.__wrapped__ = _resolve  # type: ignore[attr-defined]
array_namespace.autograph_info__ = None  # type: ignore[attr-defined]  # see hide_from_autograph
# torch.compile would recompile whenever the cache grows, so it traces the plain search instead.
array_namespace._torchdynamo_inline = _resolve  # type: ignore[attr-defined]
