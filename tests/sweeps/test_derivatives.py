"""Derivatives of the sample calls and of decompositions, against differences of the reference."""

import importlib

import numpy as np
import pytest

from tests.harness.backends import discover
from tests.harness.checks import STRICT, outputs, reference, supports
from tests.harness.derivatives import (
    DTYPES,
    Line,
    conversion_verdicts,
    derivative_verdicts,
    differentiating,
    finite_differences,
    slope,
)
from tests.harness.samples import BY_PATH, CALLS, accepted, case, each, inputs_for
from tests.harness.verdicts import assert_all_hold

pytestmark = differentiating


NO_DERIVATIVE = "empty_like full_like ones_like zeros_like from_dlpack floor_divide nextafter"
# Discrete, at a kink, or with extra columns that are arbitrary.
NOT_SMOOTH = [
    *["linalg.vector_norm(ties, ord=0)", "std(ties, axis=())"],
    *["linalg.svd(tall)", "linalg.qr(tall, mode='complete')"],
]
DTYPE_NAMES = ["float32", "complex64", "float64", "complex128"]
WIDER = {"float32": "float64", "complex64": "complex128"}


def adjoint(xp, x):
    return xp.conj(xp.matrix_transpose(x))


def scaled(xp, columns, factors):
    return xp.multiply(columns, xp.expand_dims(factors, axis=-2))


def _svd(xp, u, s, vh):
    u, vh = u[..., : s.shape[-1]], vh[..., : s.shape[-1], :]
    return s, xp.matmul(u, vh), xp.matmul(scaled(xp, u, s), adjoint(xp, u))


def _qr(xp, q, r):
    diagonal = xp.linalg.diagonal(r)
    return scaled(xp, q[..., : diagonal.shape[-1]], diagonal), xp.abs(diagonal)


# Functions of results whose signs or order are free, which those choices leave unchanged.
INVARIANTS = {
    "linalg.svd": _svd,
    "linalg.qr": _qr,
    "linalg.eigh": lambda xp, w, v: (w, xp.matmul(scaled(xp, v, xp.sqrt(w)), adjoint(xp, v))),
    "linalg.eig": lambda xp, w, v: xp.matmul(scaled(xp, v, xp.abs(w)), adjoint(xp, v)),
    "linalg.eigvals": lambda xp, w: (xp.sum(xp.abs(w), axis=-1), xp.prod(w, axis=-1)),
}
# Smooth calls at points that a formula may trip over.
AWKWARD = [
    *each("linalg.pinv", "identity", "orthogonal", "tall", "square"),
    *each("linalg.inv linalg.det linalg.slogdet", "identity"),
    *each("linalg.svd", "tall, full_matrices=False", "square"),
    *each("prod cumulative_prod", "one_zero", "two_zeros"),
    *each("linalg.vector_norm var std", "one_zero", "equal_sizes"),
    *["linalg.det(singular)", "linalg.matrix_norm(identity)", "linalg.matrix_power(singular, 2)"],
]
# Their results and first derivatives are in range where the squares of the inputs are not.
SCALED = [
    *each("linalg.vector_norm", "x", "x, axis=0", "x, ord=3"),
    *each("linalg.matrix_norm linalg.svdvals mean", "x"),
    *["linalg.slogdet(square)", "linalg.eigvalsh(hermitian)", "linalg.solve(square, tall)"],
]


def smooth_inputs(dtype):
    """The sample inputs without their ties and integers, where functions have kinks."""
    inputs = inputs_for(dtype)
    awkward = {
        "identity": np.eye(3),
        "orthogonal": [[1, 1], [1, -1], [0, 0]],
        "singular": [[1, 2, 3], [2, 4, 6], [1, 0, 1]],
        "one_zero": [1.5, 0, -2, 0.5],
        "two_zeros": [0, 1.5, -0.0, 2],
        "equal_sizes": [2, -2, 2],
    }
    inputs = inputs | {"y": inputs["y"] * 1.1, "ties": inputs["x"], "small": inputs["unit"]}
    return inputs | {name: np.asarray(values, dtype) for name, values in awkward.items()}


