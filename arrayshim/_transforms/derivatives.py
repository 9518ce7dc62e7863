"""Gradients, products with the Jacobian, and the Jacobian itself."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any, TypeVar

from .._core.control_flow import Arrays
from .._core.dispatch import arrays_in
from .._core.tracing import Tracing
from .._core.trees import ARRAY, Layout, filled
from .effects import replacing_writes, with_writes_arriving
from .flattening import Pattern, Setting, rebuilt, standing_for
from .mapping import over_rows
from .watching import Watch

Function = Callable[..., Any]
T = TypeVar("T")
Places = int | tuple[int, ...]


class _Call:
    """A function of some floating arrays, as a backend differentiates it."""

    def __init__(self, setting: Setting, f: Function, moving: Any, *roots: Any) -> None:
        """`f` takes a structure like `moving`. `roots` are the caller's function and arguments."""
        self.setting, self.transforms, self.f, self.roots = (
            setting,
            setting.tracing_transforms(),
            f,
            roots,
        )
        self.inputs = Pattern(setting, "the tangents")
        self.arrays = self.inputs.arrays_of(moving)
        wrong = [x.dtype for x in self.arrays if x.dtype not in setting.backend.dtypes.inexact]
        if wrong or not self.arrays:
            what = wrong[0] if wrong else "an argument without arrays"
            raise TypeError(f"{setting.name}() differentiates by floating arrays, not by {what}.")
        self.tracing = Tracing("grad", setting.backend)
        self.layouts: list[Layout] = []  # of the results, and of what passes by
        self.is_floating: list[bool] = []
        self.is_checked = False

    def _flat(self, arrays: Arrays) -> tuple[Arrays, Arrays]:
        (result, aux), failed = self.tracing.during(self.f, self.inputs.rebuilt(arrays))
        (first, results), (second, others) = (
            self.setting.split(result, with_numbers=True),
            self.setting.split(aux),
        )
        self.layouts, self.is_checked = [first, second], failed is not None
        self.is_floating = [y.dtype in self.setting.backend.dtypes.inexact for y in results]
        pairs = list(zip(results, self.is_floating, strict=True))
        others = [
            *[y for y, is_floating in pairs if not is_floating],
            *others,
            *[failed] * self.is_checked,
        ]
        return [y for y, is_floating in pairs if is_floating], others

    def run(self, mode: Function, *args: Any) -> tuple[Arrays, Any, Any]:
        """The arrays of the result, what passes by, and the third thing that the mode gives."""
        floats, others, third = with_writes_arriving(
            self.setting, self.roots, lambda: mode(self._flat, self.arrays, *args)
        )
        if self.is_checked:
            self.tracing.settle(others[-1])
        whole = self.is_floating.count(False)
        return self.merged(floats, others[:whole]), rebuilt(self.layouts[1], others[whole:]), third

    def merged(self, floats: Arrays, whole: Arrays) -> Arrays:
        sources = iter(whole), iter(floats)
        return [next(sources[is_floating]) for is_floating in self.is_floating]

    def floats(self, results: Arrays) -> Arrays:
        return [y for y, is_floating in zip(results, self.is_floating, strict=True) if is_floating]


def _by_places(
    name: str,
    f: Function,
    argnums: Places,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    split: Function,
) -> _Call:
    """`split` gives the result to differentiate and what passes by, from what `f` returns."""
    numbers = [operator.index(n) for n in (argnums if isinstance(argnums, tuple) else (argnums,))]
    places = [n % len(args) for n in numbers if -len(args) <= n < len(args)]
    if len(set(places)) != len(numbers):
        raise ValueError(
            f"{name}(): `argnums` is {argnums}, for {len(args)} positional argument(s)."
        )
    setting = Setting(name, args, kwargs, function=f)

    def of_moving(moving: Any) -> Any:
        moved = dict(zip(places, moving if isinstance(argnums, tuple) else [moving], strict=True))
        return split(setting, f(*[moved.get(place, x) for place, x in enumerate(args)], **kwargs))

    moving = tuple([args[place] for place in places])
    return _Call(
        setting, of_moving, moving if isinstance(argnums, tuple) else moving[0], f, args, kwargs
    )


def _require_loss(setting: Setting, result: Any) -> None:
    layout, arrays = setting.split(result, with_numbers=True)
    if layout[0] is not ARRAY or arrays[0].dtype not in setting.backend.dtypes.real_floating:
        what = arrays[0].dtype if layout[0] is ARRAY else type(result).__name__
        raise TypeError(f"{setting.name}() needs a real floating result, not {what}.")
    if shape := setting.backend.shape(arrays[0]):
        raise ValueError(
            f"{setting.name}() needs a scalar result, not one of shape {shape}. Sum it."
        )


def _differentiated(name: str, f: Function, argnums: Places, has_aux: bool) -> Function:
    def split(setting: Setting, result: Any) -> Any:
        if has_aux and (not isinstance(result, (tuple, list)) or len(result) != 2):
            raise TypeError(f"{name}(): With `has_aux`, the function must return a pair.")
        _require_loss(setting, result[0] if has_aux else result)
        return result if has_aux else (result, None)

    def call(*args: Any, **kwargs: Any) -> Any:
        loss = _by_places(name, f, argnums, args, kwargs, split)
        results, aux, found = loss.run(loss.transforms.value_and_gradients)
        gradients = loss.inputs.rebuilt(found)
        if name == "grad":
            return (gradients, aux) if has_aux else gradients
        value = rebuilt(loss.layouts[0], results)
        return (value, aux) if has_aux else value, gradients

    return standing_for(f, name, call)


