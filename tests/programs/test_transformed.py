"""A whole program means the same under `jit` and `vmap`, and as a branch or the step of a loop."""

import numpy as np
import pytest
from hypothesis import given, settings

from arrayshim import to_numpy, wrap, wrapped
from arrayshim.transforms import cond, jit, scan, vmap, while_loop

from .generator import programs, run

pytestmark = [
    pytest.mark.usefixtures("without_inductor"),
    pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx", "dask"),
]


def compiled(xp, f, inputs, _):
    return jit(f)(inputs)


def mapped(xp, f, inputs, _):
    rows = vmap(f)({name: xp.stack([x + 1, x]) for name, x in inputs.items()})
    return {name: x[1, ...] for name, x in rows.items()}


def as_a_branch(xp, f, inputs, blank):
    return jit(lambda flag, inputs: cond(flag, f, lambda _: blank, inputs))(
        xp.asarray(True), inputs
    )


def as_a_scan(xp, f, inputs, _):
    rows = {name: xp.stack([x + 1, x]) for name, x in inputs.items()}
    ys = jit(lambda rows: scan(lambda _, row: (None, f(row)), None, rows)[1])(rows)
    return {name: y[1, ...] for name, y in ys.items()}


def as_a_while_loop(xp, f, inputs, blank):
    def looped(start, inputs):
        def step(state):
            return state[0] + 1, f({name: x * 1 for name, x in inputs.items()})

        return while_loop(lambda state: state[0] < 2, step, (start, blank))[1]

    return jit(looped)(xp.asarray(0), inputs)


@pytest.mark.parametrize("way", [compiled, mapped, as_a_branch, as_a_scan, as_a_while_loop])
def test_programs(backend, way, long):
    xp = wrapped(backend.xp)
    if backend.library == "mlx" and way is not mapped and not long:
        pytest.skip("its compiler builds kernels for seconds")

    @settings(max_examples=(12 if backend.library == "numpy" else 3) * (20 if long else 1))
    @given(programs(["float32", "int32"], with_mistakes=False, may_be_traced=True))
    def agree(program):
        def f(inputs):
            variables, refused = run(program._replace(inputs=inputs), xp, lambda x: x)
            assert not refused
            return variables

        expected = run(program, np, np.asarray)[0]
        inputs = {name: wrap(backend.array(x.copy())) for name, x in program.inputs.items()}
        blank = {name: wrap(backend.array(np.zeros_like(x))) for name, x in expected.items()}
        for name, x in way(xp, f, inputs, blank).items():
            np.testing.assert_array_equal(to_numpy(x), expected[name], name, strict=True)

    agree()
