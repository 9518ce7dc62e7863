"""Functions with a derivative of the caller's own."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

from .._core.control_flow import Arrays
from .._core.dispatch import arrays_in
from .._core.lattice import SCALAR_RANK
from .._core.structures import children_of, is_container
from .._core.trees import ARRAY, Layout, filled
from .._formulas.rules import ruled
from .flattening import Pattern, Setting, rebuilt

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)
# A rule usually calls its function again. This has the function, those arguments and the result.
_known: ContextVar[tuple[Any, Layout, Arrays, Callable[[], Any]] | None] = ContextVar(
    "known", default=None
)


class _Site:
    """One call of such a function, and of its rule."""

    def __init__(self, custom: _Custom, setting: Setting, layout: Layout, arrays: Arrays) -> None:
        self.custom, self.setting, self.layout, self.count = custom, setting, layout, len(arrays)
        self.inexact = setting.backend.dtypes.inexact
        self.outputs = Pattern(setting, "the result and its tangent")

    def with_known(self, arrays: Arrays, floats: Arrays, call: Function) -> Any:
        """`call` with the arguments. Those arrays end with the results that are not floating."""
        given = self.setting.transforms.own(arrays[: self.count])

        def result() -> Any:
            return self.result(self.setting.transforms.own(floats), arrays[self.count :])

        token = _known.set((self.custom, self.layout, given, result))
        try:
            return call(rebuilt(self.layout, given))
        finally:
            _known.reset(token)

    def result(self, floats: Arrays, whole: Arrays) -> Any:
        sources = iter(whole), iter(floats)
        return self.outputs.rebuilt(
            [next(sources[dtype in self.inexact]) for _, dtype in self.outputs.kinds]
        )


class _Custom:
    is_forward: bool

    def __init__(self, f: Function, /) -> None:
        if not callable(f):
            raise TypeError(f"{type(self).__name__}() needs a function, not {type(f).__name__}.")
        functools.update_wrapper(self, f, updated=())
        self.__wrapped__: Function = f
        self._rules: tuple[Function, ...] = ()

    def __reduce__(self) -> str:
        return self.__qualname__  # type: ignore[attr-defined]

    def _change(self, site: _Site, arrays: Arrays, floats: Arrays, changes: Arrays) -> Arrays:
        raise NotImplementedError

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        name, f = type(self).__name__, self.__wrapped__
        if not self._rules:
            raise TypeError(f"A {name} function needs its rule first, from .def{name[-3:]}().")
        if kwargs or getattr(f, "__defaults__", None):
            (bound := inspect.signature(f).bind(*args, **kwargs)).apply_defaults()
            if bound.kwargs:
                raise TypeError(
                    f"A {name} function's rule could not get {', '.join(bound.kwargs)} by position."
                )
            args = bound.args
        if not arrays_in(args):
            return f(*args)
        setting = Setting(name, args, function=f)
        transforms, (layout, arrays) = setting.transforms, setting.split(args)
        known = _known.get()
        if (
            known
            and known[0] is self
            and [*map(id, known[2])] == [*map(id, arrays)]
            and known[1] == layout
        ):
            return known[3]()
        if not any(map(transforms.may_differentiate, arrays)):
            return f(*args)
        site = _Site(self, setting, layout, arrays)
        constants = [setting.constant(x, may_be_tangent=True) for x in arrays]
        results = site.outputs.arrays_of(f(*rebuilt(layout, constants)))
        floats, whole = [
            [y for y in results if (y.dtype in site.inexact) is wanted] for wanted in (True, False)
        ]

        def plain(given: Arrays) -> Arrays:
            found = site.outputs.arrays_of(f(*rebuilt(layout, given)))
            return [y for y in found if y.dtype in site.inexact]

        floats = ruled(
            transforms,
            floats,
            [*arrays, *whole],
            functools.partial(self._change, site),
            is_forward=self.is_forward,
            plain=plain if self.is_forward else None,
        )
        return site.result(floats, whole)


class custom_jvp(_Custom):
    """`f`, whose derivative is the rule that `defjvp` is given, in every mode and order."""

    is_forward = True

    def defjvp(self, rule: F, /) -> F:
        """`rule(primals, tangents)` gives the result, and its tangent, which is linear in those."""
        self._rules = (rule,)
        return rule

    def _change(self, site: _Site, arrays: Arrays, floats: Arrays, changes: Arrays) -> Arrays:
        given, xp = iter(changes), site.setting.backend.xp
        tangents = [
            next(given) if x.dtype in site.inexact else xp.zeros_like(x)
            for x in arrays[: site.count]
        ]

        def leaf(place: Layout) -> Any:
            if place[0] is ARRAY:
                return rebuilt(place, [tangents.pop(0)])
            return 0.0 if type(place[1]) in SCALAR_RANK else None

        found = site.with_known(
            arrays, floats, lambda args: self._rules[0](args, filled(site.layout, leaf))
        )
        if not isinstance(found, (tuple, list)) or len(found) != 2:
            raise TypeError("A rule for defjvp() must return a pair of the result and its tangent.")
        return [y for y in site.outputs.arrays_of(found[1]) if y.dtype in site.inexact]


class custom_vjp(_Custom):
    """`f`, whose gradient comes from the functions that `defvjp` is given."""

    is_forward = False

    def defvjp(self, forward: Function, backward: Function, /) -> None:
        """`forward(*args)` gives the result and what to keep.

        `backward(kept, cotangent)` gives a tuple with a cotangent, or None, for each argument.
        """
        self._rules = forward, backward

    def _change(self, site: _Site, arrays: Arrays, floats: Arrays, changes: Arrays) -> Arrays:
        (forward, backward), setting = self._rules, site.setting
        pair = site.with_known(arrays, floats, lambda args: forward(*args))
        if not isinstance(pair, (tuple, list)) or len(pair) != 2:
            raise TypeError("`forward` must return a pair of the result and what `backward` needs.")
        zeros = [setting.backend.xp.zeros_like(y) for y in arrays[site.count :]]
        found = backward(pair[1], site.result(setting.transforms.own(changes), zeros))
        args = rebuilt(site.layout, arrays[: site.count])
        if not isinstance(found, (tuple, list)) or len(found) != len(args):
            raise TypeError(
                f"`backward` must return a tuple with an entry for each of {len(args)} argument(s)."
            )
        return _cotangents(setting, args, tuple(found))


def _cotangents(setting: Setting, x: Any, given: Any) -> Arrays:
    """Those of the floating arrays in `x`. None stands for zeros, and any other is ignored."""
    if is_container(x) and is_container(given):
        (items, attributes), (own, named) = children_of(x), children_of(given)
        own = (
            [given[key] for key in x]
            if isinstance(x, dict) and x.keys() == getattr(given, "keys", set)()
            else own
        )
        if len(own) == len(items) and named.keys() == attributes.keys():
            pairs = zip(
                [*items, *attributes.values()], [*own, *map(named.get, attributes)], strict=True
            )
            return [c for pair in pairs for c in _cotangents(setting, *pair)]
    floats = [one for one in setting.split(x)[1] if one.dtype in setting.backend.dtypes.inexact]
    if given is None or not floats:
        return [setting.backend.xp.zeros_like(setting.backend.stop_gradient(one)) for one in floats]
    (pattern := Pattern(setting, "an argument and its cotangent")).arrays_of(x)
    return pattern.arrays_of(given)
