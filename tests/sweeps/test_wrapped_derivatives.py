"""Gradients through wrapped arrays, and conversions of them that would cut one."""

import copy
import functools
import math
import warnings

import numpy as np
import pytest

import arrayshim
import arrayshim.numpy
from arrayshim import AutoCastVariable, move_to, narrow, to_numpy, unwrap, wrap, wrapped
from tests.harness.derivatives import conversion_verdicts, differentiating, slope
from tests.harness.verdicts import assert_all_hold, evaluate, value_verdict

pytestmark = differentiating

NAMES = {"wrap": wrap, "wrapped": wrapped, "narrow": narrow, "copy": copy, "math": math}


def test_gradient_warning_is_a_warning():
    assert issubclass(arrayshim.GradientWarning, Warning)


def test_conversions_keep_the_gradient_or_are_loud(backend):
    texts = [
        *["wrap(x).item()", "wrap(x)[None].tolist()[0]", "float(host.asarray([x])[0])"],
        *["float(wrap(x))", "complex(wrap(x)).real", "math.fabs(wrap(x))"],
        *["float(wrap(x) * 1)", "float(np.asarray(wrap(x)))", "float(np.positive(wrap(x)))"],
        *["float(np.array([wrap(x)])[0])", "float(np.from_dlpack(wrap(x)))"],
        *["float(host.asarray(wrap(x)))", "float(host.from_dlpack(wrap(x)))"],
        *["float(wrapped(host).asarray(wrap(x)))", "xp.asarray(wrap(x))"],
        *["xp.from_dlpack(wrap(x))", "move_to(x, xp)", "move_to(wrap(x), narrow(xp))"],
        *["copy.copy(wrap(x))", "y = wrap(xp.zeros(2, dtype=x.dtype)); y[0] = wrap(x); y[0]"],
        *["y = wrap(xp.zeros(2, dtype=x.dtype)); y[:] = [x, x]; y[0]"],
    ]
    for layer, x in [("wrapped(xp)", "wrap(x)"), ("narrow(xp)", "x")]:
        calls = ["asarray({})", "asarray([{}, 1.0])[0]", "from_dlpack({})", "full((2,), {})[0]"]
        calls += ["full_like(x, {})", "linspace(0.0, {}, 3)[2]", "arange({}, 9.0)[0]"]
        texts += [f"{layer}.{call.format(x)}" for call in calls]
    names = NAMES | {"host": arrayshim.numpy, "move_to": move_to}
    assert_all_hold(conversion_verdicts(backend, texts, **names))


def test_reading_what_has_no_gradient_does_not_warn(backend, xp):
    constant = wrap(backend.array(np.asarray(2, "float32")))

    def function(x):
        factor = float(constant) * float(np.asarray(constant)) * float(to_numpy(constant))
        return x * factor * int(wrap(x) > 0) * bool(wrap(x))

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert slope(backend, function, 3) == 8


def test_operators_between_native_and_wrapped_arrays(backend, xp):
    start = np.asarray([1.3, 2.6])
    operations = [f"a {operator} b" for operator in ("+", "-", "*", "/", "**", "%", "@")]
    operations += [f"a {operator}= b; a" for operator in ("+", "-", "*", "/")]
    verdicts = []

    def run(text, left, right, x):
        return unwrap(evaluate(text, a=left(x * 3.5 + 0), b=right(x + 0.25)))

    for text in operations:
        ends = [
            [np.sum(run(text, np.asarray, np.asarray, start + h * step)) for step in np.eye(2)]
            for h in (1e-6, -1e-6)
        ]
        for left, right in [(unwrap, wrap), (wrap, unwrap), (wrap, wrap)]:
            if (backend.library, text, left) == ("mlx", "a @ b", unwrap):
                continue  # it raises: see test_known_faults_mlx.py
            if (backend.library, text, left) == ("tensorflow", "a @ b", unwrap):
                from arrayshim._backends.tensorflow.private import RELEASE

                if RELEASE < (2, 22):  # whose own `@` takes no vectors
                    continue
            label = f"the gradient of {text}, with {left.__name__}(a) and {right.__name__}(b),"
            function = functools.partial(run, text, left, right)
            compute = functools.partial(slope, backend, function, start)
            verdicts += [
                value_verdict(backend, label, compute, np.subtract(*ends) / 2e-6, rtol=1e-4)
            ]
    assert_all_hold(verdicts)


@pytest.mark.library("torch")
@pytest.mark.parametrize("holder", [wrap, AutoCastVariable])
def test_a_deep_copy_has_its_own_gradient(backend, xp, holder):
    import torch

    parameter = torch.nn.Parameter(backend.array(np.ones(2, "float32")))
    twin = copy.deepcopy(holder(parameter))
    xp.sum(unwrap(twin * 3)).backward()
    assert parameter.grad is None
    assert unwrap(twin).grad.tolist() == [3, 3]


@pytest.mark.library("torch")
def test_reading_a_parameter_without_recording_does_not_warn(backend):
    import torch

    x = wrap(torch.nn.Parameter(backend.array(np.asarray(2, "float32"))))
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("error")
        assert float(x) == int(x) == complex(x) == 2


@pytest.mark.library("tensorflow")
@pytest.mark.parametrize("text", ["w[0] = x; w[0]", "w += x; w[0]", "w[::-1][0] = wrap(x); w[1]"])
def test_a_write_into_a_tf_variable_cuts_no_gradient(backend, text):
    import tensorflow as tf

    w = wrap(tf.Variable([0.0, 0.0]))
    with pytest.raises(arrayshim.GradientWarning, match="stop_gradient"):
        slope(backend, lambda x: unwrap(evaluate(text, w=w, x=x, wrap=wrap)), np.float32(3))
    assert w.tolist() == [0, 0]
