"""Train one network on four engines, and predict with the result on three more."""

import argparse
import importlib
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import load_digits

from arrayshim import Array, Spec, array_namespace, move_to, narrow, to_numpy

from ..openvino_export import compile_for_openvino
from .constraints import max_norm
from .loop import Trainer
from .optimizer import SGD, Weights
from .schedules import cosine_decay

# Each engine's namespace, and whether compiling pays for itself in so short a run.
TRAINERS = {
    "PyTorch": ("arrayshim.torch", False),
    "JAX": ("arrayshim.jax", True),
    "TensorFlow": ("arrayshim.tensorflow", True),
    "MLX": ("arrayshim.mlx", False),
}
PREDICTORS = {"NumPy": "arrayshim.numpy", "Dask": "arrayshim.dask.array", "OpenVINO": None}

HELD_OUT = 357  # leaves 1,440 digits: 36 batches to train on, and 4 to validate
EPOCHS, STEPS, BATCH = 10, 36, 36


def network(weights: Weights, x: Array) -> Array:
    xp = array_namespace(x)  # torch.compile can trace `matmul`, but `@` only between tensors
    hidden = xp.maximum(xp.matmul(x, weights["w1"]) + weights["b1"], 0.0)
    return xp.matmul(hidden, weights["w2"]) + weights["b2"]


def load() -> tuple[Any, Any, dict[str, Any]]:
    """The shuffled images and labels, and the initial weights."""
    random, digits = np.random.default_rng(0), load_digits()
    order = random.permutation(len(digits.target))
    weights = {
        "w1": random.normal(0, (2 / 64) ** 0.5, (64, 64)),
        "b1": np.zeros(64),
        "w2": random.normal(0, (1 / 64) ** 0.5, (64, 10)),
        "b2": np.zeros(10),
    }
    return digits.data[order] / 16, digits.target[order], weights


def mover(namespace: str) -> Any:
    """A function that brings an array to the namespace, in 32 bits."""
    xp = narrow(importlib.import_module(namespace))
    return lambda x: move_to(x, xp)


def train(engine: str, precision: str, *, progress: bool = False) -> dict[str, Any]:
    """The history, with the trained weights and their results on the held-out digits."""
    (x, y, weights), (namespace, compile) = load(), TRAINERS[engine]
    move = mover(namespace)
    optimizer = SGD(
        partial(cosine_decay, peak=0.15, warmup_steps=STEPS, decay_steps=STEPS * (EPOCHS - 1)),
        constraints={"w1": partial(max_norm, high=2.0)},
        loss_scale=2.0**15 if precision == "float16" else None,
    )
    weights = {name: move(w) for name, w in weights.items()}
    trainer = Trainer(network, weights, optimizer, precision=precision, compile=compile)
    seen, unseen = [(move(x[s]), move(y[s])) for s in (slice(HELD_OUT, None), slice(HELD_OUT))]
    history = trainer.fit(
        *seen, epochs=EPOCHS, batch_size=BATCH, validation_split=0.1, progress=progress
    )
    return history | {
        "weights": trainer.weights,
        "held_out": trainer.evaluate(*unseen, batch_size=HELD_OUT)["accuracy"],
        "classes": to_numpy(trainer.predict_on_batch(unseen[0])).argmax(axis=1),
    }


def classify(engine: str, weights: Weights) -> Any:
    """The classes of the held-out digits, from weights that any other engine has trained."""
    x, namespace = load()[0][:HELD_OUT], PREDICTORS[engine]
    if namespace is None:  # it runs an exported graph, with the weights as constants

        def exported(x: Array) -> Array:
            return network({name: move_to(w, array_namespace(x)) for name, w in weights.items()}, x)

        return compile_for_openvino(exported, Spec((None, 64), "float32"))(x).argmax(axis=1)
    move = mover(namespace)
    trainer = Trainer(network, {name: move(w) for name, w in weights.items()})
    return to_numpy(trainer.predict(move(x), batch_size=128)).argmax(axis=1)


def plot(runs: dict[tuple[str, str], dict[str, Any]], path: str) -> None:
    figure = Figure(figsize=(9, 3.4), dpi=80, layout="constrained")
    left, right = figure.subplots(1, 2)
    for (engine, precision), run in runs.items():
        index = list(TRAINERS).index(engine)
        # The curves coincide, so each is drawn thinner than the one beneath it.
        style = {"color": f"C{index}", "linewidth": 6 - 1.7 * index}
        if precision == "float32":
            left.plot(run["step_loss"][:STEPS], label=engine, **style)
        else:
            right.plot(range(1, EPOCHS + 1), run["loss"], **style)
            right.plot(range(1, EPOCHS + 1), run["val_loss"], linestyle=":", **style)
    left.set(title="float32, first epoch", xlabel="step", ylabel="loss")
    right.set(title="mixed float16 (dotted: validation)", xlabel="epoch", yscale="log")
    left.legend()
    figure.savefig(path)


def main(argv: list[str] | None = None) -> dict[tuple[str, str], dict[str, Any]]:
    parser = argparse.ArgumentParser(prog="python -m examples.trainer", description=__doc__)
    parser.add_argument("--engines", nargs="+", choices=TRAINERS, default=list(TRAINERS))
    parser.add_argument("--plot", default="curves.png", help="where to write the curves")
    parser.add_argument("--progress", action="store_true", help="draw a bar for each epoch")
    args = parser.parse_args(argv)

    runs = {}
    for precision in ("float32", "float16"):
        for engine in args.engines:
            run = runs[engine, precision] = train(engine, precision, progress=args.progress)
            line = f"{engine:<10} {precision}  held-out accuracy {run['held_out']:.1%}"
            if precision == "float32":
                same = [classify(p, run["weights"]) == run["classes"] for p in PREDICTORS]
                counts = [f"{p} {s.sum()}/{s.size}" for p, s in zip(PREDICTORS, same, strict=True)]
                line += f"  same classes: {', '.join(counts)}"
            print(line, flush=True)
    first_epoch = [runs[engine, "float32"]["step_loss"][:STEPS] for engine in args.engines]
    print(f"float32 losses differ by {np.ptp(first_epoch, axis=0).max():.1e} over the first epoch")
    plot(runs, args.plot)
    return runs


if __name__ == "__main__":
    main()
