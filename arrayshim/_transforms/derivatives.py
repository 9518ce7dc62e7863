"""Differentiating and mapping a function, each by the backend of its arguments."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeVar

from .._core.control_flow import Arrays
from .._core.dispatch import arrays_in
from .._core.tracing import Tracing
from .._core.trees import ARRAY, Layout
from .._core.types import Native
from .effects import with_writes_arriving
from .flattening import Setting, rebuilt, standing_for

Function = Callable[..., Any]
T = TypeVar("T")
Places = int | tuple[int, ...]


def _differentiable(setting: Setting, arguments: Any) -> tuple[Layout, Arrays]:
    layout, arrays = setting.split(arguments, with_numbers=True)
    wrong = [x.dtype for x in arrays if x.dtype not in setting.backend.dtypes.inexact]
    if wrong or not arrays:
        what = wrong[0] if wrong else "an argument without arrays"
        raise TypeError(f"{setting.name}() differentiates by floating arrays, not by {what}.")
    return layout, arrays


def _loss(setting: Setting, result: Any) -> tuple[Layout, Native]:
    layout, arrays = setting.split(result, with_numbers=True)
    if layout[0] is not ARRAY or arrays[0].dtype not in setting.backend.dtypes.real_floating:
        what = arrays[0].dtype if layout[0] is ARRAY else type(result).__name__
        raise TypeError(f"{setting.name}() needs a real floating result, not {what}.")
    if shape := setting.backend.shape(arrays[0]):
        raise ValueError(
            f"{setting.name}() needs a scalar result, not one of shape {shape}. Sum it."
        )
    return layout, arrays[0]


def _differentiated(name: str, f: Function, argnums: Places, has_aux: bool) -> Function:
    numbers = [operator.index(n) for n in (argnums if isinstance(argnums, tuple) else (argnums,))]

    def call(*args: Any, **kwargs: Any) -> Any:
        places = [n % len(args) for n in numbers if -len(args) <= n < len(args)]
        if len(set(places)) != len(numbers):
            raise ValueError(
                f"{name}(): `argnums` is {argnums}, for {len(args)} positional argument(s)."
            )
        setting = Setting(name, args, kwargs)
        layouts: list[Layout] = []
        checks = Tracing("grad", setting.backend)
        layout, arrays = _differentiable(setting, tuple([args[place] for place in places]))

        def loss(arrays: Arrays) -> tuple[Arrays, Arrays]:
            moved = dict(zip(places, rebuilt(layout, arrays), strict=True))
            given = [moved.get(place, x) for place, x in enumerate(args)]
            result, failed = checks.during(lambda: f(*given, **kwargs))
            if has_aux and (not isinstance(result, (tuple, list)) or len(result) != 2):
                raise TypeError(f"{name}(): With `has_aux`, the function must return a pair.")
            first, value = _loss(setting, result[0] if has_aux else result)
            second, others = setting.split(result[1] if has_aux else None)
            layouts[:] = first, second
            return [value], others if failed is None else [*others, failed]

        value, others, found = with_writes_arriving(
            setting, (f, args, kwargs), lambda: setting.transforms.value_and_gradients(loss, arrays)
        )
        if checks.has_checks:
            checks.settle(others[-1])
        value, aux, gradients = map(rebuilt, (*layouts, layout), (value, others, found))
        gradients = gradients if isinstance(argnums, tuple) else gradients[0]
        if name == "grad":
            return (gradients, aux) if has_aux else gradients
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


def stop_gradient(x: T, /) -> T:
    """`x`, or the arrays in a container, as constants: no gradient flows back through them."""
    if not arrays_in(x):
        return x
    setting = Setting("stop_gradient", x)
    layout, arrays = setting.split(x)
    return rebuilt(layout, [setting.backend.stop_gradient(one) for one in arrays])
