"""What a definition is.

A chapter is a class. A method marked `define` is a public function: its signature, its text, and a
body that checks and normalises the arguments and then hands them to a kernel. A method marked
`kernel` is the portable default of one, and one marked `primitive` has no default. A backend
replaces kernels by name, or a whole function: see `_assembly.declarations`.

A body computes nothing costly before it reaches a kernel, because it is also run on its own to
find out what was wrong with a call that failed.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from .._core.backend import Backend
from .._core.errors import AxisError
from .._core.shapes import differ
from .._core.standard import EXTENSIONS
from .._core.types import DType, Native, Size
from .._formulas.portable import Portable
from .wording import full_text

F = TypeVar("F", bound=Callable[..., Any])
Result = Literal[
    "same",
    "floating",
    "real",
    "complex",
    "component",
    "accumulated",
    "bool",
    "index",
    "requested",
    "several",
    "metadata",
]  # `wording` says what each means

_VAR_POSITIONAL = 0x04  # a flag of a code object
X, PAIR, SEQUENCE, VARIADIC = ("x",), ("x1", "x2"), ("arrays",), ("*arrays",)


class Elementwise(NamedTuple):
    """The body of an elementwise definition is its default kernel, for operands of one dtype."""

    has_default: bool
    # Portable kernels that serve some dtypes or categories on every backend.
    for_dtypes: Mapping[str, Callable[..., Native]]


class Definition(NamedTuple):
    name: str
    chapter: str
    body: FunctionType
    text: str
    operands: tuple[str, ...]  # the arguments that promote together
    accepts: str  # the dtypes that the standard asks them to take, as a `lattice.CATEGORIES` key
    result: Result
    fields: Any  # the named tuple that it returns, if it does
    is_data_dependent: bool  # whether values decide the shape of the result
    elementwise: Elementwise | None

    @property
    def path(self) -> str:
        """How the function is reached from the namespace, such as "linalg.svd"."""
        return f"{self.chapter}.{self.name}" if self.chapter in EXTENSIONS else self.name

    @property
    def key(self) -> str:
        """Its name among all the functions beyond the standard, where there are two `gamma`."""
        return "random_gamma" if (self.chapter, self.name) == ("random", "gamma") else self.name

    @property
    def positional(self) -> tuple[str, ...]:
        code = self.body.__code__
        return code.co_varnames[1 : code.co_argcount]

    @property
    def is_variadic(self) -> bool:
        return bool(self.body.__code__.co_flags & _VAR_POSITIONAL)

    @property
    def keywords(self) -> tuple[str, ...]:
        code = self.body.__code__
        first = max(code.co_posonlyargcount, 1)
        return code.co_varnames[first : code.co_argcount + code.co_kwonlyargcount]


def define(
    operands: tuple[str, ...],
    *,
    accepts: str,
    result: Result,
    fields: Any = None,
    is_data_dependent: bool = False,
    elementwise: Elementwise | None = None,
) -> Callable[[F], F]:
    def record(body: F) -> F:
        body.__qualname__ = body.__name__  # which Python's own errors about a call show
        vars(body)["roles"] = operands, accepts, result, fields, is_data_dependent, elementwise
        return body

    return record


def elementwise(
    operands: tuple[str, ...],
    *,
    accepts: str,
    result: Result,
    has_default: bool = False,
    for_dtypes: Mapping[str, Callable[..., Native]] | None = None,
) -> Callable[[F], F]:
    rule = Elementwise(has_default, for_dtypes or {})
    return define(operands, accepts=accepts, result=result, elementwise=rule)


def kernel(default: F) -> F:
    vars(default)["needed_by"] = ()
    return default


def primitive(*needed_by: str) -> Callable[[F], F]:
    """A kernel that a backend must supply, unless it declares each of these functions itself."""

    def record(signature: F) -> F:
        vars(signature)["needed_by"] = needed_by
        return signature

    return record


class Chapter(Portable):
    """Each backend has one instance of each subclass, with its own kernels set on it."""

    definitions: ClassVar[tuple[Definition, ...]]
    kernels: ClassVar[dict[str, FunctionType]]

    def __init_subclass__(cls, name: str) -> None:
        methods = [method for method in vars(cls).values() if isinstance(method, FunctionType)]
        cls.kernels = {method.__name__: method for method in methods if "needed_by" in vars(method)}
        cls.definitions = tuple(
            Definition(body.__name__, name, body, full_text(body, *roles[:3]), *roles)
            for body in methods
            if (roles := vars(body).get("roles"))
        )

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.array, self.shape, self.sizes = backend.as_array, backend.shape, backend.sizes

    # Checks that several chapters share

    def dtype_or(self, dtype: DType | None, *scalar_types: type) -> DType:
        """The dtype asked for, or else that of an array of such Python scalars."""
        return self.dtypes.default(*scalar_types) if dtype is None else self.dtypes.requested(dtype)

    def number(self, value: Any) -> Any:
        """A Python scalar, unless `value` is a symbol, or an array whose value has to wait."""
        value = self.operand(value)
        if not self.is_array(value):
            return value
        if self.shape(value):
            raise ValueError(
                f"It needs a single number, not an array of shape {self.shape(value)}."
            )
        return self.backend.as_number(value)

    def new_sizes(self, shape: Any, dtype: DType) -> tuple[Size, ...]:
        """The shape of an array that is about to be allocated."""
        sizes = self.natural_sizes(shape)
        self.backend.require_room(sizes, dtype)
        return sizes

    def natural_sizes(self, shape: Any) -> tuple[Size, ...]:
        sizes = self.backend.as_sizes(shape)
        for size in sizes:
            if type(size) is int and size < 0:
                raise ValueError(f"A size or a count cannot be negative: {shape}.")
        return sizes

    def integer_array(self, x: Native, role: str) -> Native:
        x = self.array(x)
        if x.dtype not in self.dtypes.integral:
            raise TypeError(
                f"The {role} must be integers, not {self.dtypes.name_of(x) or x.dtype}."
            )
        return x

    def with_dimensions(self, x: Native, least: int) -> Native:
        x = self.array(x)
        if x.ndim < least:
            raise AxisError(f"It needs at least {least} dimension(s), not {x.ndim}.")
        return x

    def require_alike(self, arrays: list[Native], but_for: int | None) -> None:
        first = self.shape(arrays[0])
        for x in arrays[1:]:
            if (shape := self.shape(x)) != first and (
                len(shape) != len(first)
                or any(differ(n, first[axis]) for axis, n in enumerate(shape) if axis != but_for)
            ):
                raise ValueError(f"Arrays of shapes {first} and {shape} cannot be joined.")

    def matching(self, x: Native, axis: int, other: Native, other_axis: int) -> Native:
        """`x`, checked to have along an axis the size that another array has along one of its."""
        size, other_size = self.shape(x)[axis], self.shape(other)[other_axis]
        if differ(size, other_size):
            raise ValueError(f"The sizes {size} and {other_size} must be the same.")
        if size is None or other_size is None:
            error = ValueError("Two sizes that must be the same turned out to differ.")
            return self.backend.require_same_size_later(x, axis, other, other_axis, error)
        return x


def require_choice(option: str, value: object, *choices: object) -> None:
    if value not in choices:
        listed = ", ".join([repr(choice) for choice in choices])
        raise ValueError(f"`{option}` must be one of {listed}, not {value!r}.")