def is_floating(x):
    return isinstance(x, np.ndarray) and x.dtype.kind in "fc"


def line_of(one, order, scale=1):
    """The case with all its floating inputs moving at once, which brings in mixed derivatives."""
    rng, call = np.random.default_rng(3), one.call

    def draw(like):
        real, imag = rng.normal(size=(2, *like.shape))
        return np.asarray(real + 1j * imag if like.dtype.kind == "c" else real, like.dtype)

    def run(xp, **inputs):
        results = outputs(call.run(xp, **inputs))
        return outputs(INVARIANTS[call.path](xp, *results) if call.path in INVARIANTS else results)

    def exact(inputs, dtypes):
        given = dict(inputs)
        for name, x in inputs.items():
            if isinstance(x, np.ndarray):
                given[name] = STRICT.array(x.astype(dtypes.get(x.dtype.name, x.dtype)))
            elif isinstance(x, np.dtype):
                given[name] = getattr(STRICT.xp, dtypes.get(x.name, x.name))
        return list(map(STRICT.to_numpy, run(STRICT.xp, **given)))

    def along(t):
        moved = {k: np.asarray(inputs[k] + np.float64(t) * d) for k, d in directions.items()}
        pairs = zip(weights, exact(inputs | moved, WIDER), strict=True)
        return np.concatenate([np.real(w * y).ravel() for w, y in pairs])

    inputs = {k: np.asarray(x * scale) if is_floating(x) else x for k, x in one.inputs.items()}
    directions = {k: np.asarray(draw(x) * scale) for k, x in inputs.items() if is_floating(x)}
    if "hermitian" in directions:
        directions["hermitian"] += directions["hermitian"].conj().mT
    results, dtype = exact(one.inputs, {}), next(iter(directions.values())).dtype
    weights = list(map(draw, results))
    noise = max(np.finfo(y.dtype).eps for y in exact(one.inputs, WIDER)) * np.abs(along(0)).max()
    terms, bounds = finite_differences(along, [2.0**-16, 2.0**-12, 2.0**-8], order, 4 * noise)
    # MLX has no complex128, and so computes its transforms and eigenvalues in single precision.
    eps = max(np.finfo(x.dtype).eps for x in [*results, *directions.values()])
    size = np.abs(terms).sum() + np.abs(along(0)).sum() / 100
    tolerance = bounds.sum() + (3e-4 * order**2 if eps > 1e-10 else 1e-7) * size
    label = f"{one}{f' at the scale {scale}' * (scale != 1)}"
    t = np.zeros((), np.finfo(dtype).dtype)
    return Line(label, run, inputs, directions, weights, t, {order: (terms.sum(), tolerance)})


def cases_of(backend, texts, dtype):
    for one in (case(text, **smooth_inputs(dtype)) for text in texts):
        if (
            accepted(one.call.function, [dtype])
            and any(map(is_floating, one.inputs.values()))
            and one.call.function.result != "metadata"
            and one.call.path not in NO_DERIVATIVE.split()
            and not one.call.data_dependent
            and "rtol" not in one.call.text  # backends differentiate as if nothing were cut off
            and one.call.text not in NOT_SMOOTH
            and (one.call.path, backend.library) != ("linalg.eig", "jax")  # it refuses by design
            and not (one.call.path.startswith("fft.r") and "complex" in dtype)
            and all(map(is_floating, reference(one)))
            and supports(backend, one, reference(one))
        ):
            yield one


