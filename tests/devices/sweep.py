"""Every function's sample calls, as functions of the arrays that they take."""

from typing import NamedTuple

import numpy as np

from arrayshim import random
from tests.extras import cases as beyond
from tests.harness.checks import outputs
from tests.harness.samples import BY_PATH, sample_cases

_DRAWS = """split(key); fold_in(key, 1); uniform(key, 2); normal(key, 2); integers(key, 2, 5)
    bernoulli(key); permutation(key, 4); choice(key, 4, 2); categorical(key, uniform(key, 2))"""


class Call(NamedTuple):
    label: str
    values: list  # NumPy arrays
    run: object  # (xp, *arrays) -> results
    follows_data: bool = False


def _standard(case, empty):
    names = [name for name, value in case.inputs.items() if isinstance(value, np.ndarray)]

    def run(xp, *arrays):
        given = {**case.inputs, **dict(zip(names, arrays, strict=True))}
        values = [getattr(xp, x.name) if isinstance(x, np.dtype) else x for x in given.values()]
        return outputs(case.call.run(xp, *values))

    values = [
        case.inputs[name][:0] if empty and case.inputs[name].ndim else case.inputs[name]
        for name in names
    ]
    follows_data = case.call.function.is_data_dependent or "counts" in case.call.text
    return Call(f"{case}{' of nothing' * empty}", values, run, follows_data)


def calls(dtypes, *, thin=True, empty=False):
    """`thin`, each variant has one dtype. `empty`, the first axis of each array has size 0."""
    for path, function in BY_PATH.items():
        if function.result != "metadata":
            yield from (_standard(case, empty) for case in sample_cases(path, dtypes, thin=thin))
    if empty:
        return
    for case in beyond.cases_for("float32"):
        values = [beyond.inputs("float32", 6)[name] for name in case.names]
        yield Call(case.text, values, lambda xp, *arrays, case=case: case.bound(xp, 6)(*arrays))
    for text in _DRAWS.replace("\n", ";").split(";"):
        draw = eval(f"lambda xp, key: [{text}]", dict(vars(random)))
        yield Call(text.strip(), [np.array([0, 1], "uint32")], draw)


def is_valid(call, xp):
    """Whether NumPy's namespace takes the call. Some take no empty arrays."""
    try:
        with np.errstate(all="ignore"):
            call.run(xp, *call.values)
    except (ValueError, IndexError):
        return False
    return True
