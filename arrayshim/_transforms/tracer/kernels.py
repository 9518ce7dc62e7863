"""The tracer's kernels. Every other function is its definition's portable default."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

from ..._assembly.declarations import Declarations
from ..._assembly.extras import ExtrasDeclarations, extras_of
from ..._assembly.fast_paths import guarded
from ..._assembly.own_arguments import CLIP_ALIASES
from ..._core.lattice import SCALAR_RANK
from ..._core.traced import holds_traced
from ..._core.types import DType, Native
from ..._functions import DEFINITIONS
from .backend import TracerBackend
from .levels import Primitive, bind, layers
from .linalg import declare_linalg
from .primitives import OPPOSITE_NORM, starts_along

Function = Callable[..., Any]


def assembled(base: Any) -> TracerBackend:
    backend = TracerBackend(base)

    def around(name: str, function: Function) -> Function:
        """A call without a box is the library's own, to the last bit."""
        if (definition := DEFINITIONS[name]).elementwise or name == "matmul":
            return function
        own = functools.reduce(getattr, definition.path.split("."), backend.public)
        return lambda *a, **k: (function if holds_traced(a) or holds_traced(k.values()) else own)(
            *a, **k
        )

    declare = Declarations(backend, around=around, diagnoses=False)
    _declare_elementwise(declare, backend)
    _declare_moves(declare, backend)
    _declare_reductions(declare, backend)
    declare_linalg(declare, backend)
    # What NumPy's own functions take beyond the standard, and reaches us from them.
    declare.own_arguments("prod sum", "axis dtype")
    declare.own_arguments(
        "all any argmax argmin argsort concat count_nonzero flip max mean min", "axis"
    )
    declare.own_arguments("repeat roll sort stack take take_along_axis", "axis")
    declare.own_arguments("std var", "axis", aliases={"ddof": "correction"})
    declare.own_arguments("fft hfft ifft ihfft irfft rfft", "n axis norm")
    declare.own_arguments("clip", aliases=CLIP_ALIASES)
    declare.own_arguments("tril triu", "k")
    declare.own_arguments("tensordot", "axes")
    extras = ExtrasDeclarations(declare.assemble())
    extras.kernels(
        _scatter=lambda x, positions, values, operation: bind(
            backend.scatters[operation], x, positions, values
        )
    )
    _declare_constant_calls(extras, base)
    backend.layers["extras"] = extras.assemble()
    backend.share()
    return backend


def _declare_constant_calls(extras: ExtrasDeclarations, base: Any) -> None:
    """These kernels get constants under `grad`, and then the library's own are quicker."""

    def either(default: Function, own: Function) -> Function:
        return lambda *args: (default if holds_traced(args) else own)(*args)

    for chapter in extras_of(base).chapters:
        for name in {"_lstsq", "_lu_factor", "_solve_triangular"} & chapter.kernels.keys():
            extras.kernels(**{name: either(extras.default(name), getattr(chapter, name))})


def _declare_elementwise(declare: Declarations, backend: TracerBackend) -> None:
    make, plain = backend.primitives, {*SCALAR_RANK, backend.box_type, backend.array_types[0]}

    def applying(primitive: Primitive) -> Function:
        """The library promotes the operands, and says what is wrong with them."""
        return lambda *xs: bind(
            primitive, *[x if type(x) in plain else backend.as_array(x) for x in xs]
        )

    names = [name for name, definition in DEFINITIONS.items() if definition.elementwise]
    declare.overrides(**{name: applying(make.elementwise(name)) for name in names})
    declare.overrides(matmul=applying(make.matmul()))
    where, cast = make.where(), make.identity(backend.base.xp.astype)

    @declare.kernel
    def _astype(x: Native, dtype: DType) -> Native:
        return backend.duplicate(x, None) if x.dtype == dtype else bind(cast, x, dtype)

    @declare.kernel
    def _clip(x: Native, low: Any, high: Any) -> Native:
        """At a bound, the gradient goes to `x`."""
        xp, x = backend.xp, backend.duplicate(x, None)
        for bound, is_beyond in ((low, xp.less), (high, xp.greater)):
            if bound is not None:
                x = xp.where(is_beyond(x, bound) | (bound != bound), bound, x)
        return x

    @declare.kernel
    def _arange_of_arrays(
        start: Any, stop: Any, step: Any, dtype: DType | None, device: Any
    ) -> Native:
        """The values give the length, and the arrays the gradient."""
        numbers = [backend.item(x) if backend.owns(x) else x for x in (start, stop, step)]
        values = backend.xp.arange(*numbers, dtype=dtype, device=device)
        if values.dtype not in backend.dtypes.inexact:
            return values
        line = start + step * backend.xp.arange(values.size, dtype=values.dtype, device=device)
        return make.with_gradient_of(values, make.cast(line, values.dtype))

    declare.kernels(
        _count=lambda length, dtype, device: backend.base.xp.arange(
            length, dtype=dtype, device=device
        ),
        _full_like=lambda x, value, dtype, device: backend.xp.full(
            x.shape, value, dtype=dtype, device=device or backend.device(x)
        ),
        _where=functools.partial(bind, where),
    )


