"""Elementwise derivatives in every quadrant and near the edges, against long double differences."""

import importlib
import itertools

import numpy as np
import pytest

from tests.harness.derivatives import (
    DTYPES,
    Line,
    compiling,
    derivative_verdicts,
    differentiating,
    finite_differences,
    grad,
)
from tests.harness.samples import BY_PATH, accepted
from tests.harness.verdicts import assert_all_hold, results_or_errors

pytestmark = differentiating


NO_DERIVATIVE = {"floor_divide", "nextafter"}
# Differences cannot resolve a period or a step that is far smaller than the argument.
PERIODIC = {"cos", "cosh", "exp", "expm1", "sin", "sinh", "tan", "tanh"}
STEPPED = {"ceil", "floor", "remainder", "round", "trunc"}
# Zeros are where special cases are patched in, which can cut the gradient or make it NaN.
SMOOTH_AT_ZERO = PERIODIC | {"acos", "asin", "asinh", "atan", "atanh", "conj", "imag", "log1p"}
SMOOTH_AT_ZERO |= {"negative", "positive", "real", "square"}
ORDINARY = [0.3, 0.8, 1.3, 2.2, 7.1]


def functions(backend, dtype, long):
    return [
        f
        for f in BY_PATH.values()
        if f.chapter == "elementwise" and f.result != "bool" and f.path not in NO_DERIVATIVE
        if accepted(f, [dtype]) and not backend.in_gap(f.path, dtype)
        if long or not backend.slow or f.name in ("acosh", "divide", "hypot")
    ]


def extremes(dtype, order):
    """Tiny and huge. For first derivatives, their squares are out of range."""
    huge = 1e6 if order == 2 else 1e25 if np.finfo(dtype).bits == 32 else 1e200
    return [1.1 / huge, 1.1 * huge]


def all_round(magnitudes, dtype):
    """With each sign, or in each quadrant close to either axis."""
    turns = [1, -1]
    if np.dtype(dtype).kind == "c":
        turns = [np.exp(1j * (angle + k * np.pi / 2)) for k in range(4) for angle in (0.2, 1.4)]
    return [magnitude * turn for magnitude in magnitudes for turn in turns]


