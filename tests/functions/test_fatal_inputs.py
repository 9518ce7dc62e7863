"""Inputs on which a bare backend hangs or kills the process must return or raise."""

import contextlib
from math import inf, nan

import numpy as np

from tests.harness.backends import discover
from tests.harness.checks import arguments, outputs
from tests.harness.processes import run_python
from tests.harness.samples import case, each

DECOMPOSITIONS = [
    *each("linalg.svd linalg.svdvals linalg.pinv linalg.matrix_rank", "x"),
    *each("linalg.eig linalg.eigvals linalg.eigh linalg.eigvalsh", "x"),
    *each("linalg.matrix_norm", "x, ord=2", "x, ord='nuc'"),
]
# Each needs more bytes than a 64-bit process can address.
IMPOSSIBLE_SIZES = [
    *each("empty ones zeros", "(2**30,) * 3", "2**62"),
    *["arange(0, 2**62)", "full((2**30,) * 3, 1)", "eye(2**31)", "linspace(0, 1, 2**62)"],
    *["tile(x, (2**31, 2**31))", "repeat(x, 2**61)"],
]


def fatal_cases():
    for bad, dtype in [(inf, "float64"), (nan, "float64"), (inf, "complex64")]:
        x = np.asarray([[bad, 1, 2], [1, 2, 3], [2, 3, 5]], dtype)
        yield from (case(text, x=x) for text in DECOMPOSITIONS)
    for dtype in ("int32", "int64"):
        x = np.full(2, np.iinfo(dtype).min, dtype)
        for text in each("floor_divide remainder", "x, y", "x, -1", "x, 0"):
            yield case(text, x=x, y=np.full_like(x, -1))
    x = np.ones(3, "float32")
    for text in ["take(x, far)", "take_along_axis(x, far)", "fft.rfft(x, n=0)"]:
        yield case(text, x=x, far=np.asarray([2**40, -(2**40)]))
    yield from (case(text, x=x) for text in IMPOSSIBLE_SIZES)


def attempt_all(backend_id):
    backend = discover()[backend_id]
    with backend.settings():
        xp = backend.xp
        for one in fatal_cases():
            print(one)  # the last line printed names the culprit
            with contextlib.suppress(Exception):
                results = outputs(one.call.run(xp, *arguments(backend, one)))
                if one.call.text not in IMPOSSIBLE_SIZES:  # a lazy array may be of any size
                    for x in results:
                        backend.to_numpy(x)
    print("survived")


def test_process_survives(backend):
    output = run_python(f"from {__name__} import attempt_all; attempt_all({backend.id!r})")
    assert output.splitlines() == [*map(str, fatal_cases()), "survived"]
