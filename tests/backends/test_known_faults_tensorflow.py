"""Faults of TensorFlow that arrayshim cannot mend. A test that passes shows that one is cured."""

import numpy as np
import pytest

from tests.harness.backends.tensorflow import compiled
from tests.harness.derivatives import slope

pytestmark = pytest.mark.library("tensorflow")

known_fault = pytest.mark.xfail(strict=True, raises=AssertionError)


@known_fault
def test_a_tape_around_vectorized_map_keeps_custom_gradients(backend, xp):
    import tensorflow as tf

    def angles(x):
        return tf.vectorized_map(lambda y: xp.atan2(y, 1e25), x, warn=False)

    np.testing.assert_allclose(slope(backend, angles, [1e25, 1e25]), 5e-26, rtol=1e-4)


@known_fault
def test_xla_refuses_an_index_out_of_range(backend, xp):
    try:
        found = compiled(xp.take)(xp.ones(3), xp.asarray([3]))
    except Exception:
        return
    raise AssertionError(f"It gave {found}.")
