"""Faults of NumPy's that remain. Each test starts to pass when NumPy cures its fault."""

import numpy as np
import pytest

import arrayshim.numpy as xp


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="NumPy ignores the mask")
@pytest.mark.parametrize(
    "call",
    [
        *["concat([x, x])", "stack([x, x])", "where(x > 0, x, 0.0)", "broadcast_to(x, (2, 3))"],
        *["linalg.vector_norm(x)", "linalg.outer(x, x)", "fft.rfft(x)"],
    ],
)
def test_what_a_mask_hides_stays_hidden(call):
    x = np.ma.array([1.0, 2.0, 300.0], mask=[False, False, True])
    assert abs(eval(f"xp.{call}", {"xp": xp, "x": x})).max() < 100
