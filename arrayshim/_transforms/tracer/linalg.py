"""The tracer's linear algebra: the library's own values, with the shared rules."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ..._assembly.declarations import Declarations
from ..._core.types import Native
from .backend import TracerBackend
from .levels import newest

Function = Callable[..., Any]


def declare_linalg(declare: Declarations, backend: TracerBackend) -> None:
    rules, own = backend.matrices, backend.base.xp.linalg

    def of_stacks(function: Function, *xs: Native) -> Any:
        """For arrays without a derivative. The rows of a `vmap` only make a stack higher."""
        level, given = newest(xs)
        if level is None:
            return function(*given)
        values = backend.primitives.aligned([level.holds(x) for x in given], level.opened(given))
        found = of_stacks(function, *values)
        return tuple(map(level.box, found)) if isinstance(found, tuple) else level.box(found)

    def ruled(name: str, *xs: Native, **options: Any) -> Any:
        compute = functools.partial(of_stacks, functools.partial(getattr(own, name), **options))
        if 0 in xs[0].shape:
            return compute(*map(backend.stop_gradient, xs))
        return rules.attached(getattr(rules, name), compute, *xs)

    by_singular_values = declare.default("_pinv")

    @declare.kernel
    def _pinv(x: Native, rtol: Any) -> Native:
        tolerance = backend.stop_gradient(rtol) if backend.owns(rtol) else rtol
        return rules.attached(rules.pinv, lambda x: by_singular_values(x, tolerance), x)

    declare.kernels(
        **{
            f"_{name}": functools.partial(ruled, name)
            for name in ("cholesky", "eig", "eigh", "eigvalsh", "inv", "solve", "svdvals")
        },
        _balanced_det=functools.partial(ruled, "det"),
        _balanced_slogdet=functools.partial(ruled, "slogdet"),
        _qr=lambda x, mode: ruled("qr", x, mode=mode),
        _svd=lambda x, full_matrices: ruled("svd", x, full_matrices=full_matrices),
    )
