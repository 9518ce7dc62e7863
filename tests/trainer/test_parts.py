"""Constraints, schedules, the STFT kernel and one_hot, against Keras on every backend."""

import numpy as np
import pytest

import arrayshim
from examples.trainer import constraints, schedules
from examples.trainer.initializers import stft_kernel
from examples.trainer.losses import cross_entropy, one_hot

from . import cases


def check(backend, result, expected, atol=0.0):
    assert type(result) is arrayshim.Array
    assert backend.is_native(arrayshim.unwrap(result))
    actual = backend.to_numpy(arrayshim.unwrap(result))
    expected = np.asarray(expected, "float32")
    np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=atol, strict=True)


def test_constraints(backend, keras):
    kernel = backend.array(cases.KERNEL)
    for (name, options, *_), expected in zip(cases.CONSTRAINTS, keras["constraints"], strict=True):
        check(backend, getattr(constraints, name)(kernel, **options), expected)
    np.testing.assert_array_equal(backend.to_numpy(kernel), cases.KERNEL)


def test_schedules(backend, keras):
    for (name, args, options, *_), rates in zip(cases.SCHEDULES, keras["schedules"], strict=True):
        schedule = getattr(schedules, name)
        check(backend, schedule(backend.array(cases.STEPS), *args, **options), rates, 1e-6)
        check(backend, schedule(backend.array(cases.STEPS[17]), *args, **options), rates[17], 1e-6)


@pytest.mark.parametrize("stretch", [1, 2, 3])
def test_each_restart_falls_on_its_step(backend, stretch):
    for first in (7, 41, 47):
        starts = np.cumsum([first * stretch**cycle for cycle in range(7)]).astype("int32")
        rates = schedules.cosine_restarts(backend.array(starts), 1.0, first, stretch=stretch)
        check(backend, rates, np.ones(7))
        rates = schedules.cosine_restarts(backend.array(starts - 1), 1.0, first, stretch=stretch)
        assert arrayshim.to_numpy(rates).max() < 0.06


def test_stft_kernel(backend, xp, keras):
    for options, expected in zip(cases.STFTS, keras["stfts"], strict=True):
        if isinstance(options["window"], np.ndarray):
            options = {**options, "window": backend.array(options["window"])}
        # Keras rounds angles of up to 35 radians to float32.
        check(backend, stft_kernel(xp, cases.FRAME, cases.BINS, **options), expected, 1e-5)


def test_a_long_stft_kernel_is_the_fourier_transform(backend, xp):
    transform = np.fft.rfft(np.eye(512))[:, None, :]
    check(backend, stft_kernel(xp, 512, 257, window=None), transform.real, 1e-6)
    check(backend, stft_kernel(xp, 512, 257, window=None, side="imag"), transform.imag, 1e-6)


def test_one_hot(backend, keras):
    for axis, expected in zip(cases.ONE_HOT_AXES, keras["one_hot"], strict=True):
        check(backend, one_hot(backend.array(cases.LABELS), 4, axis=axis), expected)
    labels = backend.array(np.array([-1, 1, 2], "int8"))
    check(backend, one_hot(labels, 2), [[0, 0], [0, 1], [0, 0]])


def test_cross_entropy_of_large_logits_and_ignored_labels(backend):
    logits = backend.array(np.array([[1000, 0], [1000, 1000], [1, 2]], "float32"))
    labels = backend.array(np.array([1, 0, -1], "int32"))
    check(backend, cross_entropy(logits, labels), [1000, np.log(2), 0])


@pytest.mark.parametrize(
    "call",
    [
        lambda: schedules.cosine_decay(cases.STEPS, 0.1, 0),
        lambda: schedules.cosine_decay(cases.STEPS, 0.1, 5, warmup_steps=-1),
        lambda: schedules.cosine_restarts(cases.STEPS, 0.1, 0),
        lambda: schedules.cosine_restarts(cases.STEPS, 0.1, 5, stretch=0.5),
        lambda: stft_kernel(np, 8, 5, side="both"),
        lambda: stft_kernel(np, 8, 5, scaling="power"),
        lambda: stft_kernel(np, 8, 5, window="kaiser"),
        lambda: stft_kernel(np, 8, 5, window=np.ones(1)),
        lambda: stft_kernel(np, 8, 1),
    ],
)
def test_bad_options_are_refused(call):
    with pytest.raises(ValueError, match=r"must|side is|No window"):
        call()