def _declare_moves(declare: Declarations, backend: TracerBackend) -> None:
    make, xp, indexing = backend.primitives, backend.xp, backend.indexing
    concat, reshape, fourier = make.concat(), make.reshape(), make.fourier()
    declare.kernels(
        _broadcast_to=functools.partial(bind, make.broadcast_to()),
        _concat=lambda arrays, axis: bind(concat, axis, starts_along(arrays, axis), *arrays),
        _permute_dims=functools.partial(bind, make.permute_dims()),
        _reshape=lambda x, sizes, copy: bind(reshape, x, sizes),
        _take_along_axis=indexing.take_along_axis,
    )

    @declare.kernel
    def _tile(x: Native, counts: tuple[int, ...]) -> Native:
        pairs = list(zip(counts, x.shape, strict=True))
        x = xp.reshape(x, tuple([n for _, size in pairs for n in (1, size)]))
        x = xp.broadcast_to(x, tuple([n for pair in pairs for n in pair]))
        return xp.reshape(x, tuple([count * size for count, size in pairs]))

    @declare.kernel
    def _nonzero(x: Native) -> tuple[Native, ...]:
        return xp.nonzero(backend.values_of(x, "A shape that depends on data"))

    @declare.kernel
    def _transform(name: str, x: Native, n: int, axis: int, norm: Any) -> Native:
        if name == "hfft":
            return bind(fourier, xp.conj(x), axis, "irfft", n, OPPOSITE_NORM[norm])
        if name == "ihfft":
            return xp.conj(bind(fourier, x, axis, "rfft", n, OPPOSITE_NORM[norm]))
        return bind(fourier, x, axis, name, n, norm)


def _declare_reductions(declare: Declarations, backend: TracerBackend) -> None:
    make, xp, own = backend.primitives, backend.xp, backend.base.xp
    total, product, running = (
        make.total(),
        make.weighted("prod", make.others),
        make.cumulative_sum(),
    )
    order = make.along(lambda x, axis, descending: own.argsort(x, axis=axis, descending=descending))
    by_bisection = declare.default("_searchsorted")

    def place_of_extreme(primitive: Primitive) -> Function:
        def kernel(x: Native, axis: int | None, keepdims: bool) -> Native:
            if axis is not None:
                return bind(primitive, x, axis, keepdims)
            return xp.reshape(
                bind(primitive, xp.reshape(x, (-1,)), 0, False), (1,) * x.ndim * keepdims
            )

        return kernel

    @declare.kernel
    def _searchsorted(x1: Native, x2: Native, side: str) -> Native:
        if layers(table := backend.stop_gradient(x1)):
            return by_bisection(table, backend.stop_gradient(x2), side)
        return bind(make.each(lambda values: own.searchsorted(table, values, side=side)), x2)

    def is_whole(x: Any) -> bool:
        return type(x) is backend.box_type and x.dtype in full and 0 < math.prod(x.shape) < 2**24

    def summed(x: Native) -> Native:
        return bind(total, x, tuple(range(x.ndim)), False)

    full = backend.dtypes.among("float32", "float64")
    declare.fast_path("sum", guarded, summed, when=is_whole)
    declare.fast_path("mean", guarded, lambda x: summed(x) / x.size, when=is_whole)
    declare.kernels(
        **{
            f"_{name}": functools.partial(bind, make.reduction(name))
            for name in ("all", "any", "count_nonzero")
        },
        **{
            f"_{name}": functools.partial(bind, make.weighted(name, make.shares))
            for name in ("max", "min")
        },
        **{f"_{name}": place_of_extreme(make.reduction(name)) for name in ("argmax", "argmin")},
        _argsort=lambda x, axis, descending, stable: bind(order, x, axis, descending),
        _cumulative_sum=lambda x, dtype, axis: bind(running, make.cast(x, dtype), axis),
        _prod=lambda x, dtype, axes, keepdims: bind(product, make.cast(x, dtype), axes, keepdims),
        _sum=lambda x, dtype, axes, keepdims: bind(total, make.cast(x, dtype), axes, keepdims),
    )
