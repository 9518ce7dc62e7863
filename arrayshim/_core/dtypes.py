"""The lattice bound to one backend's dtype objects, and the standard's functions on dtypes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from . import lattice
from .lattice import COMPONENT, INTEGER_RANGE, RANK, SCALAR_RANK
from .types import DType, Native, Scalar


class FloatInfo:
    """The limits of a floating-point dtype, as Python numbers."""

    def __init__(self, name: str, dtype: DType, own: object = None) -> None:
        fraction_bits, max_exponent = lattice.FLOAT_FORMAT[name]
        self.bits: int = lattice.BITS[name]
        self.eps: float = 2.0**-fraction_bits
        self.max: float = (2 - self.eps) * 2.0**max_exponent
        self.min: float = -self.max
        self.smallest_normal: float = 2.0 ** (1 - max_exponent)
        self.dtype = dtype
        # Fields beyond the standard, such as `tiny`, are those of the backend's own finfo.
        for field in dir(own):
            if not field.startswith("_") and field not in vars(self):
                setattr(self, field, getattr(own, field))

    def __repr__(self) -> str:
        return f"finfo(eps={self.eps}, min={self.min}, max={self.max}, dtype={self.dtype})"


class IntInfo:
    """The limits of an integer dtype, as Python numbers."""

    def __init__(self, name: str, dtype: DType) -> None:
        self.bits: int = lattice.BITS[name]
        self.min, self.max = INTEGER_RANGE[name]
        self.dtype = dtype

    def __repr__(self) -> str:
        return f"iinfo(min={self.min}, max={self.max}, dtype={self.dtype})"


class DTypes:
    """One backend's dtypes. Subclasses override the methods above `name_of` where they differ.

    `by_name` holds the objects that `x.dtype` gives, and `aliases` any other spelling of them.
    """

    backend: Any  # set by the Backend that owns this
    placeholders: tuple[str, ...] = ()  # names that can be looked up, but that no array has
    awaited: tuple[str, ...] = ()  # those that it gets only when they are first used
    awaited_from = ""  # the module that has them
    way_to_64_bits = ""  # for a library whose `held` depends on a setting

    def __init__(
        self,
        library: str,
        by_name: Mapping[str, DType],
        aliases: Mapping[Any, str] | None = None,
    ) -> None:
        self.library = library
        self.by_name = dict(by_name)
        self.names: dict[Any, str] = {dtype: name for name, dtype in by_name.items()}
        self.names.update(aliases or {})
        self._dtype_types = set(map(type, self.names))
        self.with_half: list[Any] = []  # the sets of dtypes that await bfloat16
        self._joins = {a: {b: self.join(a, b) for b in by_name} for a in by_name}
        self._finfo = {
            name: FloatInfo(name, dtype, self.own_finfo(dtype))
            for name, dtype in by_name.items()
            if name in lattice.REAL_FLOATING
        }
        self._finfo.update({z: self._finfo[part] for z, part in COMPONENT.items() if z in by_name})
        self._iinfo = {n: IntInfo(n, dtype) for n, dtype in by_name.items() if n in INTEGER_RANGE}

        self.integral = self.among(*lattice.INTEGRAL)
        self.unsigned = self.among(*lattice.UNSIGNED)
        self.half = self.among(*lattice.HALF)
        self.real_floating = self.among(*lattice.REAL_FLOATING)
        self.complex = self.among(*lattice.COMPLEX)
        self.inexact = self.among(*lattice.REAL_FLOATING, *lattice.COMPLEX)
        self._of_kind = {kind: self.among(*names) for kind, names in lattice.KINDS.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        # Lets `xp.result_type` and the like be sent to another process.
        return getattr, (self.backend, "dtypes")

    def join(self, a: str, b: str) -> str:
        """Promote two dtypes. A backend keeps its own answer where the standard is silent."""
        return lattice.JOIN[a][b]

    def held(self, name: str) -> str:
        """The dtype that stands in for a promoted one, if the backend cannot hold that now."""
        return name

    def default_name(self, rank: int) -> str:
        """The dtype of an array made from a Python scalar of this `SCALAR_RANK`."""
        return self.held(("bool", "int64", "float64", "complex128")[rank])

    def for_promotion(self, operands: tuple[Any, ...]) -> tuple[Any, ...]:
        """The operands, with a Python scalar for each array that promotes like one."""
        return operands

    def exposed(self, name: str) -> DType:
        """The object that the namespace has under this name."""
        return self.by_name[name]

    def requested(self, dtype: Any) -> DType:
        """What a `dtype=` argument stands for, as `x.dtype` would give it."""
        if isinstance(dtype, list) or dtype not in self.names:
            raise TypeError(f"Expected a {self.library} dtype, such as xp.float32, not {dtype!r}.")
        return self.by_name[self.names[dtype]]

    def own_finfo(self, dtype: DType) -> object:
        return None

    def beyond_lattice(self, function: str, *args: Any) -> Any:
        """Answer a call that has an argument which is none of the lattice's dtypes."""
        raise TypeError(f"{function}() expects {self.library} dtypes, but got {args!r}.")

    def asked_of(self, library: object, function: str, *args: Any) -> Any:
        """The answer of the library's own function, whose error does not say which that was."""
        try:
            return getattr(library, function)(*args)
        except TypeError as error:
            raise TypeError(f"{function}(): {error}") from error

    def on_first_use(self, name: str) -> DType | None:
        """One of `awaited`, as `exposed`."""
        return None

    def catch_up(self) -> None:
        """Take in each of `awaited` that the caller can have met by now."""

    def name_of(self, obj: DType | Native) -> str | None:
        """The lattice's name for a dtype or for an array's dtype."""
        if type(obj) not in self._dtype_types:
            obj = obj if isinstance(obj, type) else getattr(obj, "dtype", obj)
            if isinstance(obj, (list, tuple)):
                return None
        if (name := self.names.get(obj)) is None and self.awaited:
            self.catch_up()
            return self.names.get(obj)
        return name

    def among(self, *names: str) -> frozenset[DType]:
        """Every spelling of the named dtypes and categories, for quick `x.dtype in ...` tests."""
        wanted = {name for one in names for name in lattice.names_in(one)}
        found = {dtype for dtype, name in self.names.items() if name in wanted}
        if not (self.awaited and "bfloat16" in wanted):
            return frozenset(found)
        self.with_half.append(found)
        return found  # type: ignore[return-value]

    def default(self, *scalar_types: type) -> DType:
        """The dtype of an array made from Python scalars of these types."""
        name = self.default_name(max([SCALAR_RANK[one] for one in scalar_types]))
        if name not in self.by_name:
            raise self.backend.gap_error("asarray", name)
        return self.by_name[name]

    def floating(self, dtype: DType) -> DType:
        return self.by_name[self.held(lattice.floating(self.names[dtype]))]

    def accumulated(self, dtype: DType) -> DType:
        default_integer = self.default_name(SCALAR_RANK[int])
        return self.by_name[lattice.accumulated(self.names[dtype], default_integer)]

    def real_of(self, dtype: DType) -> DType:
        name = self.names[dtype]
        return self.by_name[COMPONENT.get(name, name)]

    def complex_of(self, dtype: DType) -> DType:
        return self.by_name[self.held(lattice.JOIN[self.names[dtype]]["complex64"])]

    def fits(self, value: Scalar, dtype: DType) -> bool:
        """False for a Python integer outside an integer dtype's range."""
        if not isinstance(value, int) or dtype not in self.integral:
            return True
        low, high = INTEGER_RANGE[self.names[dtype]]
        return low <= value <= high

    def require_fit(self, value: Scalar, dtype: DType) -> None:
        if not self.fits(value, dtype):
            raise OverflowError(f"The integer {value} does not fit in {self.names[dtype]}.")

    # The standard's functions on dtypes. `_functions.data_type` defines them.

    def result_type(self, *arrays_and_dtypes: Native | Scalar | DType) -> DType:
        result, scalar_rank = None, 0
        for operand in arrays_and_dtypes:
            if type(operand) in SCALAR_RANK:
                scalar_rank = max(scalar_rank, SCALAR_RANK[type(operand)])
            elif (name := self.name_of(operand)) is None:
                return self.beyond_lattice("result_type", *arrays_and_dtypes)
            else:
                result = name if result is None else self._joins[result][name]
        if result is None:
            raise ValueError("result_type() needs at least one array or dtype.")
        if scalar_rank > RANK[result]:
            if result in lattice.REAL_FLOATING:
                result = lattice.JOIN[result]["complex64"]
            else:
                result = self.default_name(scalar_rank)
        return self.by_name[self.held(result)]

    def can_cast(self, from_: DType | Native, to: DType, /, *args: Any, **kwargs: Any) -> bool:
        source, target = self.name_of(from_), self.name_of(to)
        if source is None or target is None or args or kwargs:
            return self.beyond_lattice("can_cast", from_, to, *args, *kwargs.values())
        return self._joins[source][target] == target

    def isdtype(self, dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> bool:
        if dtype not in self.names and not (self.awaited and self.name_of(dtype) in lattice.HALF):
            return self.beyond_lattice("isdtype", dtype, kind)
        if kind in self._of_kind:
            return dtype in self._of_kind[kind]
        name = self.names[dtype]
        for one in kind if isinstance(kind, tuple) else (kind,):
            if isinstance(one, str):
                if name in lattice.names_of_kind(one):
                    return True
            elif (other := self.names.get(one)) == name or (
                other is None and self.beyond_lattice("isdtype", dtype, one)
            ):
                return True
        return False

    def finfo(self, type: DType | Native, /) -> FloatInfo:
        name = self.name_of(type)
        if name is None:
            return self.beyond_lattice("finfo", type)
        if name not in self._finfo:
            raise TypeError(f"finfo() needs a floating-point dtype, not {name}. Use iinfo().")
        return self._finfo[name]

    def iinfo(self, type: DType | Native, /) -> IntInfo:
        name = self.name_of(type)
        if name is None:
            return self.beyond_lattice("iinfo", type)
        if name not in self._iinfo:
            raise TypeError(f"iinfo() needs an integer dtype, not {name}.")
        return self._iinfo[name]
