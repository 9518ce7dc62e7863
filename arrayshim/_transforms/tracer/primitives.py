"""The operations from which the tracer builds every function, each with its rules."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any

from ..._assembly.extras import extras_of
from ..._core.types import Native, Shape
from ..._formulas.portable import Portable
from ..._formulas.slopes import elementwise_changes
from ..._functions import DEFINITIONS
from .levels import Primitive, bind
from .reverse import Embedded

Function = Callable[..., Any]
_WHOLE = slice(None)
_SAVE_NOTHING = ("add", "subtract", "negative", "positive")
OPPOSITE_NORM = {"backward": "forward", None: "forward", "forward": "backward", "ortho": "ortho"}


def _shifted(axes: tuple[int, ...]) -> tuple[int, ...]:
    return tuple([axis + 1 for axis in axes])


def _same(place: int, change: Native, *_: Any) -> Native:
    return change


class Primitives(Portable):
    """Each method makes one. `own` is the library's namespace, which never gets a box."""

    backend: Any

    def __init__(self, backend: Any) -> None:
        super().__init__(backend)
        self.base, self.own = backend.base, backend.base.xp
        self.changes = elementwise_changes(backend)

    def rows(self, is_mapped: list[bool], *args: Any) -> list[Any]:
        """Arrays, each with every row."""
        size = next(x.shape[0] for x, flag in zip(args, is_mapped, strict=False) if flag)
        pairs = zip(args, is_mapped, strict=False)
        return [x if flag else self.xp.broadcast_to(x, (size, *x.shape)) for x, flag in pairs]

    def aligned(self, is_mapped: list[bool], args: Any, rank: int | None = None) -> list[Any]:
        """Such that the rows of the mapped ones broadcast with the others."""
        pairs = list(zip(args, is_mapped, strict=False))
        if rank is None:
            rank = max([getattr(x, "ndim", 0) - flag for x, flag in pairs])
        return [
            self.xp.reshape(x, (x.shape[0], *[1] * (rank + 1 - x.ndim), *x.shape[1:]))
            if flag and x.ndim <= rank
            else x
            for x, flag in pairs
        ]

    def each(
        self,
        run: Function,
        pull: Function | None = None,
        push: Function | None = None,
        *,
        saves: bool = True,
    ) -> Primitive:
        """One that broadcasts its arrays and works element by element."""

        def batch(is_mapped: list[bool], *args: Any) -> Native:
            return bind(primitive, *self.aligned(is_mapped, args))

        primitive = Primitive(run, batch, pull, push, saves)
        return primitive

    def over(
        self,
        run: Function,
        moved: Function,
        pull: Function | None = None,
        push: Function | None = None,
    ) -> Primitive:
        """One of an array and options. `moved` gives the options for an array with rows."""
        primitive = Primitive(
            run,
            lambda _, x, *options: bind(primitive, x, *moved(x, *options)),
            pull,
            push,
            push is not None,
        )
        return primitive

    # Elementwise

    def elementwise(self, name: str) -> Primitive:
        own, complex_dtypes = getattr(self.backend.public, name), self.dtypes.complex
        if (special := self._not_holomorphic().get(name)) is not None:
            return self.each(own, *special)
        if (changes := self.changes.get(name)) is None:
            return self.each(own)
        is_pair, saves = len(DEFINITIONS[name].operands) == 2, name not in _SAVE_NOTHING

        def like(x: Any, result: Native) -> Native:
            if type(x) in (int, float) and name in ("multiply", "divide"):
                return x
            return (
                self.cast(x, result.dtype)
                if self.backend.owns(x)
                else self.xp.asarray(x, dtype=result.dtype, device=self.backend.device(result))
            )

        def push(place: int, tangent: Native, result: Native, *args: Any) -> Native:
            if (
                name == "pow" and not place and type(args[1]) is int and args[1] > 1
            ):  # the usual case
                return tangent * (args[1] * (args[0] if args[1] == 2 else args[0] ** (args[1] - 1)))
            operands = [like(x, result) for x in args] if is_pair and saves else args
            return (change := changes[place]) and change(tangent, result, *operands)

        def pull(place: int, cotangent: Native, _: Shape, result: Native, *args: Any) -> Native:
            if not saves or cotangent.dtype not in complex_dtypes:
                return push(place, cotangent, result, *args)
            return self.xp.conj(push(place, self.xp.conj(cotangent), result, *args))

        return self.each(own, pull, push, saves=saves)

    def _not_holomorphic(self) -> dict[str, tuple[Function, Function]]:
        xp = self.xp

        def turn(d: Native, y: Native, x: Native) -> Native:
            """A complex sign moves at right angles to itself."""
            if x.dtype not in self.dtypes.complex:
                return None
            is_flat = ~xp.isfinite(x) | xp.equal(x, 0)
            y, size = xp.where(is_flat, 0.0, y), xp.abs(xp.where(is_flat, 1.0, x))
            return y * (1j * xp.imag(xp.conj(y) * d) / size)

        return {
            "abs": (
                lambda _, g, s, y, x: g * xp.sign(x),
                lambda _, t, y, x: xp.real(xp.conj(xp.sign(x)) * t),
            ),
            "conj": (lambda _, g, *r: xp.conj(g), lambda _, t, *r: xp.conj(t)),
            "imag": (lambda _, g, *r: g * 1j, lambda _, t, *r: xp.imag(t)),
            "real": (_same, lambda _, t, *r: xp.real(t)),
            "sign": (lambda _, g, s, y, x: turn(g, y, x), lambda _, t, y, x: turn(t, y, x)),
        }

    def where(self) -> Primitive:
        def push(place: int, change: Native, _: Native, condition: Native, *values: Any) -> Native:
            return (
                self.xp.where(condition, change, 0.0)
                if place == 1
                else self.xp.where(condition, 0.0, change)
            )

        return self.each(
            self.own.where, lambda place, g, _, *rest: push(place, g, *rest), push, saves=False
        )

    def joined(self) -> Primitive:
        return self.each(
            self.base.complex,
            lambda place, g, *_: self.xp.imag(g) if place else self.xp.real(g),
            saves=False,
        )

    def identity(self, run: Function) -> Primitive:
        """One that keeps its first argument's values, or casts them, and maps no other."""
        return self.over(run, lambda x, *options: options, _same)

    def from_open_rows(self) -> Primitive:
        def batch(is_mapped: list[bool], is_open: Native, x: Native) -> Native:
            xp = self.xp
            if all(is_mapped) and x.shape[0]:
                places = xp.arange(x.shape[0], device=self.backend.device(x))
                x = xp.take(x, xp.where(is_open, places, xp.argmax(is_open)), axis=0)
            return bind(primitive, xp.any(is_open), x)

        primitive = Primitive(lambda is_open, x: x, batch)
        return primitive

    # Moving elements

    def reshape(self) -> Primitive:
        return self.over(
            self.own.reshape,
            lambda x, shape: [(x.shape[0], *shape)],
            lambda _, g, shape, *r: self.xp.reshape(g, shape),
        )

    def permute_dims(self) -> Primitive:
        def pull(
            place: int, g: Native, shape: Shape, y: None, x: None, axes: tuple[int, ...]
        ) -> Native:
            return self.xp.permute_dims(g, tuple([axes.index(axis) for axis in range(len(axes))]))

        return self.over(self.own.permute_dims, lambda x, axes: [(0, *_shifted(axes))], pull)

    def broadcast_to(self) -> Primitive:
        def batch(is_mapped: list[bool], x: Native, shape: Shape) -> Native:
            return bind(primitive, *self.aligned([True], [x], len(shape)), (x.shape[0], *shape))

        primitive = Primitive(self.own.broadcast_to, batch, _same, saves=False)
        return primitive

    def concat(self) -> Primitive:
        """Of an axis, where along it each array starts, and the arrays."""

        def batch(is_mapped: list[bool], axis: int, starts: Shape, *arrays: Native) -> Native:
            return bind(primitive, axis + 1, starts, *self.rows(is_mapped[2:], *arrays))

        def pull(
            place: int, g: Native, shape: Shape, _: None, axis: int, starts: Shape, *arrays: None
        ) -> Native:
            return self.part(g, axis, slice(starts[place - 2], starts[place - 1]))

        primitive = Primitive(
            lambda axis, _, *xs: self.own.concat(xs, axis=axis), batch, pull, saves=False
        )
        return primitive

    def sliced(self) -> Primitive:
        return self.over(
            self.base.get_item,
            lambda x, key: [(_WHOLE, *key)],
            lambda _, g, s, y, x, key: Embedded(key, g),
        )

    def assigned(self) -> Primitive:
        """Of an array, a value of the shape of its slice, and that slice."""

        def run(x: Native, value: Native, key: tuple[Any, ...]) -> Native:
            return self.base.set_item(self.base.duplicate(x, None), key, value)

        def batch(is_mapped: list[bool], x: Native, value: Native, key: tuple[Any, ...]) -> Native:
            return bind(primitive, *self.rows(is_mapped[:2], x, value), (_WHOLE, *key))

        def pull(
            place: int, g: Native, shape: Shape, y: None, x: None, value: None, key: Any
        ) -> Native:
            part = self.backend.get_item(g, key)
            return part if place else bind(primitive, g, self.xp.zeros_like(part), key)

        primitive = Primitive(run, batch, pull, saves=False)
        return primitive

    def _flat_rows(self, x: Native, positions: Native) -> tuple[Native, Native]:
        """Every row of both, joined along the first axis."""
        xp, (count, size, *rest) = self.xp, x.shape
        starts = xp.arange(count, device=self.backend.device(x))[:, None] * size
        return xp.reshape(x, (count * size, *rest)), xp.reshape(
            positions + starts, (math.prod(positions.shape),)
        )

    def gather(self) -> Primitive:
        """Along the first axis, by a vector of positions that are not negative."""
        xp = self.xp

        def batch(is_mapped: list[bool], x: Native, positions: Native) -> Native:
            if not is_mapped[1]:
                return xp.moveaxis(bind(primitive, xp.moveaxis(x, 0, 1), positions), 1, 0)
            flat = (
                self._flat_rows(x, positions)
                if is_mapped[0]
                else (x, xp.reshape(positions, (math.prod(positions.shape),)))
            )
            return xp.reshape(bind(primitive, *flat), (*positions.shape, *flat[0].shape[1:]))

        def pull(
            place: int, g: Native, shape: Shape, y: None, x: None, positions: Native
        ) -> Native:
            zeros = xp.zeros(shape, dtype=g.dtype, device=self.backend.device(g))
            return bind(self.backend.scatters["add"], zeros, positions, g)

        primitive = Primitive(
            lambda x, positions: self.own.take(x, positions, axis=0), batch, pull, saves=False
        )
        return primitive

    def scatter(self, operation: str) -> Primitive:
        """The opposite of `gather`. Only a sum has a derivative."""

        def run(x: Native, positions: Native, values: Native) -> Native:
            return extras_of(self.base).scatter(x, positions, values, operation, True)

        def batch(is_mapped: list[bool], *arrays: Native) -> Native:
            x, positions, values = self.rows(is_mapped, *arrays)
            (values,) = self.aligned([True], [values], x.ndim - 1)
            values = self.xp.broadcast_to(values, (*positions.shape, *x.shape[2:]))
            values = self.xp.reshape(values, (math.prod(positions.shape), *x.shape[2:]))
            return self.xp.reshape(bind(primitive, *self._flat_rows(x, positions), values), x.shape)

        def pull(
            place: int, g: Native, shape: Shape, y: None, x: None, positions: Native, _: None
        ) -> Native:
            return self.backend.indexing.gather(g, positions) if place else g

        primitive = Primitive(run, batch, pull if operation == "add" else None, saves=False)
        return primitive

    # Reductions and products

    def reduction(
        self, name: str, pull: Function | None = None, push: Function | None = None
    ) -> Primitive:
        """Of an array, axes, and whether to keep them."""
        own = getattr(self.own, name)

        def run(x: Native, axes: Any, keepdims: bool) -> Native:
            options = (
                {"dtype": x.dtype}
                if name in ("sum", "prod") and x.dtype not in self.dtypes.inexact
                else {}
            )
            return own(x, axis=axes, keepdims=keepdims, **options)

        return self.over(
            run,
            lambda x, axes, keepdims: (axes + 1 if type(axes) is int else _shifted(axes), keepdims),
            pull,
            push,
        )

    def kept(self, y: Native, shape: Shape, axes: tuple[int, ...]) -> Native:
        """The result of a reduction, with the reduced axes."""
        sizes = tuple([1 if axis in axes else size for axis, size in enumerate(shape)])
        return y if y.shape == sizes or not y.shape else self.xp.reshape(y, sizes)

    def total(self) -> Primitive:
        spread = self.broadcast_to()
        return self.reduction(
            "sum",
            lambda _, g, shape, y, x, axes, k: bind(spread, self.kept(g, shape, axes), shape),
        )

    def weighted(self, name: str, slopes: Function) -> Primitive:
        """A reduction with `slopes(x, result, axes)`, one for each element."""

        def push(
            _: int, tangent: Native, y: Native, x: Native, axes: Any, keepdims: bool
        ) -> Native:
            return self.xp.sum(
                tangent * slopes(x, self.kept(y, x.shape, axes), axes), axis=axes, keepdims=keepdims
            )

        def pull(
            _: int, g: Native, shape: Shape, y: Native, x: Native, axes: Any, keepdims: bool
        ) -> Native:
            return self.kept(g, shape, axes) * self.xp.conj(
                slopes(x, self.kept(y, shape, axes), axes)
            )

        return self.reduction(name, pull, push)

    def shares(self, x: Native, extreme: Native, axes: tuple[int, ...]) -> Native:
        """Equal extremes share."""
        chosen = self.cast(self.xp.equal(x, extreme) | self.xp.isnan(x), x.dtype)
        return chosen / self.xp.sum(chosen, axis=axes, keepdims=True)

    def others(self, x: Native, product: Native, axes: tuple[int, ...]) -> Native:
        """For each element the product of the others, without a division."""
        xp, last = self.xp, tuple(range(-len(axes), 0))
        moved = xp.moveaxis(x, axes, last)
        lead = moved.shape[: x.ndim - len(axes)]
        rows = xp.reshape(moved, (*lead, math.prod(moved.shape[len(lead) :])))
        return xp.moveaxis(
            xp.reshape(self.backend.matrices.products_of_others(rows), moved.shape), last, axes
        )

    def along(self, run: Function, pull: Function | None = None) -> Primitive:
        """Of an array, an axis and other options."""
        return self.over(run, lambda x, axis, *options: (axis + 1, *options), pull)

    def cumulative_sum(self) -> Primitive:
        def pull(_: int, g: Native, shape: Shape, y: None, x: None, axis: int) -> Native:
            return self.xp.flip(bind(primitive, self.xp.flip(g, axis=axis), axis), axis=axis)

        primitive = self.along(
            lambda x, axis: self.own.cumulative_sum(x, axis=axis, dtype=x.dtype), pull
        )
        return primitive

    def matmul(self) -> Primitive:
        xp = self.xp

        def conjugate(x: Native) -> Native:
            return xp.conj(x) if x.dtype in self.dtypes.complex else x

        def pull(place: int, g: Native, shape: Shape, y: Native, a: Native, b: Native) -> Native:
            other = conjugate(a if place else b)
            if other.ndim == 1:
                if len(shape) == 1:
                    return g * other
                return other[:, None] * g[..., None, :] if place else g[..., None] * other
            if len(shape) > 1:
                other = xp.matrix_transpose(other)
                return bind(primitive, other, g) if place else bind(primitive, g, other)
            if other.ndim == 2:
                return bind(primitive, g, other) if place else bind(primitive, other, g)
            return (g[..., None, :] @ other)[..., 0, :] if place else (other @ g[..., None])[..., 0]

        def push(place: int, tangent: Native, y: Native, a: Native, b: Native) -> Native:
            return bind(primitive, a, tangent) if place else bind(primitive, tangent, b)

        def batch(is_mapped: list[bool], a: Native, b: Native) -> Native:
            is_row, is_column = a.ndim - is_mapped[0] == 1, b.ndim - is_mapped[1] == 1
            if not is_mapped[1] and b.ndim <= 2:
                return bind(primitive, a, b)
            if not is_mapped[0] and a.ndim <= 2 and is_column:
                return bind(primitive, b, a if is_row else xp.matrix_transpose(a))
            matrices = (
                xp.expand_dims(a, -2) if is_row else a,
                xp.expand_dims(b, -1) if is_column else b,
            )
            result = bind(primitive, *self.aligned(is_mapped, matrices))
            return xp.squeeze(result, axis=(-2,) * is_row + (-1,) * is_column)

        primitive = Primitive(self.own.matmul, batch, pull, push)
        return primitive

    def fourier(self) -> Primitive:
        """Of an array, an axis, one of the four plain transforms, its size and its norm."""
        xp = self.xp

        def run(x: Native, axis: int, name: str, n: int, norm: Any) -> Native:
            return getattr(self.own.fft, name)(x, n=n, axis=axis, norm=norm)

        def pull(
            _: int,
            g: Native,
            shape: Shape,
            y: None,
            x: None,
            axis: int,
            name: str,
            n: int,
            norm: Any,
        ) -> Native:
            opposite = {"fft": "ifft", "ifft": "fft", "rfft": "ifft", "irfft": "rfft"}[name]
            found = bind(primitive, g, axis, opposite, n, OPPOSITE_NORM[norm])
            if name == "irfft":  # each frequency but the two real ones stands for two
                places = self.before(
                    xp.arange(n // 2 + 1, device=self.backend.device(g)), len(shape) - axis
                )
                found = xp.where((places == 0) | (2 * places == n), found, found * 2)
            if (size := found.shape[axis]) >= shape[axis]:
                return self.part(found, axis, slice(shape[axis]))
            key = tuple([slice(size) if one == axis else _WHOLE for one in range(len(shape))])
            return self.backend.embedded(found, key, shape)

        primitive = self.along(run, pull)
        return primitive


def starts_along(arrays: list[Native], axis: int) -> Shape:
    return tuple(itertools.accumulate([x.shape[axis] for x in arrays], initial=0))
