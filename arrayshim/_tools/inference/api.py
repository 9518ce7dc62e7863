"""`infer`."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Sequence
from typing import Any

from ..._assembly.diagnosis import is_mistake
from ..._core.dispatch import type_name
from ..._core.foreign import backend_of
from ..._core.structures import leaves_of, map_structure
from ..._layers.api import unwrap
from ..._layers.wrapped.array import hold
from ..._layers.wrapped.dispatcher import Dispatcher
from ..._layers.wrapped.updates import noting_changes, undo
from . import probing
from .mentions import Mentions
from .spec import Spec

_OF_SHAPES = (RuntimeError, TypeError, ValueError)


class _DataDependentError(ValueError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"infer() cannot evaluate {name}: it has a data-dependent shape, or reads an array's "
            "values. nonzero(), unique_*(), boolean masks and `if x:` all need the data."
        )


def _with_leaves(structure: Any, replacements: Sequence[Any]) -> Any:
    """`structure`, with each of its specs replaced in turn."""
    remaining = iter(replacements)
    return map_structure(lambda x: next(remaining) if isinstance(x, Spec) else x, structure)


def _specs_in(structure: Any) -> list[Spec]:
    return [leaf for leaf in leaves_of(structure) if isinstance(leaf, Spec)]


def _without_sizes(structure: Any) -> Any:
    specs = [Spec([None] * len(spec.shape), spec.dtype) for spec in _specs_in(structure)]
    return _with_leaves(structure, specs)


class _Inference:
    def __init__(self, fn: Callable[..., Any], arguments: tuple[Any, ...], xp: Any) -> None:
        self.fn, self.name = fn, f"{getattr(fn, '__name__', 'fn')}()"
        self.arguments, self.specs = arguments, _specs_in(arguments)
        self.backend = backend_of(xp)
        layer = getattr(xp, "__backend__", None)
        self.dispatcher = layer if isinstance(layer, Dispatcher) else None

        self.engine = self.backend.transforms
        if not self.engine.can_infer:
            raise NotImplementedError(
                f"infer() is not available on {self.backend.library}, which cannot evaluate a "
                "function without computing. Pass the namespace of JAX, PyTorch or TensorFlow."
            )

    def _spec_of(self, x: Any) -> Spec | None:
        if x is None:
            return None
        name = self.backend.dtypes.name_of(x) if self.backend.owns(x) else None
        if name is None:
            raise TypeError(f"infer() needs {self.name} to return arrays, not {type_name(x)}.")
        return Spec([n if isinstance(n, int) else None for n in self.backend.shape(x)], name)

    def evaluate(self, sizes: Sequence[int | None]) -> Any:
        """The structure of result specs, given a size for each unknown dimension in turn."""
        dtypes, remaining, results = self.backend.dtypes, iter(sizes), []
        described = [
            (
                tuple([next(remaining) if n is None else n for n in spec.shape]),
                dtypes.by_name[dtypes.held(spec.dtype)],
            )
            for spec in self.specs
        ]

        def record(*arrays: Any) -> None:
            given = [hold(self.dispatcher, x) if self.dispatcher else x for x in arrays]
            arguments = _with_leaves(self.arguments, given)
            result = self.fn(*arguments)
            results.append(map_structure(self._spec_of, unwrap(result)))

        try:
            with noting_changes() as journal:
                try:
                    self.engine.trace_abstractly(record, described)
                finally:
                    undo(journal)  # arrays without values must not be left in the caller's
        except Exception as error:
            if self.engine.needs_values(error):
                raise _DataDependentError(self.name) from error
            raise
        if None not in sizes and any(None in spec.shape for spec in _specs_in(results)):
            raise _DataDependentError(self.name)
        return results[0]

    def merge(self, results: list[Any]) -> Any:
        """One result from those at several sizes, with None where they differ."""
        outlines = [
            map_structure(lambda spec: spec and (len(spec.shape), spec.dtype), result)
            for result in results
        ]
        if any(outline != outlines[0] for outline in outlines):
            raise ValueError(
                f"The number, rank or dtype of the results of {self.name} depends on an unknown "
                "dimension. Give that dimension a size."
            )
        merged = []
        for versions in zip(*map(_specs_in, results), strict=True):
            axes = zip(*[spec.shape for spec in versions], strict=True)
            merged.append(
                Spec([n[0] if len(set(n)) == 1 else None for n in axes], versions[0].dtype)
            )
        return _with_leaves(results[0], merged)

    def run(self) -> Any:
        sizes = [n for spec in self.specs for n in spec.shape]
        count = sizes.count(None)
        merged = symbolic = None
        if count and self.engine.infers_symbolically:
            # Symbols fail where a size must equal another one, which probing then works out.
            # They also answer `n == 3` with False, so probing has its say in any case.
            with contextlib.suppress(Exception):
                merged = symbolic = (self.evaluate([None] * count),)
        mentions, known = Mentions(self.fn, self.arguments), [n for n in sizes if n]
        search = probing.Search(self.evaluate, count, known, mentions.numbers, _DataDependentError)
        for result in search.results():  # merged one by one, to stop early if that fails
            merged = (result,) if merged is None else self.merge([merged, (result,)])
        if merged is None:
            raise self._explained(search.first_error, count)
        if count and mentions.has_larger:  # a slice may start beyond every size that was tried
            specs = [Spec([n or None for n in s.shape], s.dtype) for s in _specs_in(merged)]
            merged = _with_leaves(merged, specs)
        return merged[0] if symbolic or search.is_conclusive else _without_sizes(merged[0])

    def _explained(self, error: Exception, count: int) -> Exception:
        """Each backend has its own type and wording for shapes that do not fit."""
        about_shapes = re.search(r"broadcast|shape|dimension", str(error), re.IGNORECASE)
        if not about_shapes or not (type(error) in _OF_SHAPES or is_mistake(error)):
            return error
        shapes = " and ".join([str(spec.shape) for spec in self.specs])
        trial = f"With {probing.FIRST} for None, " if count else ""
        explained = ValueError(
            f"{self.name} cannot take the shapes {shapes}. "
            f"{trial}{self.backend.library} reports: {error}"
        )
        explained.__cause__ = error
        return explained


def infer(fn: Callable[..., Any], /, *specs: Any, xp: Any) -> Any:
    """The `Spec` of each array that `fn` returns, in the same structure, without computing.

    `fn` is called on arrays of `xp` that have no values, maybe several times. An argument is a
    `Spec`, a Python scalar or None, or a tuple, list or dict of these. Raises ValueError if the
    shapes do not fit or a shape depends on data, and NotImplementedError unless `xp` is of JAX,
    PyTorch or TensorFlow.
    """
    for leaf in leaves_of(specs):
        if not isinstance(leaf, Spec | int | float | complex | None):
            raise TypeError(f"infer() takes a Spec for each array, not {type_name(leaf)}.")
    return _Inference(fn, specs, xp).run()
