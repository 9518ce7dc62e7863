"""Pickle Keras's answers to the cases. It runs as its own process, since Keras has global state."""

import pickle
import sys
from pathlib import Path

import keras

from . import cases

host = keras.ops.convert_to_numpy


def schedule(name, args, options):
    rate = getattr(keras.optimizers.schedules, name)(*args, **options)
    return [float(rate(int(step))) for step in cases.STEPS]


def new_model():
    hidden = keras.layers.Dense(4, "tanh", kernel_constraint=keras.constraints.MaxNorm(1.0))
    model = keras.Sequential([keras.Input((5,)), hidden, keras.layers.Dense(3)])
    model.set_weights(list(cases.WEIGHTS.values()))
    model.compile(
        keras.optimizers.SGD(keras.optimizers.schedules.CosineDecay(0.2, 12), momentum=0.9),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        metrics=["accuracy"],
    )
    return model


def training(weighting):
    model, x, y = new_model(), cases.X, cases.Y
    history = model.fit(x, y, **cases.FIT, **weighting, shuffle=False, verbose=0).history
    weight = weighting.get("sample_weight")
    return {
        "history": history,
        "weights": [w.copy() for w in model.get_weights()],
        "evaluate": model.evaluate(x, y, 5, 0, sample_weight=weight, return_dict=True),
        "predict": model.predict(x, verbose=0),
        "test_on_batch": new_model().test_on_batch(x, y, weight, return_dict=True),
        "train_on_batch": (model := new_model()).train_on_batch(
            x, y, **weighting, return_dict=True
        ),
        "predict_on_batch": model.predict_on_batch(x),
    }


answers = {
    "constraints": [
        host(getattr(keras.constraints, name)(**options)(cases.KERNEL))
        for *_, name, options in cases.CONSTRAINTS
    ],
    "schedules": [schedule(*case[3:]) for case in cases.SCHEDULES],
    "stfts": [
        host(keras.initializers.STFT(**options)((cases.FRAME, 1, cases.BINS)))
        for options in cases.STFTS
    ],
    "one_hot": [host(keras.ops.one_hot(cases.LABELS, 4, axis)) for axis in cases.ONE_HOT_AXES],
    "training": {name: training(weighting) for name, weighting in cases.WEIGHTINGS.items()},
}
Path(sys.argv[1]).write_bytes(pickle.dumps(answers))
