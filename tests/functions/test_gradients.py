"""Gradients against central differences of array-api-strict's results."""

import numpy as np
import pytest

from tests.harness.checks import arguments, assert_no_faults, describe, outputs, reference, supports
from tests.harness.samples import BY_PATH, CALLS, CHAPTERS, accepted, case, each, inputs_for

STEP = 1e-6
# Constant, discrete, or defined only up to a sign or an order.
NO_DERIVATIVE = """empty_like full_like ones_like zeros_like from_dlpack floor_divide nextafter
    linalg.eig linalg.eigh linalg.eigvals linalg.qr linalg.svd"""


@pytest.fixture(autouse=True)
def needs_autodiff(backend):
    if backend.gradient is None:
        pytest.skip(f"{backend.library} has no automatic differentiation")


def variables(one):
    return [k for k, v in one.inputs.items() if isinstance(v, np.ndarray) and v.dtype.kind in "fc"]


def weights(results):
    """Each output's coefficients in a real loss, the sum of `real(weight * output)`."""
    rng = np.random.default_rng(2)
    drawn = [rng.normal(size=x.shape) + 1j * rng.normal(size=x.shape) for x in results]
    return [
        np.asarray(w if x.dtype.kind == "c" else w.real, x.dtype)
        for w, x in zip(drawn, results, strict=True)
    ]


def gradients(backend, cases):
    """The gradient of each case's loss in each of its variables, from one backward pass."""
    xp = backend.xp
    given = [dict(zip(one.inputs, arguments(backend, one), strict=True)) for one in cases]
    slots = [(i, name) for i, one in enumerate(cases) for name in variables(one)]
    all_weights = [list(map(backend.array, weights(reference(one)))) for one in cases]

    def loss(*arrays):
        for (i, name), x in zip(slots, arrays, strict=True):
            given[i][name] = x
        terms = [
            xp.sum(xp.real(xp.multiply(weight, result)))
            for one, inputs, row in zip(cases, given, all_weights, strict=True)
            for weight, result in zip(row, outputs(one.call.run(xp, *inputs.values())), strict=True)
        ]
        return xp.sum(xp.stack(terms))

    found = iter(backend.gradient(loss, [given[i][name] for i, name in slots]))
    return [{name: backend.to_numpy(next(found)) for name in variables(one)} for one in cases]


def slope_fault(one, found):
    """Compare with the slope along a random direction."""
    rng, coefficients = np.random.default_rng(3), weights(reference(one))
    for name, gradient in found.items():
        x = one.inputs[name]
        direction = rng.normal(size=x.shape) + (
            x.dtype.kind == "c" and 1j * rng.normal(size=x.shape)
        )
        if name == "hermitian":
            direction = direction + direction.conj().mT
        ends = [
            reference(one._replace(inputs=one.inputs | {name: np.asarray(x + step * direction)}))
            for step in (STEP, -STEP)
        ]
        rise = sum(np.sum(w * (a - b)).real for w, a, b in zip(coefficients, *ends, strict=True))
        slope, ours = rise / (2 * STEP), np.sum(np.conj(gradient) * direction).real
        if not np.isclose(ours, slope, rtol=1e-5, atol=1e-5):
            return f"{one} has the slope {ours} in {name}, not {slope}"
    return None


def gradient_faults(backend, cases):
    if not cases:
        return []
    try:
        found = gradients(backend, cases)
    except Exception as error:
        if not (half := len(cases) // 2):
            return [f"{cases[0]} {describe(error)}"]
        faults = gradient_faults(backend, cases[:half]) + gradient_faults(backend, cases[half:])
        return faults if any(faults) else [f"{len(cases)} calls {describe(error)}"]
    return list(map(slope_fault, cases, found))


def smooth_inputs(dtype):
    """The sample inputs without their ties and integers, where functions have kinks."""
    inputs = inputs_for(dtype)
    return inputs | {"y": inputs["y"] * 1.1, "ties": inputs["x"], "small": inputs["unit"]}


def differentiable(backend, one):
    return (
        variables(one)
        and one.call.function.result != "metadata"
        and one.call.path not in NO_DERIVATIVE.split()
        and not one.call.data_dependent
        and "rtol" not in one.call.text  # backends differentiate as if nothing had been cut off
        and all(x.dtype.name in ("float64", "complex128") for x in reference(one))
        and supports(backend, one, reference(one))
    )


@pytest.mark.parametrize("chapter", CHAPTERS)
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_sample_calls(backend, dtype, chapter):
    cases = [
        case(call.text, **smooth_inputs(dtype))
        for path, function in BY_PATH.items()
        if function.chapter == chapter and dtype in accepted(function)
        for call in CALLS[path][: 1 if backend.slow else None]
    ]
    assert_no_faults(gradient_faults(backend, [c for c in cases if differentiable(backend, c)]))


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_at_zero(backend, dtype):
    """Zeros are where special cases are patched in, which can cut the gradient or make it NaN."""
    smooth = "acos asin asinh atan atanh conj cos cosh exp expm1 log1p negative positive real"
    texts = [
        *each(f"{smooth} sin sinh square tan tanh prod cumulative_prod", "zeros"),
        *each("add subtract multiply divide", "zeros, row"),
        "pow(zeros, 2)",
        "pow(row * row, zeros)",
    ]
    if dtype == "float64":
        texts += each("atan2 hypot logaddexp", "zeros, row * row", "row, zeros")
    zeros = np.asarray([0.0, -0.0, 0.5], dtype)
    cases = [case(text, zeros=zeros, row=inputs_for(dtype)["row"]) for text in texts]
    assert_no_faults(gradient_faults(backend, [one for one in cases if supports(backend, one)]))


def test_remainder_of_an_exact_multiple(backend, xp):
    x, y = np.asarray([4.0, -4.0, 4.0, 5.0]), np.asarray([2.0, 2.0, -2.0, 2.0])
    (gradient,) = backend.gradient(
        lambda x: xp.sum(xp.remainder(x, backend.array(y))), [backend.array(x)]
    )
    np.testing.assert_array_equal(backend.to_numpy(gradient), np.ones(4))


def test_through_a_list_and_through_decompositions(backend, xp):
    x = np.asarray([[3.0, 1.0], [1.0, 2.0]])
    # Each of these is the sum of the squares of x, whose gradient is 2x.
    functions = {
        "asarray": lambda x: xp.asarray([x[0, ...], x[1, ...]]),
        "linalg.svd": lambda x: xp.linalg.svd(x, full_matrices=False).S,
        "linalg.qr": lambda x: xp.linalg.qr(x).R,
        "linalg.eigh": lambda x: xp.linalg.eigh(x).eigenvalues,
        "linalg.eigvals": lambda x: xp.real(xp.linalg.eigvals(x)),
    }
    for path, function in functions.items():
        if not backend.in_gap(path, "float64"):
            (gradient,) = backend.gradient(
                lambda x, function=function: xp.sum(xp.square(function(x))), [backend.array(x)]
            )
            rtol = 1e-6 if path == "linalg.eigvals" and "complex128" not in backend.dtypes else 1e-9
            np.testing.assert_allclose(backend.to_numpy(gradient), 2 * x, rtol=rtol, err_msg=path)
