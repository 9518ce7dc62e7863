"""The arguments or results of a transformed function, as native arrays and a layout."""

from __future__ import annotations

from typing import Any

from .._assembly.extras import extras_of
from .._core.dispatch import array_namespace, is_array_api_obj, is_wrapped, type_name
from .._core.foreign import backend_of
from .._core.host import is_numpy_scalar
from .._core.lattice import RANK, SCALAR_RANK
from .._core.shapes import differ
from .._core.trees import ARRAY, Layout, constant, filled, in_order_of, layout_of, outline
from .._core.types import Native
from .._formulas.flow import Arrays, Flow
from .._layers.api import unwrap
from .._layers.wrapped.array import Array, hold

_INERT = frozenset([*SCALAR_RANK, str, type(None)])
_NATIVE: Layout = (ARRAY, None)


def rebuilt(layout: Layout, arrays: Arrays) -> Any:
    """The structure with these native arrays, each wrapped if the one that it replaces was.

    One that is wrapped already stays as it is.
    """
    rest = list(arrays)[::-1]

    def leaf(place: Layout) -> Any:
        if place[0] is not ARRAY:
            return place[1]
        x = rest.pop()
        return x if place[1] is None or isinstance(x, Array) else hold(place[1], x)

    return filled(layout, leaf)


def arrays_in(structure: Any) -> list[Any]:
    """As they are. A NumPy scalar is a number beside an array, and otherwise is the array."""
    found = []

    def leaf(x: Any) -> Layout:
        if type(x) not in _INERT and not isinstance(x, type) and is_array_api_obj(x):
            found.append(x)
        return _NATIVE

    layout_of(structure, leaf)
    return [x for x in found if not is_numpy_scalar(x)] or found


class Setting:
    """The backend that a transform runs on, and the array that new ones are to resemble."""

    def __init__(self, name: str, *arguments: Any) -> None:
        if not (arrays := arrays_in(arguments)):
            raise TypeError(f"{name}() finds its backend from its arguments, but none is an array.")
        self.name, self.xp = name, array_namespace(*arrays)
        self.backend = backend_of(self.xp)
        self.flow: Flow = extras_of(self.backend.plain).flow
        self.like = arrays[0]._native if is_wrapped(arrays[0]) else arrays[0]
        self.has_doubles = self.is_in_double(arrays)
        self.dispatcher = arrays[0]._dispatcher if is_wrapped(arrays[0]) else None

    def is_in_double(self, arrays: Any) -> bool:
        """Whether some of these are floating, and all of those of double precision."""
        names = {self.backend.dtypes.name_of(unwrap(x)) or "" for x in arrays}
        floating = {name for name in names if RANK.get(name, 0) >= SCALAR_RANK[float]}
        return bool(floating) and floating <= {"float64", "complex128"}

    def emptied(self) -> Setting:
        """One that can be kept, since it holds no array. It makes none from numbers."""
        self.like = None
        return self

    def split(self, structure: Any, *, with_numbers: bool = False) -> tuple[Layout, Arrays]:
        """`with_numbers`, Python scalars become arrays too."""
        arrays, owns = [], self.backend.owns

        def leaf(x: Any) -> Layout:
            if owns(x):
                arrays.append(x)
                return _NATIVE
            if isinstance(x, Array) and owns(native := x._native):
                arrays.append(native)
                return ARRAY, x._dispatcher
            number = x.item() if is_numpy_scalar(x) else x
            if with_numbers and type(number) in SCALAR_RANK:
                arrays.append(self.from_number(number))
                return ARRAY, self.dispatcher
            if type(number) not in _INERT and not isinstance(x, type) and is_array_api_obj(x):
                raise TypeError(
                    f"{self.name}() runs on {self.backend.library}, but met {type_name(x)}."
                )
            return constant(x)

        return layout_of(structure, leaf), arrays

    def from_number(self, number: Any) -> Native:
        if type(number) is float and self.has_doubles:
            return self.backend.scalar(number, self.xp.float64, self.like)
        if self.dispatcher is not None:  # which may have other defaults
            return self.dispatcher.namespace.asarray(
                number, device=self.backend.device(self.like)
            )._native
        return self.backend.scalar(number, self.backend.dtypes.default(type(number)), self.like)

    def condition(self, given: Any, role: str) -> Native:
        """A 0-d boolean array."""
        layout, arrays = self.split(given, with_numbers=True)
        if layout[0] is not ARRAY or arrays[0].dtype != self.backend.xp.bool:
            shown = arrays[0].dtype if layout[0] is ARRAY else type(given).__name__
            raise TypeError(f"{self.name}(): {role} must be a boolean, not {shown}.")
        if shape := self.backend.shape(arrays[0]):
            raise ValueError(f"{self.name}(): {role} must be one boolean, not of shape {shape}.")
        return arrays[0]


class Pattern:
    """What each of several results has to be like: as the first, or as a loop's starting state."""

    def __init__(self, setting: Setting, role: str) -> None:
        self.setting, self.role = setting, role
        self.layout: Layout = ()
        self.kinds: list[tuple[Any, Any]] = []

    def arrays_of(self, structure: Any) -> Arrays:
        setting, backend = self.setting, self.setting.backend
        if not self.layout:
            self.layout, arrays = setting.split(structure, with_numbers=True)
            self.kinds = [(backend.shape(x), x.dtype) for x in arrays]
            return arrays
        numbers: list[Any] = []
        structure = in_order_of(self.layout, structure)
        layout, arrays = setting.split(structure, with_numbers=True)
        if outline(layout) != outline(self.layout):
            self.refuse(TypeError, "structure", outline(self.layout), outline(layout))
        layout_of(structure, lambda x: numbers.append(x) or _NATIVE)  # type: ignore[func-returns-value]
        numbers = [x for x in numbers if type(x) in SCALAR_RANK or is_array_api_obj(x)]
        for place, (shape, dtype) in enumerate(self.kinds):
            x, rank = arrays[place], SCALAR_RANK.get(type(numbers[place]))
            if rank is not None and rank <= RANK[backend.dtypes.names[dtype]]:
                x = arrays[place] = backend.scalar(numbers[place], dtype, setting.like)
            if x.dtype != dtype:
                self.refuse(TypeError, f"dtype of array {place}", dtype, x.dtype)
            if len(own := backend.shape(x)) != len(shape) or [
                1 for pair in zip(own, shape, strict=True) if differ(*pair)
            ]:
                self.refuse(ValueError, f"shape of array {place}", shape, own)
        return arrays

    def refuse(self, kind: type[Exception], what: str, before: Any, now: Any) -> None:
        raise kind(
            f"{self.setting.name}(): In {self.role}, the {what} changes from {before} to {now}."
        )

    def rebuilt(self, arrays: Arrays) -> Any:
        return rebuilt(self.layout, arrays)
