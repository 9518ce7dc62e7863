"""The standard's functions as data. Their signatures are in `_namespace`."""

from __future__ import annotations

import warnings
from typing import Literal, NamedTuple

API_VERSION = "2025.12"
CONSTANTS = ("e", "inf", "nan", "newaxis", "pi")
EXTENSIONS = ("linalg", "fft")

Result = Literal[
    "same",  # the operands' promoted dtype
    "floating",  # the same, with integers made floating first
    "real",  # the real floating dtype of that precision
    "complex",  # the complex dtype of that precision
    "component",  # real for complex operands, otherwise unchanged
    "accumulated",  # `dtype=`, or the operand's dtype with small integers widened
    "bool",
    "index",
    "requested",  # `dtype=`, or else inferred from the arguments
    "several",  # a named tuple of arrays with different dtypes
    "metadata",  # not an array
]


class Function(NamedTuple):
    name: str
    chapter: str
    # The leading positional arguments that promote together. "*arrays" is variadic, and
    # "arrays" is one sequence.
    operands: tuple[str, ...]
    # The dtypes that the standard asks the operands to accept: a key of `_lattice.CATEGORIES`.
    accepts: str
    result: Result

    @property
    def path(self) -> str:
        """How the function is reached from the namespace, such as "linalg.svd"."""
        return f"{self.chapter}.{self.name}" if self.chapter in EXTENSIONS else self.name


_X, _PAIR = ("x",), ("x1", "x2")
_Group = tuple[tuple[str, ...], str, Result, str]

_CHAPTERS: dict[str, list[_Group]] = {
    "creation": [
        ((), "all", "requested", "arange asarray empty eye from_dlpack full linspace ones zeros"),
        (_X, "all", "requested", "empty_like full_like ones_like zeros_like"),
        (_X, "all", "same", "tril triu"),
        (("*arrays",), "numeric", "same", "meshgrid"),
    ],
    "data_type": [
        (_X, "all", "requested", "astype"),
        ((), "all", "metadata", "can_cast finfo iinfo isdtype result_type"),
    ],
    "elementwise": [
        (_X, "floating", "floating", "acos acosh asin asinh atan atanh cos cosh exp expm1 log"),
        (_X, "floating", "floating", "log10 log1p log2 reciprocal sin sinh sqrt tan tanh"),
        (_X, "numeric", "same", "conj negative positive round sign square"),
        (_X, "numeric", "component", "abs real"),
        (_X, "complex floating", "component", "imag"),
        (_X, "numeric", "bool", "isfinite isinf isnan"),
        (_X, "real floating", "bool", "signbit"),
        (_X, "real", "same", "ceil clip floor trunc"),
        (_X, "integral or bool", "same", "bitwise_invert"),
        (_X, "bool", "bool", "logical_not"),
        (_PAIR, "numeric", "same", "add multiply pow subtract"),
        (_PAIR, "floating", "floating", "divide"),
        (_PAIR, "real", "same", "floor_divide maximum minimum remainder"),
        (_PAIR, "real floating", "floating", "atan2 copysign hypot logaddexp nextafter"),
        (_PAIR, "integral or bool", "same", "bitwise_and bitwise_or bitwise_xor"),
        (_PAIR, "integral", "same", "bitwise_left_shift bitwise_right_shift"),
        (_PAIR, "all", "bool", "equal not_equal"),
        (_PAIR, "real", "bool", "greater greater_equal less less_equal"),
        (_PAIR, "bool", "bool", "logical_and logical_or logical_xor"),
    ],
    "indexing": [(_X, "all", "same", "take take_along_axis")],
    "linear_algebra": [
        (_PAIR, "numeric", "same", "matmul tensordot vecdot"),
        (_X, "all", "same", "matrix_transpose"),
    ],
    "manipulation": [
        (_X, "all", "same", "broadcast_to expand_dims flip moveaxis permute_dims repeat"),
        (_X, "all", "same", "reshape roll squeeze tile unstack"),
        (("arrays",), "all", "same", "concat stack"),
        (("*arrays",), "all", "same", "broadcast_arrays"),
        ((), "all", "metadata", "broadcast_shapes"),
    ],
    "searching": [
        (_X, "real", "index", "argmax argmin"),
        (_X, "all", "index", "count_nonzero nonzero"),
        (_PAIR, "real", "index", "searchsorted"),
        (("condition", *_PAIR), "all", "same", "where"),
    ],
    "set": [
        (_PAIR, "integral", "bool", "isin"),
        (_X, "all", "several", "unique_all unique_counts unique_inverse"),
        (_X, "all", "same", "unique_values"),
    ],
    "sorting": [(_X, "real", "index", "argsort"), (_X, "real", "same", "sort")],
    "statistical": [
        (_X, "numeric", "accumulated", "cumulative_prod cumulative_sum prod sum"),
        (_X, "real", "same", "max min"),
        (_X, "floating", "floating", "mean"),
        (_X, "real floating", "real", "std var"),
    ],
    "utility": [(_X, "all", "bool", "all any"), (_X, "numeric", "same", "diff")],
    "linalg": [
        (_X, "floating", "floating", "cholesky det inv matrix_power pinv qr"),
        (_X, "floating", "real", "eigvalsh matrix_norm svdvals vector_norm"),
        (_X, "floating", "complex", "eig eigvals"),
        (_X, "floating", "several", "eigh slogdet svd"),
        (_X, "floating", "index", "matrix_rank"),
        (_X, "all", "same", "diagonal matrix_transpose"),
        (_X, "numeric", "accumulated", "trace"),
        (_PAIR, "numeric", "same", "cross matmul outer tensordot vecdot"),
        (_PAIR, "floating", "floating", "solve"),
    ],
    "fft": [
        (_X, "complex floating", "complex", "fft fftn ifft ifftn"),
        (_X, "real floating", "complex", "ihfft rfft rfftn"),
        (_X, "complex floating", "real", "hfft irfft irfftn"),
        (_X, "floating", "same", "fftshift ifftshift"),
        ((), "real floating", "requested", "fftfreq rfftfreq"),
    ],
}

FUNCTIONS = tuple(
    Function(name, chapter, operands, accepts, result)
    for chapter, groups in _CHAPTERS.items()
    for operands, accepts, result, names in groups
    for name in names.split()
)

# The output's shape depends on the input's values, as does that of `repeat` given an array.
DATA_DEPENDENT = ("nonzero", "unique_all", "unique_counts", "unique_inverse", "unique_values")


def functions_in(extension: str | None) -> tuple[Function, ...]:
    """The functions of "linalg", of "fft" or, given None, of the main namespace."""
    if extension is None:
        return tuple(f for f in FUNCTIONS if f.chapter not in EXTENSIONS)
    return tuple(f for f in FUNCTIONS if f.chapter == extension)


def check_api_version(api_version: str | None) -> None:
    if api_version in ("2021.12", "2022.12", "2023.12", "2024.12"):
        warnings.warn(
            f"Version {api_version} of the Array API standard was requested, "
            f"but the namespace follows {API_VERSION}.",
            stacklevel=2,
        )
    elif api_version not in (None, API_VERSION):
        raise ValueError(f"arrayshim follows version {API_VERSION}, not {api_version!r}.")
