"""Faults on PyTorch that we cannot mend. Each test fails the run once its fault is cured."""

import numpy as np
import pytest

from arrayshim import unwrap, wrap
from tests.harness.dynamic import torch_compile

pytestmark = pytest.mark.library("torch")


def known(reason, error=AssertionError):
    return pytest.mark.xfail(reason=reason, raises=error, strict=True)


@known("Dynamo compares a symbolic size with an object of any other class without asking it.")
def test_a_wrapped_array_equals_a_symbolic_size(backend, xp):
    def function(x):
        return [unwrap(wrap(x) == x.shape[0])]

    (got,) = torch_compile(function, [xp.arange(5) + 2])(xp.arange(5) + 2)
    assert np.asarray(got).tolist() == [False, False, False, True, False]
