"""The arguments or results of a transformed function, as native arrays and a layout."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from .._core.control_flow import Arrays
from .._core.dispatch import array_namespace, arrays_in, is_array_api_obj, is_wrapped, type_name
from .._core.foreign import backend_of
from .._core.host import is_numpy_scalar
from .._core.lattice import RANK, SCALAR_RANK
from .._core.libraries import is_interpreted
from .._core.naming import named
from .._core.shapes import differ
from .._core.traced import Traced
from .._core.transforms import Transforms
from .._core.trees import ARRAY, CONSTANT, Layout, constant, filled, in_order_of, layout_of, outline
from .._core.types import DType, Native
from .._layers.api import unwrap
from .._layers.wrapped.array import Array, hold
from .watching import Watch

_INERT = frozenset([*SCALAR_RANK, str, type(None)])
NATIVE: Layout = (ARRAY, None)


def rebuilt(layout: Layout, arrays: Arrays) -> Any:
    """The structure with these native arrays, each wrapped if the one that it replaces was.

    One that is wrapped already stays as it is.
    """
    if layout is NATIVE:
        return arrays[0]
    if layout[0] in (tuple, dict) and layout[2:] == (NATIVE,) * len(arrays):
        return dict(zip(layout[1], arrays, strict=True)) if layout[0] is dict else tuple(arrays)
    rest = list(arrays)[::-1]

    def leaf(place: Layout) -> Any:
        if place[0] is not ARRAY:
            return place[1]
        x = rest.pop()
        return x if place[1] is None or isinstance(x, Array) else hold(place[1], x)

    return filled(layout, leaf)


class Setting:
    """The backend that a transform runs on, and the array that new ones are to resemble."""

    def __init__(self, name: str, *arguments: Any, function: Any = None) -> None:
        if not (arrays := arrays_in(arguments)):
            raise TypeError(f"{name}() finds its backend from its arguments, but none is an array.")
        self.name, self.xp = name, array_namespace(*arrays)
        self.backend = backend_of(self.xp)
        self.transforms: Transforms = (self.backend.tracer or self.backend.plain).transforms
        self.like = arrays[0]._native if is_wrapped(arrays[0]) else arrays[0]
        self.dispatcher = arrays[0]._dispatcher if is_wrapped(arrays[0]) else None
        self._near = arrays, function
        self.array_types: set[type] = set()  # the backend's, as they are met

    def tracing_transforms(self) -> Transforms:
        """Those that differentiate and map, which for some libraries loads our own tracer."""
        if self.backend.is_traceable and not self.backend.tracer:
            from .tracer import tracer_of

            self.transforms = tracer_of(self.backend.plain).transforms
        return self.transforms

    def _real_dtype(self) -> DType | None:
        """That of the floating arrays among the arguments, or else of those the function holds."""
        (arrays, function), dtypes = self._near, self.backend.dtypes

        def floating(arrays: list[Any]) -> list[DType]:
            natives = [x for x in map(unwrap, arrays) if self.backend.owns(x)]
            return [dtypes.real_of(x.dtype) for x in natives if x.dtype in dtypes.inexact]

        found = floating(arrays) or ([] if is_interpreted() else floating(Watch(function).arrays))
        return dtypes.result_type(*found) if found else None

    def emptied(self) -> Setting:
        """One that can be kept, since it holds no array. It makes none from numbers."""
        self.like, self._near = None, ([], None)
        return self

    def split(self, structure: Any, *, with_numbers: bool = False) -> tuple[Layout, Arrays]:
        """`with_numbers`, Python scalars become arrays too."""
        arrays, owns = [], self.backend.owns

        def leaf(x: Any) -> Layout:
            if owns(x):
                arrays.append(x)
                return NATIVE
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
        if type(number) in (float, complex) and (real := self._real_dtype()) is not None:
            dtype = self.backend.dtypes.result_type(real, number)
            return self.backend.scalar(number, dtype, self.like)
        if self.dispatcher is not None:  # which may have other defaults
            return self.dispatcher.namespace.asarray(
                number, device=self.backend.device(self.like)
            )._native
        return self.backend.scalar(number, self.backend.dtypes.default(type(number)), self.like)

    def beside(self, number: Any, dtype: DType) -> DType:
        """The dtype of a number that a step made `dtype`. NumPy widens int64 and float32."""
        dtypes = self.backend.dtypes
        if type(number) is not int or dtype not in dtypes.inexact:
            return dtype
        real, kind = self._real_dtype(), 0j if dtype in dtypes.complex else 0.0
        return dtype if real is None else dtypes.result_type(real, kind)

    def constant(self, x: Native, *, may_be_tangent: bool = False) -> Native:
        """Without its derivative. What a box holds is a tape's, which a write must not reach."""
        found = (
            self.transforms.without_derivative(x)
            if may_be_tangent
            else self.backend.stop_gradient(x)
        )
        return self.transforms.own([found])[0] if isinstance(x, Traced) else found

    def condition(self, given: Any, role: str) -> Native:
        """A 0-d boolean array."""
        layout, arrays = self.split(given, with_numbers=True)
        if layout[0] is not ARRAY or arrays[0].dtype != self.backend.xp.bool:
            shown = arrays[0].dtype if layout[0] is ARRAY else type(given).__name__
            raise TypeError(f"{self.name}(): {role} must be a boolean, not {shown}.")
        if shape := self.backend.shape(arrays[0]):
            raise ValueError(f"{self.name}(): {role} must be one boolean, not of shape {shape}.")
        return arrays[0]


