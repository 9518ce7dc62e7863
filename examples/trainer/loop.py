"""`fit`, `evaluate` and `predict`, for a classifier."""

import collections
import random
import statistics
import sys
from collections.abc import Callable
from typing import Any

from arrayshim import Array, AutoCastVariable, array_namespace, autocast, wrap
from arrayshim.transforms import grad, jit

from . import data
from .data import Batch
from .gather import join
from .losses import cross_entropy
from .optimizer import SGD, State, Weights

Logs = dict[str, float]


class Trainer:
    """Trains a copy of `weights` for `model(weights, x) -> logits`, in the weights' own library.

    The weights stay as they are stored, and the model reads them and `x` as `precision`.
    One execution, which is what gets compiled, covers `steps_per_execution` batches.
    """

    def __init__(
        self,
        model: Callable[[Weights, Array], Array],
        weights: Weights,
        optimizer: SGD | None = None,
        *,
        precision: str = "float32",
        steps_per_execution: int = 1,
        compile: bool = False,
    ) -> None:
        self.model, self.precision, self.steps_per_execution = model, precision, steps_per_execution
        self.xp = xp = array_namespace(*wrap(weights).values())
        self.weights = {k: AutoCastVariable(xp.asarray(w, copy=True)) for k, w in weights.items()}
        self.optimizer = optimizer
        if optimizer is not None:
            self.state = optimizer.start(self._stored())
        pure: list[Callable[..., Any]] = [self._train_steps, self._test_steps, self._predict_steps]
        prepared = [jit(f) for f in pure] if compile else pure
        self._train, self._test, self._predict = prepared

    # Pure functions of arrays, which can be differentiated and compiled

    def _forward(self, weights: Weights, x: Array) -> Array:
        xp = self.xp
        if xp.isdtype(x.dtype, "real floating"):
            x = xp.astype(x, getattr(xp, self.precision))
        variables: Weights = {name: AutoCastVariable(w) for name, w in weights.items()}
        with autocast(self.precision):
            return xp.astype(self.model(variables, x), xp.float32)

    def _score(self, weights: Weights, batch: Batch) -> dict[str, Array]:
        xp, (x, y, weight) = self.xp, batch
        logits = self._forward(weights, x)
        return {
            "loss": xp.mean(weight * cross_entropy(logits, y)),
            "accuracy": xp.mean(xp.astype(xp.argmax(logits, axis=-1) == y, xp.float32)),
        }

    def _scaled_loss(self, weights: Weights, batch: Batch, scale: Array) -> Any:
        score = self._score(weights, batch)
        return scale * score["loss"], score

    def _train_steps(self, weights: Weights, state: State, batches: list[Batch]) -> Any:
        assert self.optimizer is not None
        scores, gradient = [], grad(self._scaled_loss, has_aux=True)
        for batch in batches:
            gradients, score = gradient(weights, batch, state["scale"])
            weights, state = self.optimizer.update(weights, state, gradients)
            scores.append(score)
        return weights, state, scores

    def _test_steps(self, weights: Weights, batches: list[Batch]) -> Any:
        return [self._score(weights, batch) for batch in batches]

    def _predict_steps(self, weights: Weights, batches: list[Array]) -> list[Array]:
        return [self._forward(weights, x) for x in batches]

    # The loops round them

    def _stored(self) -> Weights:
        with autocast(None):  # whatever scope the caller is in
            return {name: self.xp.asarray(w) for name, w in self.weights.items()}

    def _run(
        self, batches: list[Batch], *, train: bool, label: str = ""
    ) -> tuple[Logs, list[Logs]]:
        """The scores over all the batches, and of each. With a label, it draws a progress bar."""
        if train and self.optimizer is None:
            raise ValueError("Training needs an optimizer.")
        steps: list[Logs] = []
        sizes: list[int] = []
        for group in data.chunks(batches, self.steps_per_execution):
            if train:
                weights, self.state, scores = self._train(self._stored(), self.state, group)
                for name, variable in self.weights.items():
                    variable.assign(weights[name])
            else:
                scores = self._test(self._stored(), group)
            steps += [{name: float(value) for name, value in one.items()} for one in scores]
            sizes += [len(y) for _, y, _ in group]
            logs = {k: statistics.fmean([one[k] for one in steps], sizes) for k in steps[0]}
            if label:
                _draw_progress(label, len(steps), len(batches), logs)
        return logs, steps

    def fit(
        self,
        x: Array,
        y: Array,
        *,
        epochs: int = 1,
        batch_size: int = 32,
        sample_weight: Array | None = None,
        class_weight: dict[int, float] | None = None,
        validation_split: float = 0.0,
        seed: int | None = 0,
        progress: bool = True,
    ) -> dict[str, list[float]]:
        """Train, and return each epoch's scores and each step's loss ("step_loss").

        The last `validation_split` of the samples are only scored, without class weights.
        `seed` fixes the order of the others, whatever the library. None leaves them unshuffled.
        """
        samples = data.samples(x, y, sample_weight)
        count = len(samples[0])
        rows = list(range(int(count * (1 - validation_split))))
        if validation_split and not 0 < len(rows) < count:
            raise ValueError(f"Cannot split off {validation_split} of {count} samples.")
        held = range(len(rows), count)
        validation = data.batches(samples, batch_size, held) if held else []
        samples = data.weigh_classes(samples, class_weight)

        history, shuffler = collections.defaultdict(list), random.Random(seed)
        for epoch in range(1, epochs + 1):
            if seed is not None:
                shuffler.shuffle(rows)
            batches = data.batches(samples, batch_size, rows)
            title = f"epoch {epoch}/{epochs}" if progress else ""
            logs, steps = self._run(batches, train=True, label=title)
            if validation:
                logs |= {f"val_{k}": v for k, v in self._run(validation, train=False)[0].items()}
            for name, value in logs.items():
                history[name].append(value)
            history["step_loss"] += [one["loss"] for one in steps]
        return dict(history)

    def evaluate(
        self, x: Array, y: Array, *, batch_size: int = 32, sample_weight: Array | None = None
    ) -> Logs:
        """The mean of the weighted losses, and the accuracy, which is not weighted."""
        batches = data.batches(data.samples(x, y, sample_weight), batch_size)
        return self._run(batches, train=False)[0]

    def predict(self, x: Array | list[Array], *, batch_size: int = 32) -> Array | list[Array]:
        """Logits for an array, or for a list of ready batches. Ragged results come as a list."""
        if not isinstance(x, list):
            x = [batch for (batch,) in data.batches([wrap(x)], batch_size)]
        groups = data.chunks(wrap(x), self.steps_per_execution)
        return join([one for group in groups for one in self._predict(self._stored(), group)])

    def train_on_batch(
        self,
        x: Array,
        y: Array,
        *,
        sample_weight: Array | None = None,
        class_weight: dict[int, float] | None = None,
    ) -> Logs:
        batch = data.weigh_classes(data.samples(x, y, sample_weight), class_weight)
        return self._run([batch], train=True)[0]

    def test_on_batch(self, x: Array, y: Array, *, sample_weight: Array | None = None) -> Logs:
        return self._run([data.samples(x, y, sample_weight)], train=False)[0]

    def predict_on_batch(self, x: Array) -> Array:
        return self._predict(self._stored(), [wrap(x)])[0]


def _draw_progress(label: str, done: int, total: int, logs: Logs) -> None:
    scores = "  ".join(f"{name} {value:.4f}" for name, value in logs.items())
    line = f"\r{label} [{'#' * (20 * done // total):<20}] {done}/{total}  {scores}"
    print(line, end="\n" if done == total else "", file=sys.stderr, flush=True)