def skip_unless_held(backend, dtype):
    if dtype not in backend.dtypes:
        pytest.skip(f"{backend.library} has no {dtype}")


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("dtype", DTYPES)
def test_sample_calls(backend, dtype, order, long):
    skip_unless_held(backend, dtype)
    texts = [call.text for calls in CALLS.values() for call in calls]
    # Plain elementwise calls have a sweep of their own.
    texts = [
        t for t in texts if BY_PATH[t.partition("(")[0]].chapter != "elementwise" or "row" in t
    ]
    if (backend.library, order) == ("jax", 2):  # that takes the derivative of eigenvectors
        texts = [text for text in texts if not text.startswith("linalg.eigvals(")]
    cases = list(cases_of(backend, texts, dtype))
    if not long:
        cases = cases[order :: 30 if backend.slow else 5]
    elif backend.slow:  # each call gets one of the four dtypes for each order
        cases = cases[(DTYPE_NAMES.index(dtype) + order) % 4 :: 4]
    assert_all_hold(derivative_verdicts(backend, [line_of(one, order) for one in cases], order))


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("dtype", DTYPES)
def test_awkward_points(backend, dtype, order, long):
    skip_unless_held(backend, dtype)
    cases = list(cases_of(backend, AWKWARD, dtype))
    if backend.slow:  # each call gets one precision for each order
        cases = cases[(order + (dtype in WIDER)) % 2 :: 2] if long else cases[:1]
    elif not long:
        cases = cases[::3]
    assert_all_hold(derivative_verdicts(backend, [line_of(one, order) for one in cases], order))


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_tiny_and_huge_inputs(backend, dtype, long):
    cases = list(cases_of(backend, SCALED, dtype))[:: 1 if long else 99 if backend.slow else 3]
    lines = [line_of(one, 1, scale) for one in cases for scale in (1e-22, 1e22)]
    assert_all_hold(derivative_verdicts(backend, lines, 1))


@pytest.mark.parametrize("order", [1, 2])
def test_a_planted_fault_is_found(backend, order):
    line = line_of(case("prod(x)", **smooth_inputs("float32")), order)
    planted = line._replace(run=lambda xp, x: xp.prod(x) * 1.01)
    right, wrong = derivative_verdicts(backend, [line, planted], order)
    assert right is None
    assert f"prod(x) [float32] derivative {order} is " in wrong


def test_through_a_list(backend, xp):
    gradient = slope(backend, lambda x: xp.square(xp.asarray([x[0, ...], x[1, ...]])), [[3], [1]])
    np.testing.assert_array_equal(gradient, [[6], [2]])


def test_remainder_of_an_exact_multiple(backend, xp):
    y = backend.array(np.float32([2, 2, -2, 2]))
    np.testing.assert_array_equal(slope(backend, lambda x: xp.remainder(x, y), [4, -4, 4, 5]), 1)


def test_an_array_given_for_a_number_keeps_its_gradient_or_is_loud(backend, long):
    texts = [
        *["xp.linspace(0.0, x, 3)[2]", "xp.linspace(x, 9.0, 3)[0]", "xp.arange(x, 9.0)[0]"],
        *["xp.arange(0.0, 9.0, x)[1]", "xp.full((2,), x)[0]", "xp.full_like(x, x)"],
        *["xp.full((2,), x, dtype=xp.float32)[0]", "xp.linspace(0, x, 3, dtype=xp.float32)[2]"],
        *["1 / xp.fft.fftfreq(4, d=x / 4)[1]", "1 / xp.fft.rfftfreq(4, d=x / 4)[1]"],
        *["xp.asarray(x)", "xp.asarray(x, copy=True)", "xp.asarray([x, 1.0])[0]"],
        *["xp.asarray([[x], [x]], dtype=xp.float32)[0, 0]", "xp.from_dlpack(x)"],
        *["xp.from_dlpack(x, copy=True)", "xp.clip(x * 9, max=x)"],
    ]
    texts = texts[2:5] if backend.slow and not long else texts
    assert_all_hold(conversion_verdicts(backend, texts))


@pytest.mark.parametrize("target", ["numpy", "dask", "jax", "mlx", "ndonnx", "tensorflow", "torch"])
def test_another_backend_taking_a_recorded_array_is_loud(backend, target, long):
    other = discover()[target]
    if other is backend or other.unavailable() or not (long or target == "numpy"):
        pytest.skip("needs --long, and a second library")
    texts = [f"float(read(other.{name}(x * 1)))" for name in ("asarray", "from_dlpack")]
    names = {"other": importlib.import_module(other.namespace), "read": other.to_numpy}
    assert_all_hold(conversion_verdicts(backend, [*texts, "x"], **names))


def test_a_planted_cut_is_found(backend):
    assert next(conversion_verdicts(backend, ["3.0"])) == "3.0 gave the gradient 3.0, not 6"
