"""The steps from an array to a view of it. Each can be taken again, and written back through."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from ..._core.backend import Backend
from ..._core.types import Native

Shape = tuple[Any, ...]
Strides = tuple[int, ...] | None  # as NumPy would lay the view out, where the sizes are known
_MOST_STEPS = 8
READ_ONLY = "This array is read-only, as a broadcast array or a diagonal is. Copy it first."


def contiguous(shape: Shape) -> Strides:
    if not all(type(size) is int for size in shape):
        return None
    return tuple([math.prod(shape[axis + 1 :]) for axis in range(len(shape))])


class Path:
    """The last step, after those of `before`, applied to an array of `source_shape`."""

    before: Path | None
    source_shape: Shape
    kind = "forward"  # as in `Backend.own_views`

    def __init__(self, before: Path | None, source_shape: Shape) -> None:
        self.before, self.source_shape = before, source_shape

    def step(self, backend: Backend, source: Native) -> Native:
        raise NotImplementedError

    def step_back(self, backend: Backend, source: Native, value: Native) -> Native:
        """What `source` is once its view holds `value`. This may change it in place."""
        raise NotImplementedError

    def strides_after(self, strides: tuple[int, ...]) -> Strides:
        return strides

    def steps(self) -> list[Path]:
        return [self] if self.before is None else [*self.before.steps(), self]

    def strides(self) -> Strides:
        source = contiguous(self.source_shape) if self.before is None else self.before.strides()
        return None if source is None else self.strides_after(source)

    def is_writeable(self) -> bool:
        return "read-only" not in [one.kind for one in self.steps()]

    def read(self, backend: Backend, base: Native) -> Native:
        for one in self.steps():
            base = one.step(backend, base)
        return base

    def write(self, backend: Backend, base: Native, change: Callable[[Native], Native]) -> Native:
        """`base` after a change to the view, or its replacement if it is immutable."""
        if not self.is_writeable():
            raise ValueError(READ_ONLY)
        steps, values = self.steps(), [base]
        for one in steps:
            values.append(one.step(backend, values[-1]))
        value = change(values.pop())
        for one in reversed(steps):
            value = one.step_back(backend, values.pop(), value)
        return value if value is base else backend.overwrite(base, value)


class Index(Path):
    """Integers, slices and None, which cover every axis. An integer may be a 0-d array."""

    def __init__(self, before: Path | None, source_shape: Shape, key: Sequence[Any]) -> None:
        if isinstance(before, Index) and (merged := _merged(before, key)) is not None:
            source_shape, before, key = before.source_shape, before.before, merged
        super().__init__(before, source_shape)
        self.key = tuple(key)
        for part in key:
            if _step(part) < 0:
                self.kind = "reversed"

    def step(self, backend: Backend, source: Native) -> Native:
        return backend.get_item(source, self.key)

    def step_back(self, backend: Backend, source: Native, value: Native) -> Native:
        return backend.set_item(source, self.key, value)

    def strides_after(self, strides: tuple[int, ...]) -> Strides:
        old = iter(strides)
        pairs = [(part, 0 if part is None else next(old)) for part in self.key]
        return tuple([_step(part) * n for part, n in pairs if part is None or type(part) is slice])

    def is_same_as(self, other: Path) -> bool:
        is_alike = type(other) is Index and other.before is self.before
        return is_alike and _is_known([*self.key, *other.key]) and self.key == other.key  # type: ignore[attr-defined]


def _step(part: Any) -> int:
    return part.step if type(part) is slice and part.step is not None else 1


def _is_known(key: Sequence[Any]) -> bool:
    """Whether the key has no array and no symbol."""
    for part in key:
        for n in (part.start, part.stop, part.step) if type(part) is slice else (part,):
            if n is not None and type(n) is not int:
                return False
    return True


def _merged(first: Index, second: Sequence[Any]) -> list[Any] | None:
    """One key for two, so that a loop that keeps slicing does not build up a chain."""
    if contiguous(first.source_shape) is None or not _is_known([*first.key, *second]):
        return None
    sizes, rest = iter(first.source_shape), list(second[::-1])
    key: list[Any] = []
    for part in first.key:
        chosen = range(1) if part is None else range(next(sizes))[part]
        if type(chosen) is int:
            key.append(chosen)
            continue
        while rest[-1] is None:
            key.append(rest.pop())
        chosen = chosen[rest.pop()]
        if part is not None:
            key.append(chosen if type(chosen) is int else _as_slice(chosen))
        elif type(chosen) is not int:
            if not len(chosen):  # no key makes a new axis of size 0
                return None
            key.append(None)
    return [*key, *rest]


def _as_slice(chosen: range) -> slice:
    if not len(chosen):
        return slice(0, 0)
    return slice(chosen.start, chosen.stop if chosen.stop >= 0 else None, chosen.step)


class Permutation(Path):
    order: tuple[int, ...]

    def __init__(self, before: Path | None, source_shape: Shape, order: Sequence[int]) -> None:
        if isinstance(before, Permutation):
            order = [before.order[axis] for axis in order]
            source_shape, before = before.source_shape, before.before
        super().__init__(before, source_shape)
        self.order = tuple(order)

    def strides_after(self, strides: tuple[int, ...]) -> Strides:
        return tuple([strides[axis] for axis in self.order])

    def step(self, backend: Backend, source: Native) -> Native:
        return backend.xp.permute_dims(source, self.order)

    def step_back(self, backend: Backend, source: Native, value: Native) -> Native:
        inverse = tuple([self.order.index(axis) for axis in range(len(self.order))])
        return backend.xp.permute_dims(value, inverse)


class Reshape(Path):
    needs_copy: bool

    def __init__(self, before: Path | None, source_shape: Shape, shape: Shape) -> None:
        if isinstance(before, Reshape) and not before.needs_copy:
            source_shape, before = before.source_shape, before.before
        super().__init__(before, source_shape)
        self.shape, self.needs_copy = shape, False
        if before is not None and contiguous(shape) is not None:
            self.needs_copy = before.strides() is not None and self.strides() is None

    def strides_after(self, strides: tuple[int, ...]) -> Strides:
        is_known = None not in (contiguous(self.source_shape), contiguous(self.shape))
        return _restrided(self.source_shape, strides, self.shape) if is_known else None

    def step(self, backend: Backend, source: Native) -> Native:
        return backend.xp.reshape(source, self.shape)

    def step_back(self, backend: Backend, source: Native, value: Native) -> Native:
        return backend.reshape_like(value, source)


def _restrided(old: Shape, strides: tuple[int, ...], new: Shape) -> Strides:
    """None unless each new axis lies within a run of evenly spaced elements."""
    if 0 in old:
        return contiguous(new)
    runs: list[tuple[int, int]] = []  # the length and stride of each, innermost first
    for size, stride in zip(old[::-1], strides[::-1], strict=True):
        if runs and stride == runs[-1][0] * runs[-1][1]:
            runs[-1] = runs[-1][0] * size, runs[-1][1]
        elif size != 1:
            runs.append((size, stride))
    result: list[int] = []
    left = stride = 1
    for size in reversed(new):
        if left == 1 and size != 1:
            left, stride = runs.pop(0)
        if left % size:
            return None
        result.insert(0, stride)
        left, stride = left // size, stride * size
    return tuple(result)


class Component(Path):
    def __init__(self, before: Path | None, source_shape: Shape, name: str) -> None:
        super().__init__(before, source_shape)
        self.name = name

    def step(self, backend: Backend, source: Native) -> Native:
        return getattr(backend.xp, self.name)(source)

    def step_back(self, backend: Backend, source: Native, value: Native) -> Native:
        if self.name == "real":
            return backend.complex(value, backend.xp.imag(source))
        return backend.complex(backend.xp.real(source), value)


class ReadOnly(Path):
    kind = "read-only"

    def __init__(
        self, before: Path | None, source_shape: Shape, function: Callable[[Native], Native]
    ) -> None:
        super().__init__(before, source_shape)
        self.function = function

    def strides_after(self, strides: tuple[int, ...]) -> Strides:
        return None

    def step(self, backend: Backend, source: Native) -> Native:
        return self.function(source)


class Positions(Path):
    """One step for many, given by where in the flattened source each element is."""

    def __init__(self, backend: Backend, base: Native, path: Path) -> None:
        xp, shape = backend.xp, backend.shape(base)
        super().__init__(None, shape)
        positions = xp.reshape(xp.arange(math.prod(shape), device=backend.device(base)), shape)  # type: ignore[arg-type]
        for one in path.steps():
            positions = positions if isinstance(one, Component) else one.step(backend, positions)
        self.positions, self.final_strides = backend.settled(positions), path.strides()
        self.kind = "forward" if path.is_writeable() else "read-only"

    def step(self, backend: Backend, source: Native) -> Native:
        return backend.get_item(backend.xp.reshape(source, (-1,)), (self.positions,))

    def step_back(self, backend: Backend, source: Native, value: Native) -> Native:
        flat = backend.set_item(backend.xp.reshape(source, (-1,)), (self.positions,), value)
        return backend.reshape_like(flat, source)

    def strides_after(self, strides: tuple[int, ...]) -> Strides:
        return self.final_strides


def shortened(backend: Backend, base: Callable[[], Native], path: Path) -> Path:
    """So that a loop that takes views of views in turn does not slow down as it goes."""
    if path.before is None or len(steps := path.steps()) <= _MOST_STEPS:
        return path
    if contiguous(steps[0].source_shape) is None:
        return path
    short: Path = Positions(backend, base(), path)
    for one in steps:
        if isinstance(one, Component):
            short = Component(short, one.source_shape, one.name)
    return short
