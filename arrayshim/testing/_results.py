"""What a function returns, by its place in the nested containers."""

from __future__ import annotations

from typing import Any

from .._core.dispatch import is_array_api_obj

# The way from a result to a leaf. Each step is a template, and its index, key or field.
Path = tuple[tuple[str, Any], ...]


def is_array(x: Any) -> bool:
    return not isinstance(x, type) and is_array_api_obj(x)  # np.float32 has its instances' methods


def flatten(x: Any, path: Path = ()) -> list[tuple[Path, Any]]:
    """Each leaf with its path. Tuples and lists are alike, and an empty container is None."""
    if isinstance(x, dict):
        items = [(("['{}']" if isinstance(key, str) else "[key {}]", key), x[key]) for key in x]
    elif isinstance(x, list | tuple):
        items = [(("[{}]", index), item) for index, item in enumerate(x)]
    elif hasattr(type(x), "__dataclass_fields__") and not is_array(x):
        items = [((".{}", name), getattr(x, name)) for name in type(x).__dataclass_fields__]
    else:
        return [(path, x)]
    found = [pair for step, item in items for pair in flatten(item, (*path, step))]
    return found or [(path, None)]


def name_of(path: Path) -> str:
    return "result" + "".join([template.format(key) for template, key in path])


def structure_difference(actual: dict[Path, Any], expected: dict[Path, Any]) -> str | None:
    for path, leaf in expected.items():
        if path not in actual or (actual[path] is None and leaf is not None):
            return f"Structures differ: {name_of(path)} is missing, or of another kind."
    for path, leaf in actual.items():
        if path not in expected or (expected[path] is None and leaf is not None):
            return f"Structures differ: NumPy gives no {name_of(path)}."
    return None
