"""Zeros, infinities and NaN, on each code path that a backend may take for them."""

import functools
import math
from typing import NamedTuple

import numpy as np
import pytest

from tests.harness import special_values as tables
from tests.harness.checks import arguments, assert_no_faults, describe, supports, transform_faults
from tests.harness.samples import case

COMPLEX_OF = {"float32": "complex64", "float64": "complex128"}
LENGTH = 259  # enough for the SIMD loops, and odd so that it has a tail

TABLES = {
    "unary": list(tables.UNARY),
    "binary": list(tables.BINARY),
    "complex": [*tables.COMPLEX, *tables.ROTATED, *tables.LOG_BASES],
}


class Expected(NamedTuple):
    """The parts of a result along the first axis."""

    values: np.ndarray
    free_sign: np.ndarray


def rows_for(backend, kind, name):
    rows = rows_of(kind, name)
    if backend.sees_sign_of_nan or name not in ("copysign", "signbit"):
        return rows
    return [row for row in rows if not any(x != x and np.signbit(x) for x in row[0])]


@functools.cache
def rows_of(kind, name):
    if kind == "complex":
        return tables.complex_rows(name)
    return tables.rows((tables.UNARY if kind == "unary" else tables.BINARY)[name])


def expectation(kind, name, dtype, rows, shape, scalar_position=None):
    """A case that repeats these rows to fill a shape, and its expected output."""
    rows = [rows[i % len(rows)] for i in range(math.prod(shape))]
    operands = np.asarray([row[0] for row in rows], dtype)
    if kind == "complex":
        operands = operands.view(COMPLEX_OF[dtype])
    inputs = {f"x{i}": column.reshape(shape) for i, column in enumerate(operands.T)}
    if scalar_position is not None:
        inputs[f"x{scalar_position}"] = rows[0][0][scalar_position]
    values, free_sign = np.asarray([row[1] for row in rows], dtype).T
    is_bool = isinstance(rows[0][1][0][0], bool)
    expected = Expected(values.astype(bool) if is_bool else values, free_sign.astype(bool))
    return case(f"{name}({', '.join(inputs)})", **inputs), [expected]


def judge(one, results, expectations):
    (got,), ((values, free_sign),) = results, expectations
    parts = np.stack([got.real.ravel(), got.imag.ravel()][: 1 + (got.dtype.kind == "c")])
    if (parts.dtype, parts.shape) != (values.dtype, values.shape):
        return f"{one} gave {got.dtype}{got.shape}"
    right = parts == values
    if values.dtype != bool:
        parts, values = (np.where(free_sign, np.abs(x), x) for x in (parts, values))
        same_sign = np.signbit(parts) == np.signbit(values)
        near = np.isclose(parts, values, rtol=4 * np.finfo(values.dtype).eps, atol=0)
        both_nan = np.isnan(parts) & np.isnan(values)
        right = near & same_sign | both_nan & (same_sign | (one.call.path != "copysign"))
    lines = {}
    for i in np.flatnonzero(~right.all(axis=0)):
        operands = [np.broadcast_to(x, got.shape).ravel()[i].item() for x in one.inputs.values()]
        lines[str(operands)] = f"{operands} gave {got.ravel()[i]}, not {values[:, i].tolist()}"
    return f"{one} ({len(lines)} wrong) " + "; ".join(list(lines.values())[:4]) if lines else None


def eager_faults(backend, expectations):
    for one, expected in expectations:
        if supports(backend, one):
            try:
                got = backend.to_numpy(one.call.run(backend.xp, *arguments(backend, one)))
            except Exception as error:
                yield f"{one} {list(one.inputs.values())} {describe(error)}"
            else:
                yield judge(one, [got], expected)


def vectors(backend, kind, name, dtypes=tuple(COMPLEX_OF)):
    rows = rows_for(backend, kind, name)
    assert len(rows) < LENGTH
    return [expectation(kind, name, dtype, rows, (LENGTH,)) for dtype in dtypes]


def with_scalars(backend, name, dtype):
    """For each position and value of a Python scalar, the rows that have it."""
    for position in (0, 1):
        groups = {}
        for row in rows_for(backend, "binary", name):
            scalar = row[0][position]
            groups.setdefault((repr(scalar), math.copysign(1, scalar)), []).append(row)
        for rows in groups.values():
            yield expectation("binary", name, dtype, rows, (LENGTH,), position)


EVERY_TABLE = [(kind, name) for kind, names in TABLES.items() for name in names]


@pytest.mark.parametrize(("kind", "name"), EVERY_TABLE)
@pytest.mark.sampled
def test_vectors(backend, kind, name):
    assert_no_faults(eager_faults(backend, vectors(backend, kind, name)))


@pytest.mark.parametrize(("kind", "name"), EVERY_TABLE)
@pytest.mark.sampled
def test_zero_dimensional(backend, kind, name):
    dtypes = ["float32"] if backend.slow else COMPLEX_OF
    singles = [
        expectation(kind, name, d, [row], ())
        for d in dtypes
        for row in rows_for(backend, kind, name)
    ]
    assert_no_faults(eager_faults(backend, singles))


@pytest.mark.parametrize("name", tables.BINARY)
def test_python_scalars(backend, name):
    dtypes = ["float64"] if backend.slow else COMPLEX_OF
    assert_no_faults(
        eager_faults(backend, [e for d in dtypes for e in with_scalars(backend, name, d)])
    )


@pytest.mark.parametrize("kind", [*TABLES, "scalars"])
@pytest.mark.sampled
def test_under_transform(backend, transform, kind):
    if transform in backend.shape_only_transforms:
        pytest.skip(f"{transform} computes no values")
    if kind == "scalars":  # compilers simplify x + 0, x * 0, x ** 0.5 and so on
        names = ("add", "subtract", "multiply", "divide", "pow")
        expectations = [e for name in names for e in with_scalars(backend, name, "float32")]
    else:
        expectations = [
            e for name in TABLES[kind] for e in vectors(backend, kind, name, ["float32"])
        ]
    expectations = [(one, expected) for one, expected in expectations if supports(backend, one)]
    assert_no_faults(transform_faults(backend, transform, expectations, judge))


@pytest.mark.parametrize("name", ["add", "subtract"])
def test_complex_parts_add_independently(backend, name):
    rows = rows_of("binary", name)
    pairs = [(real, rows[(7 * i) % len(rows)]) for i, real in enumerate(rows)]
    expectations = []
    for dtype, complex_dtype in COMPLEX_OF.items():
        parts = np.asarray([[real[0], imag[0]] for real, imag in pairs], dtype)
        x1, x2 = (np.ascontiguousarray(parts[..., i]).view(complex_dtype)[:, 0] for i in (0, 1))
        values, free_sign = np.asarray([real[1] + imag[1] for real, imag in pairs], dtype).T
        expectations += [(case(f"{name}(x1, x2)", x1=x1, x2=x2), [Expected(values, free_sign > 0)])]
    assert_no_faults(eager_faults(backend, expectations))
