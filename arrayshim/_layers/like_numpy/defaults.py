"""A backend's functions, with 64 bits wherever they would choose a floating dtype by themselves.

Every backend's default integer already has 64 bits, if it can hold those.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._core.backend import Backend
from ..._core.inspection import Info
from ..._core.lattice import RANK, SCALAR_RANK
from ..._core.structures import elements
from ..._core.types import Device, DType
from ..._functions.definition import PAIR, Definition
from ..layer import Implementation

_FLOAT, _COMPLEX = SCALAR_RANK[float], SCALAR_RANK[complex]


def require_64_bits(backend: Backend) -> None:
    if backend.dtypes.held("float64") != "float64":
        raise ValueError(
            f"like_numpy=True needs 64-bit dtypes, which {backend.library} cannot hold as it is "
            f"set up now. {backend.dtypes.way_to_64_bits}"
        )


def require_64_bits_on_device(backend: Backend) -> None:
    if "float64" not in backend.dtype_names(None):
        raise ValueError(
            f"like_numpy=True needs float64, which {backend.default_device()} lacks. Leave it out: "
            "views and writes do not need it."
        )


def _default(backend: Backend, rank: int) -> DType:
    require_64_bits(backend)
    dtypes = backend.dtypes
    return dtypes.by_name.get(dtypes.held("complex128" if rank == _COMPLEX else "float64"))


class WideInfo(Info):
    def default_dtypes(self, *, device: Device | None = None) -> dict[str, DType]:
        return super().default_dtypes(device=device) | {
            "real floating": _default(self._backend, _FLOAT),
            "complex floating": _default(self._backend, _COMPLEX),
        }


def _chosen(backend: Backend, operands: Sequence[Any], least: int = 0) -> DType | None:
    """The floating dtype that the operands call for, unless one of them has such a dtype itself."""
    rank = least
    for x in operands:
        if kind := type(x) if type(x) in SCALAR_RANK else backend.symbolic_type(x):
            rank = max(rank, SCALAR_RANK[kind])
        elif RANK.get(backend.dtypes.name_of(x) or "", _FLOAT) >= _FLOAT:
            return None
    return _default(backend, rank) if rank >= _FLOAT else None


def _numbers(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    """The arguments of a creation function that decide its dtype."""
    if name == "asarray":
        items = elements(args[0]) if args else []
        are_plain = set(map(type, items)) <= SCALAR_RANK.keys()
        return [kind() for kind in set(map(type, items))] or [0.0] if are_plain else items
    if name == "full":
        return [*args[1:2], kwargs.get("fill_value", 0)]
    if name == "arange":
        return [x for x in (*args, kwargs.get("stop"), kwargs.get("step")) if x is not None]
    return [0.0, *args[:2]] if name == "linspace" else [0.0]


def with_64_bit_defaults(
    backend: Backend, function: Definition, own: Implementation
) -> Implementation:
    name, operands = function.name, function.operands

    def result_type(*given: Any) -> DType:
        result, chosen = own(*given), _chosen(backend, given)
        return result if chosen is None else chosen

    def create(*args: Any, **kwargs: Any) -> Any:
        if kwargs.get("dtype") is None:
            chosen = _chosen(backend, _numbers(name, args, kwargs))
            kwargs = kwargs if chosen is None else {**kwargs, "dtype": chosen}
        return own(*args, **kwargs)

    is_floating = function.accepts.endswith("floating") and function.result != "same"
    first = function.positional.index("x1") if operands == PAIR else 0
    end = first + len(operands)

    inexact = backend.dtypes.inexact

    def compute(*args: Any, **kwargs: Any) -> Any:
        if args and not first and getattr(args[0], "dtype", None) in inexact:
            return own(*args, **kwargs)
        chosen = _chosen(backend, args[first:end], _FLOAT if is_floating else 0)
        if chosen is not None:
            cast = [backend.xp.astype(x, chosen) if backend.owns(x) else x for x in args[first:end]]
            args = (*args[:first], *cast, *args[end:])
        return own(*args, **kwargs)

    if name == "result_type":
        return result_type
    if function.result == "requested":
        return own if operands or name == "from_dlpack" else create
    meets_numbers = operands == PAIR and not backend.holds_any_numpy_dtype  # or it is NumPy's rule
    return compute if is_floating or meets_numbers else own
