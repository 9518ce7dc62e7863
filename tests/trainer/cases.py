"""Inputs that both the example and Keras are given, with each side's spelling of the options."""

import numpy as np

random = np.random.default_rng(0)

KERNEL = (random.normal(size=(4, 3, 5)) * [0, 1e-4, 0.3, 1, 30]).astype("float32")
CONSTRAINTS = [
    ("max_norm", {}, "MaxNorm", {}),
    ("max_norm", {"high": 0.5, "axis": (0, 1)}, "MaxNorm", {"max_value": 0.5, "axis": [0, 1]}),
    ("min_max_norm", {}, "MinMaxNorm", {}),
    (
        "min_max_norm",
        {"low": 0.7, "high": 1.5, "rate": 0.6, "axis": 1},
        "MinMaxNorm",
        {"min_value": 0.7, "max_value": 1.5, "rate": 0.6, "axis": 1},
    ),
    ("unit_norm", {}, "UnitNorm", {}),
    ("unit_norm", {"axis": -1}, "UnitNorm", {"axis": -1}),
    ("non_negative", {}, "NonNeg", {}),
]

STEPS = np.arange(80, dtype="int32")
SCHEDULES = [
    ("cosine_decay", (0.1, 50), {}, "CosineDecay", (0.1, 50), {}),
    (
        *("cosine_decay", (0.5, 40), {"floor": 0.2, "warmup_steps": 12, "warmup_from": 0.05}),
        *("CosineDecay", (0.05, 40), {"alpha": 0.2, "warmup_steps": 12, "warmup_target": 0.5}),
    ),
    ("cosine_restarts", (0.1, 10), {}, "CosineDecayRestarts", (0.1, 10), {}),
    (
        *("cosine_restarts", (0.3, 7), {"stretch": 1.0, "damping": 0.8}),
        *("CosineDecayRestarts", (0.3, 7), {"t_mul": 1.0, "m_mul": 0.8}),
    ),
    (
        *("cosine_restarts", (0.3, 9), {"stretch": 1.5, "damping": 0.5, "floor": 0.1}),
        *("CosineDecayRestarts", (0.3, 9), {"t_mul": 1.5, "m_mul": 0.5, "alpha": 0.1}),
    ),
]

FRAME, BINS = 12, 9
STFTS = [
    {"side": side, "window": window, "scaling": scaling, "periodic": periodic}
    for side in ("real", "imag")
    for window in ("hann", "hamming", "blackman", None, random.normal(size=FRAME).astype("float32"))
    for scaling in ("density", "spectrum", None)
    for periodic in (False, True)
]

LABELS = np.array([[0, 3, -1], [2, -4, 1]], dtype="int32")
ONE_HOT_AXES = (-1, 0, 1)

# 24 samples to train on and 6 to validate: the last batch of each is short.
X = random.normal(size=(30, 5)).astype("float32")
Y = random.integers(3, size=30).astype("int32")
SAMPLE_WEIGHT = random.uniform(0, 2, size=30).astype("float32")
WEIGHTS = {
    name: random.normal(0, 0.5, size=shape).astype("float32")
    for name, shape in {"w1": (5, 4), "b1": (4,), "w2": (4, 3), "b2": (3,)}.items()
}
FIT = {"epochs": 2, "batch_size": 5, "validation_split": 0.2}
WEIGHTINGS = {
    "none": {},
    "samples": {"sample_weight": SAMPLE_WEIGHT},
    "classes": {"class_weight": {0: 3.0, 2: 0.25}},
}