def grad(f: Function, /, *, argnums: Places = 0, has_aux: bool = False) -> Function:
    """The gradient of the real scalar function `f`, in the structure of its argument `argnums`.

    A tuple of places gives a tuple of gradients. With `has_aux`, `f` returns its value and
    something else, and the result is the gradient and that. The gradient by a + bj is d/da + d/db *
    1j, so that a step against it goes downhill.
    """
    return _differentiated("grad", f, argnums, has_aux)


def value_and_grad(f: Function, /, *, argnums: Places = 0, has_aux: bool = False) -> Function:
    """As `grad`, giving what `f` returns and then the gradient."""
    return _differentiated("value_and_grad", f, argnums, has_aux)


def jvp(f: Function, primals: Any, tangents: Any) -> tuple[Any, Any]:
    """`f(*primals)`, and how fast that changes as the primals move along the tangents.

    Both are tuples or lists, of the same structure, shapes and dtypes.
    """
    if not (isinstance(primals, (tuple, list)) and isinstance(tangents, (tuple, list))):
        raise TypeError("jvp() needs a tuple of primals, and one of tangents.")
    setting = Setting("jvp", primals, tangents, function=f)
    call = _Call(setting, lambda moving: (f(*moving), None), tuple(primals), f, primals)
    results, _, changes = call.run(
        call.transforms.pushforward, call.inputs.arrays_of(tuple(tangents))
    )
    zeros = [
        setting.backend.xp.zeros_like(y)
        for y in results
        if y.dtype not in setting.backend.dtypes.inexact
    ]
    return rebuilt(call.layouts[0], results), rebuilt(call.layouts[0], call.merged(changes, zeros))


def vjp(f: Function, /, *primals: Any) -> tuple[Any, Function]:
    """`f(*primals)`, and a function from a cotangent like that to a tuple with one for each primal.

    Complex cotangents follow the convention of `grad`.
    """
    setting = Setting("vjp", primals, function=f)
    call = _Call(setting, lambda moving: (f(*moving), None), primals, f, primals)
    results, _, pull = call.run(call.transforms.pullback)
    value, outputs = rebuilt(call.layouts[0], results), Pattern(setting, "the cotangent")
    outputs.arrays_of(value)
    watch = Watch(f) if call.transforms.pulls_back_by_running else None

    def pullback(cotangent: Any, /) -> tuple[Any, ...]:
        if watch and not watch.holds():
            raise RuntimeError(
                f"vjp(): {setting.backend.library} runs the function again for its pullback, but "
                "something that it has captured has changed since. Pass that as an argument."
            )
        with replacing_writes(setting):
            return call.inputs.rebuilt(pull(call.floats(outputs.arrays_of(cotangent))))

    return value, pullback


def jacobian(f: Function, /, *, argnums: Places = 0) -> Function:
    """The derivative of each element of the result of `f` by each of its argument `argnums`.

    It has the structure of the result, with that of the argument in the place of each array. The
    axes of the result come first. The argument or the result may be complex, but not both.
    """
    return standing_for(f, "jacobian", _jacobian("jacobian", f, argnums))


def hessian(f: Function, /, *, argnums: Places = 0) -> Function:
    """The `jacobian` of the `jacobian` of `f`."""
    return standing_for(
        f, "hessian", _jacobian("hessian", _jacobian("hessian", f, argnums), argnums)
    )


def _jacobian(name: str, f: Function, argnums: Places) -> Function:
    def call(*args: Any, **kwargs: Any) -> Any:
        function = _by_places(name, f, argnums, args, kwargs, lambda _, result: (result, None))
        results, _, pull = function.run(function.transforms.pullback)
        setting, inputs = function.setting, function.arrays
        backend, xp = setting.backend.plain, setting.backend.plain.xp
        if not all(function.is_floating):
            raise TypeError(f"{name}() needs floating results.")

        def rows(place: int, unit: complex) -> Arrays:
            y, zeros = results[place], [xp.zeros_like(backend.stop_gradient(y)) for y in results]
            shape: Any
            shape, device = backend.shape(y), backend.device(y)
            if not (count := math.prod(shape)):
                return [
                    xp.zeros((*shape, *backend.shape(x)), dtype=x.dtype, device=device)
                    for x in inputs
                ]

            def pulled(row: Arrays) -> Arrays:
                return pull([*zeros[:place], row[0], *zeros[place + 1 :]])

            basis = xp.reshape(
                xp.multiply(xp.eye(count, dtype=y.dtype, device=device), unit), (count, *shape)
            )
            if count == 1:
                with replacing_writes(setting):
                    found = pulled([xp.reshape(basis, shape)])
            else:
                found = over_rows(setting, None, pulled, [basis])
            return [
                xp.reshape(c, (*shape, *backend.shape(x)))
                for c, x in zip(found, inputs, strict=True)
            ]

        def block(place: int) -> Any:
            found = rows(place, 1.0)
            if results[place].dtype in backend.dtypes.complex:
                if any(x.dtype in backend.dtypes.complex for x in inputs):
                    raise TypeError(
                        f"{name}() needs a real argument or a real result. Take their parts."
                    )
                found = [
                    backend.complex(*pair) for pair in zip(found, rows(place, 1j), strict=True)
                ]
            return function.inputs.rebuilt(found)

        blocks = iter(map(block, range(len(results))))
        return filled(
            function.layouts[0], lambda leaf: next(blocks) if leaf[0] is ARRAY else leaf[1]
        )

    return call


def stop_gradient(x: T, /) -> T:
    """`x`, or the arrays in a container, as constants: no gradient flows back through them."""
    if not arrays_in(x):
        return x
    setting = Setting("stop_gradient", x)
    layout, arrays = setting.split(x)
    return rebuilt(layout, [setting.constant(one) for one in arrays])