class RetypedError(Exception):
    """A step has shown the dtype of a Python scalar in the first state."""


def _has_constants(layout: Layout) -> bool:
    if layout[0] is ARRAY or layout[0] is CONSTANT:
        return layout[0] is CONSTANT
    return any([_has_constants(child) for child in layout[2:]])  # noqa: C419 (for Dynamo)


class Pattern:
    """What each of several results has to be like: as the first, or as a loop's starting state."""

    def __init__(self, setting: Setting, role: str, dtypes: dict[int, DType] | None = None) -> None:
        """`dtypes` are those found for Python scalars, by their places. It gets any new one."""
        self.setting, self.role, self.dtypes = setting, role, dtypes
        self.layout: Layout = ()
        self.kinds: list[tuple[Any, Any]] = []
        self.first_numbers: dict[int, Any] = {}

    def _numbers_in(self, structure: Any) -> dict[int, Any]:
        leaves: list[Any] = []
        layout_of(structure, lambda x: leaves.append(x) or NATIVE)  # type: ignore[func-returns-value]
        given = [x for x in leaves if type(x) in SCALAR_RANK or is_array_api_obj(x)]
        return {place: x for place, x in enumerate(given) if type(x) in SCALAR_RANK}

    def arrays_of(self, structure: Any) -> Arrays:
        setting, backend = self.setting, self.setting.backend
        structure = in_order_of(self.layout, structure) if self.layout else structure
        layout, arrays = setting.split(structure)
        numbers = {}
        if layout != self.layout and _has_constants(layout):  # a pattern has none for a number
            (layout, arrays), numbers = (
                setting.split(structure, with_numbers=True),
                self._numbers_in(structure),
            )
        if not self.layout:
            for place, dtype in (self.dtypes or {}).items():
                arrays[place] = backend.scalar(numbers[place], dtype, setting.like)
            self.layout, self.first_numbers = layout, numbers
            self.kinds = [(backend.shape(x), x.dtype) for x in arrays]
            return arrays
        if layout != self.layout and outline(layout) != outline(self.layout):
            self.refuse(TypeError, "structure", outline(self.layout), outline(layout))
        for place, (shape, dtype) in enumerate(self.kinds):
            x = arrays[place]
            if place in numbers and self._holds(dtype, numbers[place]):
                x = arrays[place] = backend.scalar(numbers[place], dtype, setting.like)
            if x.dtype != dtype:
                self._retype(place, x.dtype)
                self.refuse(TypeError, f"dtype of array {place}", dtype, x.dtype)
            if (own := backend.shape(x)) != shape and (
                len(own) != len(shape)
                or [1 for pair in zip(own, shape, strict=True) if differ(*pair)]
            ):
                self.refuse(ValueError, f"shape of array {place}", shape, own)
        return arrays

    def _holds(self, dtype: DType, number: Any) -> bool:
        return SCALAR_RANK[type(number)] <= RANK[self.setting.backend.dtypes.names[dtype]]

    def _retype(self, place: int, dtype: DType) -> None:
        number, known = self.first_numbers.get(place), self.dtypes
        if known is None or number is None or not self._holds(dtype, number):
            return
        if place not in known:
            known[place] = self.setting.beside(number, dtype)
        elif known[place] != dtype == self.setting.backend.dtypes.result_type(known[place], dtype):
            known[place] = dtype  # only ever wider, so this ends
        else:
            return
        raise RetypedError

    def refuse(self, kind: type[Exception], what: str, before: Any, now: Any) -> None:
        raise kind(
            f"{self.setting.name}(): In {self.role}, the {what} changes from {before} to {now}."
        )

    def rebuilt(self, arrays: Arrays) -> Any:
        return rebuilt(self.layout, arrays)


def standing_for(f: Callable[..., Any], name: str, call: Callable[..., Any]) -> Any:
    """`call`, with the name and the text of the function that it transforms."""
    if not callable(f):
        raise TypeError(f"{name}() needs a function, not {type(f).__name__}.")
    if is_interpreted():
        return call
    return functools.wraps(f, updated=())(named(getattr(f, "__name__", name), call))