def unary_points(name, dtype, order):
    if name in STEPPED:
        return all_round(ORDINARY, dtype)
    info, (tiny, huge) = np.finfo(dtype), extremes(dtype, order)
    near = 2.0 ** -(info.nmant // 3)
    large = [20, 0.6 * np.log(info.max), 0.9 * np.log(info.max)] if name in PERIODIC else [huge]
    points = all_round([*ORDINARY, tiny, 1e-3, *large], dtype)
    poles = [np.pi / 2, np.pi / 2 * 1j] if name in PERIODIC else [1, -1, 1j, -1j]
    poles = [pole for pole in poles if np.dtype(dtype).kind == "c" or not pole.imag]
    points += [pole + offset for pole in poles for offset in all_round([near], dtype)]
    return points + [0.0, -0.0] * (name in SMOOTH_AT_ZERO)


def binary_points(name, dtype, order):
    pairs = [(0.7, 1.9), (2.3, 0.4)]
    if name not in STEPPED:
        tiny, huge = extremes(dtype, order)
        pairs += [(tiny, 1.7), (huge, 0.7), (tiny, 3 * tiny), (0.7, tiny)]
        pairs += [] if name == "pow" else [(huge, 3 * huge), (1.7, huge)]
    turns = all_round([1], dtype)
    turns = (
        itertools.product(turns[::3], turns[1::3]) if turns[2:] else itertools.product(turns, turns)
    )
    points = [(a * p, b * q) for p, q in turns for a, b in pairs]
    if name == "atan2":  # differences would step across its cut
        points = [(a, b) for a, b in points if not (b < 0 and abs(a / b) < 1e-100)]
    if name in ("add", "atan2", "divide", "hypot", "logaddexp", "multiply", "subtract"):
        points += [(0.0, 1.5), (-0.0, 1.5), *[(1.5, 0.0)] * (name != "divide")]
    if name == "logaddexp":
        points += [(1.5, 1.5), (-800, -801), (800, 801)]
    return points + [(1.5, 0.0), (1.5, 1.0), (1.5, 2.0)] * (name == "pow")


def elementwise_line(name, arguments, columns, moving, dtype, order):
    run = eval(f"lambda xp, {', '.join(columns)}: xp.{name}({arguments})")
    inputs = {k: np.asarray(column, dtype) for k, column in columns.items()}
    is_complex, info = np.dtype(dtype).kind == "c", np.finfo(dtype)
    wide = {k: x.astype(np.clongdouble if is_complex else np.longdouble) for k, x in inputs.items()}
    direction, start = 0.5 + 0.75j if is_complex else 1, wide[moving]

    def along(t):
        return run(np, **wide | {moving: start + t * direction})

    value, size = along(0), np.where(start == 0, 1, np.abs(start))
    eps = np.finfo(np.longdouble).eps
    ladder = 2.0 ** np.arange(4 * (np.log2(eps) // 4) + 16, 0, 4)[:, None]
    unit = 2 ** np.floor(np.log2(size))
    steps = ladder * unit
    if (name, moving) != ("pow", "x"):  # whose branch point at 0 can hide in the noise
        steps = np.sort(np.concatenate([steps, ladder * np.maximum(unit, 1)]), axis=0)
    # NumPy's complex log1p, and its powers, are less exact than its other functions.
    noise = eps * (np.abs(value) * (1000 if name == "pow" else 4) + (name == "log1p"))
    right, bound = finite_differences(along, steps, order, noise)
    tolerance = bound + (1e-3 if info.bits == 32 else 1e-8) * np.abs(right) + 16 * info.tiny
    # A formula such as 1 - tanh(x)**2 is exact only to the rounding of the function's value.
    span = 1 if name in PERIODIC | STEPPED else np.maximum(size, 1)
    tolerance += 16 * info.eps * np.maximum(np.abs(value), size < 1) / span**order
    fits = np.maximum(np.abs(value), np.abs(right) + bound) < info.max / 16
    fits &= (value == 0) | (np.abs(value) > info.tiny / info.eps)
    weight = 0.8 - 0.6j if np.iscomplexobj(value) else 1
    return Line(
        f"{name}({arguments}) [{dtype}] in {moving}",
        run,
        inputs,
        {moving: np.asarray(direction, dtype)},
        [np.asarray(weight, dtype if np.iscomplexobj(value) else info.dtype)],
        np.zeros(start.shape, info.dtype),
        {order: (np.real(weight * right), np.where(fits, tolerance, np.inf))},
    )


def lines_of(function, dtype, order, with_scalars):
    name = function.name

    def line(arguments, columns, moving):
        return elementwise_line(name, arguments, columns, moving, dtype, order)

    if len(function.operands) == 1:
        arguments = "x, -2.0, 1.5" if name == "clip" else "x"
        return [line(arguments, {"x": unary_points(name, dtype, order)}, "x")]
    x, y = zip(*binary_points(name, dtype, order), strict=True)
    lines = [line("x, y", {"x": x, "y": y}, moving) for moving in "xy"]
    if with_scalars or name in ("divide", "hypot", "pow"):
        nonzero = [value for value in x if value]
        lines += [line("x, 2.0", {"x": x if name == "pow" else nonzero}, "x")]
        lines += [line("2.5, y", {"y": [v for v in y if v]}, "y")]
    return lines


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("dtype", DTYPES)
def test_elementwise(backend, dtype, order, long):
    if dtype not in backend.dtypes:
        pytest.skip(f"{backend.library} has no {dtype}")

    lines = [
        line for f in functions(backend, dtype, long) for line in lines_of(f, dtype, order, long)
    ]
    if backend.slow and np.finfo(dtype).bits == 64:  # the formulas are those of single precision
        lines = lines[order::3]
    assert_all_hold(derivative_verdicts(backend, lines, order))


@pytest.mark.parametrize(
    ("planted", "order"),
    [
        (lambda xp, x: xp.sin(x) * 1.01, 1),
        (lambda xp, x: xp.sin(x) + x * x * 0.01, 2),
        (lambda xp, x: xp.where(x == 0, 0.0, xp.sin(x)), 1),  # cuts the gradient at zero
        (lambda xp, x: xp.where(x > 1e9, x * xp.nan, xp.sin(x)), 1),  # NaN from the other branch
    ],
)
def test_a_planted_fault_is_found(backend, planted, order):
    (line,) = lines_of(BY_PATH["sin"], "float32", order, False)
    right, wrong = derivative_verdicts(backend, [line, line._replace(run=planted)], order)
    assert right is None
    assert f"sin(x) [float32] in x derivative {order} is " in wrong


def test_a_sweep_of_nothing_fails(backend):
    with pytest.raises(AssertionError, match="no case"):
        assert_all_hold(derivative_verdicts(backend, [], 1))


def own_function(backend, name):
    """The bare library's function, if it has one."""
    module = {"jax": "jax.numpy", "mlx": "mlx.core"}.get(backend.library, backend.library)
    module = importlib.import_module(module)
    module = module.math if backend.library == "tensorflow" else module
    spellings = [name, f"arc{name[1:]}", {"pow": "power", "remainder": "floormod"}.get(name, name)]
    return next((getattr(module, s) for s in spellings if hasattr(module, s)), None)


@pytest.mark.parametrize("dtype", DTYPES)
@compiling
def test_what_where_discards_stays_out_of_the_gradient(backend, xp, dtype, long):
    if dtype not in backend.dtypes or not (long or dtype == "float32"):
        pytest.skip("needs --long, and the dtype")
    data = np.asarray([np.nan, np.inf, -np.inf, 0, 0.7], dtype)
    keep = np.arange(5) == 4
    forms = {"x": lambda x, y: [x], "x, y": lambda x, y: [x, y], "y, x": lambda x, y: [y, x]}
    forms["x, 2.0"] = lambda x, y: [x, 2.0]

    def gradients(trials):
        def term(function, form, t):
            x = backend.array(data) + xp.astype(t, getattr(xp, dtype))
            y = function(*forms[form](x, backend.array(np.full(5, 2, dtype))))
            return xp.sum(xp.real(xp.where(backend.array(keep), y, 0.0)))

        run = grad(backend, lambda ts: sum(term(*a, t) for a, t in zip(trials, ts, strict=True)))
        if backend.batching_transform:
            run = backend.transforms[backend.batching_transform](run)
        zeros = [backend.array(np.zeros(5, np.finfo(dtype).dtype)) for _ in trials]
        return list(map(backend.to_numpy, run(zeros)))

    calls = [
        (f.name, form)
        for f in functions(backend, dtype, long)
        if f.name != "clip" and own_function(backend, f.name) not in (None, getattr(xp, f.name))
        for form in (["x"] if len(f.operands) == 1 else list(forms)[1:])
    ]
    ours = results_or_errors(gradients, [(getattr(xp, name), form) for name, form in calls])
    bare = results_or_errors(gradients, [(own_function(backend, n), form) for n, form in calls])
    verdicts = []
    for (name, form), got, allowed in zip(calls, ours, bare, strict=True):
        if not isinstance(allowed, Exception):
            leaked = data[np.isfinite(allowed) & (isinstance(got, Exception) or ~np.isfinite(got))]
            fault = f"{name}({form}) [{dtype}] has the gradient {got} from discarded {leaked}"
            verdicts.append(fault if leaked.size else None)
    assert_all_hold(verdicts)
