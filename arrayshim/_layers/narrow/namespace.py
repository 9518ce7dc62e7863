"""`narrow(xp)`: every function, with 64-bit dtypes taken out before it runs."""

from __future__ import annotations

from typing import Any

from ..._assembly.diagnosis import explain
from ..._core.backend import Backend
from ..._core.inspection import Info
from ..._core.lattice import CATEGORIES, SCALAR_RANK
from ..._core.types import DType, Native
from ..._formulas.portable import Portable
from ..._functions.definition import SEQUENCE, VARIADIC, Definition
from ..layer import Implementation, fill, new_layer, refuse_keywords, with_info
from .backend import NarrowBackend
from .creation import NarrowCreation

# The standard leaves arithmetic on booleans open, and backends disagree. These follow JAX.
_BOOL_GIVES_INTEGER = (
    *("bitwise_left_shift", "bitwise_right_shift"),
    *("floor_divide", "pow", "remainder", "square"),
)
_BOOL_IS_REFUSED = ("negative", "sign", "subtract")


class _Narrowing:
    def __init__(self, backend: NarrowBackend) -> None:
        self.backend, self.dtypes, self.base = backend, backend.dtypes, backend.plain
        self.creation, self.portable = NarrowCreation(backend, narrowed), Portable(backend.plain)

    def adapt(self, function: Definition, own: Implementation) -> Implementation:
        name, allowed = function.name, frozenset(function.keywords)
        if function.result == "metadata":
            implementation = getattr(self.dtypes, name, own)
        elif function.result == "requested":
            implementation = getattr(self.creation, name, None) or self.creation.adapt(name, own)
        else:
            implementation = None

        def adapted(*args: Any, **kwargs: Any) -> Any:
            refuse_keywords(function, kwargs, allowed)
            try:
                if implementation is not None:
                    return implementation(*args, **kwargs)
                return self._call(function, own, list(args), kwargs)
            except Exception as error:
                explain(self.base, function, error, args, kwargs)
                raise

        return adapted

    def _call(
        self, function: Definition, own: Implementation, args: list[Any], kwargs: dict[str, Any]
    ) -> Any:
        args = self.backend.narrow(args)
        kwargs = {name: self.backend.narrow(value) for name, value in kwargs.items()}
        restored = None
        if function.operands == SEQUENCE:
            args[0], restored = self._promote(function, list(args[0]))
        elif function.operands != VARIADIC:
            first = function.positional.index(function.operands[0])
            end = first + len(function.operands)
            args[first:end], restored = self._promote(function, args[first:end])
        if function.result == "accumulated":
            # Some libraries take `axis` and `dtype` by position.
            kwargs.update(zip(function.keywords, args[1:], strict=False))
            return self._accumulate(own, args[0], kwargs)

        result = own(*args, **kwargs)
        if not isinstance(result, (tuple, list)):
            return self._finish(result, restored)
        parts = [self._finish(part, restored) for part in result]
        return function.fields(*parts) if function.fields else tuple(parts)

    def _promote(self, function: Definition, operands: list[Any]) -> tuple[list[Any], DType | None]:
        """Operands of one dtype that any backend can compute in, and the dtype to cast back to."""
        dtypes = self.dtypes
        operands = [self.portable.operand(x) for x in operands]
        kinds = [self.backend.for_promotion(x) for x in operands]
        if all(type(x) in SCALAR_RANK for x in kinds):
            raise TypeError(f"{function.name}() needs at least one array.")
        dtype, restored = dtypes.result_type(*kinds), None
        accepted = CATEGORIES[function.accepts]
        if function.accepts.endswith("floating"):
            dtype = dtypes.floating(dtype)
            if dtype in dtypes.half and function.chapter in ("linalg", "fft"):  # no such kernels
                restored = dtype if function.chapter == "linalg" else None
                dtype = dtypes.by_name["float32"]
        elif dtypes.names[dtype] == "bool" and "bool" not in accepted:
            if function.name in _BOOL_IS_REFUSED:
                raise TypeError(f"{function.name}() is not defined for booleans.")
            if (
                function.result in ("same", "component")
                and function.name not in _BOOL_GIVES_INTEGER
            ):
                restored = dtype
            dtype = dtypes.default(int)
        return [
            x if type(kind) in SCALAR_RANK else self.backend.cast(x, dtype)
            for x, kind in zip(operands, kinds, strict=True)
        ], restored

    def _finish(self, result: Native, restored: DType | None) -> Native:
        dtypes = self.dtypes
        if restored is not None and (
            restored not in dtypes.half or result.dtype in dtypes.real_floating
        ):
            return self.base.xp.astype(result, restored)
        if result.dtype not in dtypes.wide:
            return result
        # Only indices and counts come out wide, and checking them would wait for the device.
        return self.base.xp.astype(result, dtypes.narrowed(result))

    def _accumulate(self, own: Implementation, x: Native, kwargs: dict[str, Any]) -> Native:
        dtypes, plain = self.dtypes, self.base.dtypes
        requested = kwargs.pop("dtype", None)
        dtype = dtypes.accumulated(x.dtype) if requested is None else dtypes.narrowed(requested)
        exact = plain.accumulated(x.dtype) if requested is None else requested
        is_wide = exact in dtypes.wide and exact in dtypes.integral
        if is_wide and (self.base.checks_later or self.base.can_read(x)):
            # A total that the plain namespace gets right must not wrap here unnoticed.
            exact = plain.by_name[plain.held(plain.names[exact])]
            total = self.backend.require_fit(own(x, dtype=exact, **kwargs), dtype)
            return self.base.xp.astype(total, dtype)
        return own(x, dtype=dtype, **kwargs)


def _build(base: Backend) -> NarrowBackend:
    namespace = new_layer("narrow", base)
    backend = namespace.__backend__ = NarrowBackend(base, namespace)
    with_info(namespace, lambda: Info(backend))  # type: ignore[arg-type]
    fill(namespace, base, _Narrowing(backend).adapt)
    return backend


def narrowed(backend: Backend) -> Backend:
    if backend.is_narrow:
        return backend
    if "narrow" not in backend.layers:
        # If two threads get here together, both go on with the one that was stored first.
        backend.layers.setdefault("narrow", _build(backend))
    return backend.layers["narrow"]
