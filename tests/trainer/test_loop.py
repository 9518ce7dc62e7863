"""The training loop, its precision and its compilation."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import arrayshim
from arrayshim import array_namespace, autocast, to_numpy
from examples.trainer.constraints import max_norm
from examples.trainer.loop import Trainer
from examples.trainer.optimizer import SGD
from examples.trainer.schedules import cosine_decay

from .cases import FIT, SAMPLE_WEIGHT, WEIGHTINGS, WEIGHTS, X, Y

trains = pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx")
on_one_backend = pytest.mark.library("torch")  # for what is plain Python
close = partial(assert_allclose, rtol=1e-4, atol=1e-5)


def network(weights, x):
    xp = array_namespace(x)
    hidden = xp.tanh(xp.matmul(x, weights["w1"]) + weights["b1"])
    return xp.matmul(hidden, weights["w2"]) + weights["b2"]


def new_trainer(backend, model=network, scaling=None, **options):
    """The twin of the model in keras_reference."""
    rate = partial(cosine_decay, peak=0.2, decay_steps=12)
    optimizer = SGD(rate, constraints={"w1": partial(max_norm, high=1.0)}, **scaling or {})
    return Trainer(model, native(backend, WEIGHTS), optimizer, **options)


def native(backend, named):
    return {k: backend.array(v) if isinstance(v, np.ndarray) else v for k, v in named.items()}


def fit(backend, trainer, **options):
    options = native(backend, {**FIT, "seed": None, "progress": False, **options})
    return trainer.fit(backend.array(X), backend.array(Y), **options)


def check_fit(trainer, history, expected):
    assert history.keys() == {"loss", "accuracy", "val_loss", "val_accuracy", "step_loss"}
    for name, values in expected["history"].items():
        close(history[name], values, err_msg=name)
    for variable, values in zip(trainer.weights.values(), expected["weights"], strict=True):
        close(to_numpy(variable), values, strict=True)
    sizes = [5, 5, 5, 5, 4]
    close(np.average(np.reshape(history["step_loss"], (2, 5)), 1, sizes), history["loss"])


@trains
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_fit_follows_keras(backend, keras, weighting):
    trainer = new_trainer(backend)
    check_fit(trainer, fit(backend, trainer, **WEIGHTINGS[weighting]), keras["training"][weighting])


@trains
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_single_batches_follow_keras(backend, keras, weighting):
    trainer, expected = new_trainer(backend), keras["training"][weighting]
    x, y, options = backend.array(X), backend.array(Y), native(backend, WEIGHTINGS[weighting])
    logs = trainer.test_on_batch(x, y, sample_weight=options.get("sample_weight"))
    assert logs == pytest.approx(expected["test_on_batch"], rel=1e-5)
    logs = trainer.train_on_batch(x, y, **options)
    assert logs == pytest.approx(expected["train_on_batch"], rel=1e-5)
    close(to_numpy(trainer.predict_on_batch(x)), expected["predict_on_batch"], strict=True)


def test_evaluate_and_predict_follow_keras_without_gradients(backend, keras):
    expected = keras["training"]["samples"]
    weights = native(backend, dict(zip(WEIGHTS, expected["weights"], strict=True)))
    trainer = Trainer(network, weights, steps_per_execution=2)
    x, y, weight = map(backend.array, (X, Y, SAMPLE_WEIGHT))
    logs = trainer.evaluate(x, y, batch_size=12, sample_weight=weight)
    assert logs == pytest.approx(expected["evaluate"], rel=1e-5)
    close(to_numpy(trainer.predict(x, batch_size=12)), expected["predict"], strict=True)


@pytest.fixture
def traced(backend, monkeypatch):
    """The network, and a list that grows each time that a compiler traces it."""
    traces = []
    if backend.library == "torch":
        import torch

        # Inductor would spend a minute in the C++ compiler.
        monkeypatch.setattr(torch, "compile", partial(torch.compile, backend="eager"))
    return lambda *args: traces.append(1) or network(*args), traces


@pytest.mark.library("torch", "jax", "tensorflow", "mlx")
def test_a_compiled_execution_covers_several_steps(backend, keras, traced):
    model, traces = traced
    trainer = new_trainer(backend, model, steps_per_execution=2, compile=True)
    history = fit(backend, trainer, **WEIGHTINGS["samples"])
    # Five training batches are 2 + 2 + 1, and two more validate. A shape is traced once.
    assert len(traces) == 2 + 1 + 2
    logits = trainer.predict(backend.array(X), batch_size=15)
    assert len(traces) == 5 + 2
    check_fit(trainer, history, keras["training"]["samples"])
    close(to_numpy(logits), keras["training"]["samples"]["predict"])


@trains
@pytest.mark.parametrize("half", ["float16", "bfloat16"])
def test_mixed_precision_computes_in_half_and_stores_in_full(backend, xp, keras, half):
    seen = []

    def model(weights, x):
        logits = network(weights, x)
        seen.append((type(weights["w1"]), weights["w1"].dtype, logits.dtype))
        return logits

    trainer = new_trainer(
        backend, model, {"loss_scale": 1024.0}, precision=half, compile=backend.library == "jax"
    )
    trainer.train_on_batch(backend.array(X), backend.array(Y))
    assert seen == [(arrayshim.AutoCastVariable, xp.float32, getattr(xp, half))]
    assert all(w.dtype == xp.float32 for w in trainer.weights.values())
    logits = to_numpy(trainer.predict_on_batch(backend.array(X)))
    expected, eps = keras["training"]["none"]["predict_on_batch"], xp.finfo(getattr(xp, half)).eps
    assert_allclose(logits, expected, atol=2 * eps * abs(expected).max(), strict=True)


@trains
def test_loss_scaling_skips_a_step_that_is_not_finite(backend, traced):
    x, y, scaling = backend.array(X), backend.array(Y), {"loss_scale": 256.0, "patience": 2}
    compile = backend.library != "mlx"  # which would spend seconds in the C++ compiler
    trainer = new_trainer(backend, traced[0], scaling, precision="float16", compile=compile)

    def snapshot():
        arrays = [*trainer.weights.values(), *trainer.state["velocity"].values()]
        return [to_numpy(array).tobytes() for array in arrays]

    def step(weight):
        before = snapshot()
        trainer.train_on_batch(x, y, sample_weight=backend.array(np.full(30, weight, "float32")))
        moved = {old != new for old, new in zip(before, snapshot(), strict=True)}
        return moved, int(trainer.state["step"]), float(trainer.state["scale"])

    assert step(1) == ({True}, 1, 256)
    assert step(1e6) == ({False}, 1, 128)  # overflows float16 only
    assert step(np.nan) == ({False}, 1, 64)
    assert step(1) == ({True}, 2, 64)
    assert step(1) == ({True}, 3, 128)
    assert step(1) == ({True}, 4, 128)


@trains
def test_loss_scaling_saves_gradients_that_would_vanish(backend):
    x, y, weight = map(backend.array, (X, Y, np.full(30, 1e-7, "float32")))

    def velocity(scale, precision):
        trainer = new_trainer(
            backend,
            scaling={"loss_scale": scale},
            precision=precision,
            compile=backend.library == "jax",
        )
        trainer.train_on_batch(x, y, sample_weight=weight)
        return to_numpy(trainer.state["velocity"]["w2"])

    exact = velocity(None, "float32")
    assert not velocity(None, "float16").any()
    assert_allclose(velocity(2.0**20, "float16"), exact, atol=0.01 * abs(exact).max())


def test_ragged_predictions_are_a_list(backend):
    weights = native(backend, WEIGHTS)
    sequences = [X[:6].reshape(2, 3, 5), X[6:14].reshape(2, 4, 5), X[14:17].reshape(1, 3, 5)]
    expected = [network(WEIGHTS, batch) for batch in sequences]
    batches, trainer = list(map(backend.array, sequences)), Trainer(network, weights)
    ragged = trainer.predict(batches)
    assert type(ragged) is list
    for actual, wanted in zip(ragged, expected, strict=True):
        close(to_numpy(actual), wanted, strict=True)
    close(to_numpy(trainer.predict(batches[::2])), np.concatenate(expected[::2]), strict=True)

    pairs = Trainer(lambda weights, x: x @ x.T, weights).predict(backend.array(X), batch_size=20)
    assert [batch.shape for batch in pairs] == [(20, 20), (10, 10)]


@on_one_backend
def test_the_seed_shuffles_each_epoch_but_not_the_validation_samples(backend):
    def order(seed):
        rows = []

        def model(weights, x):
            rows.extend(X[:, 0].tolist().index(float(value)) for value in x[:, 0])
            return network(weights, x)

        fit(backend, new_trainer(backend, model), seed=seed)
        return np.reshape(rows, (2, 30))

    first = order(1)
    assert_array_equal(np.sort(first[:, :24]), [range(24)] * 2)
    assert_array_equal(first[:, 24:], [range(24, 30)] * 2)
    assert (first[0] != first[1]).any()
    assert (first == order(1)).all()
    assert (first != order(2)).any()


@on_one_backend
def test_sample_and_class_weights_multiply(backend):
    both = fit(
        backend, new_trainer(backend), sample_weight=SAMPLE_WEIGHT, class_weight={1: 4.0, 7: 9.0}
    )
    product = SAMPLE_WEIGHT * np.where(Y == 1, 4, 1)
    assert both["loss"] == fit(backend, new_trainer(backend), sample_weight=product)["loss"]


@on_one_backend
def test_the_progress_bar_moves_once_an_execution(backend, capsys):
    fit(backend, new_trainer(backend))
    assert capsys.readouterr() == ("", "")
    history = fit(backend, new_trainer(backend, steps_per_execution=3), progress=True)
    _, second, end = capsys.readouterr().err.split("\n")
    _, partway, full = second.split("\r")
    assert partway.startswith("epoch 2/2 [############        ] 3/5  loss ")
    scores = f"loss {history['loss'][1]:.4f}  accuracy {history['accuracy'][1]:.4f}"
    assert (full, end) == (f"epoch 2/2 [{'#' * 20}] 5/5  {scores}", "")


@on_one_backend  # one whose arrays can be written to
def test_the_callers_arrays_and_scope_do_not_mix_with_the_trainers(backend, keras):
    weights = native(backend, WEIGHTS)
    with autocast("float16"):
        trainer = Trainer(network, weights, new_trainer(backend).optimizer)
        history = fit(backend, trainer)
    check_fit(trainer, history, keras["training"]["none"])
    for name, initial in WEIGHTS.items():
        assert_array_equal(backend.to_numpy(weights[name]), initial)


@on_one_backend
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"validation_split": 0.99}, "Cannot split"),
        ({"validation_split": -0.1}, "Cannot split"),
        ({"batch_size": 0}, "groups of 0"),
        ({"sample_weight": SAMPLE_WEIGHT[:1]}, r"30 samples .* weights \(1,\)"),
    ],
)
def test_bad_options_are_refused(backend, options, message):
    with pytest.raises(ValueError, match=message):
        fit(backend, new_trainer(backend), **options)


def test_what_cannot_be_trained_is_refused():
    with pytest.raises(ValueError, match="needs an optimizer"):
        Trainer(network, WEIGHTS).fit(X, Y)
    with pytest.raises(ValueError, match=r"no weights \['w3'\]"):
        Trainer(network, WEIGHTS, SGD(0.1, constraints={"w3": max_norm}))
    with pytest.raises(ValueError, match=r"labels \(30, 1\)"):
        Trainer(network, WEIGHTS).evaluate(X, Y[:, None])
