"""The promotion lattice, over dtype names. `dtypes` binds it to a backend's dtype objects."""

from __future__ import annotations

SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
HALF = ("float16", "bfloat16")
REAL_FLOATING = (*HALF, "float32", "float64")
COMPLEX = ("complex64", "complex128")
INTEGRAL = SIGNED + UNSIGNED
NAMES = ("bool", *INTEGRAL, *REAL_FLOATING, *COMPLEX)
STANDARD = tuple(name for name in NAMES if name not in HALF)

# What `isdtype` accepts as a kind.
KINDS = {
    "bool": ("bool",),
    "signed integer": SIGNED,
    "unsigned integer": UNSIGNED,
    "integral": INTEGRAL,
    "real floating": REAL_FLOATING,
    "complex floating": COMPLEX,
    "numeric": INTEGRAL + REAL_FLOATING + COMPLEX,
}
CATEGORIES = {
    **KINDS,
    "all": NAMES,
    "real": INTEGRAL + REAL_FLOATING,
    "floating": REAL_FLOATING + COMPLEX,
    "integral or bool": ("bool", *INTEGRAL),
}

BITS = {name: 8 if name == "bool" else int(name.lstrip("abcefilmnoptux")) for name in NAMES}
INTEGER_RANGE = {
    **{name: (-(2 ** (BITS[name] - 1)), 2 ** (BITS[name] - 1) - 1) for name in SIGNED},
    **{name: (0, 2 ** BITS[name] - 1) for name in UNSIGNED},
}
# Stored fraction bits and largest exponent.
FLOAT_FORMAT = {
    "float16": (10, 15),
    "bfloat16": (7, 127),
    "float32": (23, 127),
    "float64": (52, 1023),
}
COMPONENT = {"complex64": "float32", "complex128": "float64"}
NARROWED = {"int64": "int32", "uint64": "uint32", "float64": "float32", "complex128": "complex64"}

# Each dtype's next steps up. The standard's edges, plus JAX's between kinds.
_STEPS_UP = {
    "bool": ("int8", "uint8"),
    "uint8": ("uint16", "int16"),
    "uint16": ("uint32", "int32"),
    "uint32": ("uint64", "int64"),
    "uint64": HALF,
    "int8": ("int16",),
    "int16": ("int32",),
    "int32": ("int64",),
    "int64": HALF,
    "float16": ("float32",),
    "bfloat16": ("float32",),
    "float32": ("float64", "complex64"),
    "float64": ("complex128",),
    "complex64": ("complex128",),
    "complex128": (),
}


def _upper_bounds(name: str) -> frozenset[str]:
    return frozenset([name]).union(*map(_upper_bounds, _STEPS_UP[name]))


def _joins() -> dict[str, dict[str, str]]:
    bounds = {name: _upper_bounds(name) for name in NAMES}
    least = {above: name for name, above in bounds.items()}
    # Only uint64 with a signed integer has no least bound: no integer holds both.
    return {a: {b: least.get(bounds[a] & bounds[b], "float64") for b in NAMES} for a in NAMES}


JOIN = _joins()

# Python scalars and dtypes on one scale: a scalar changes a dtype only if it ranks higher.
SCALAR_RANK: dict[type, int] = {bool: 0, int: 1, float: 2, complex: 3}
RANK = {
    name: rank
    for rank, names in enumerate([("bool",), INTEGRAL, REAL_FLOATING, COMPLEX])
    for name in names
}


def floating(name: str) -> str:
    """The dtype in which a floating-point function computes on operands of this dtype."""
    if RANK[name] >= SCALAR_RANK[float]:
        return name
    return "float64" if BITS[name] == 64 else "float32"


def accumulated(name: str, default_integer: str) -> str:
    """The dtype of a sum or product."""
    if RANK[name] >= SCALAR_RANK[float] or BITS[name] >= BITS[default_integer]:
        return name
    return "u" + default_integer if name in UNSIGNED else default_integer


def names_of_kind(kind: str) -> tuple[str, ...]:
    if kind not in KINDS:
        raise ValueError(
            f"Unknown dtype kind {kind!r}. Those of isdtype() are: {', '.join(KINDS)}."
        )
    return KINDS[kind]


def names_in(key: str) -> tuple[str, ...]:
    """The dtypes that a dtype's name or a category stands for."""
    if key not in CATEGORIES and key not in NAMES:
        raise ValueError(f"{key!r} is neither a dtype nor one of: {', '.join(CATEGORIES)}.")
    return CATEGORIES.get(key, (key,))
