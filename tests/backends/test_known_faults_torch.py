"""Faults on PyTorch that we cannot mend. Each test fails the run once its fault is cured."""

import numpy as np
import pytest

from arrayshim import unwrap, wrap
from tests.harness.dynamic import torch_compile, torch_export

pytestmark = pytest.mark.library("torch")


def known(reason, error=AssertionError):
    return pytest.mark.xfail(reason=reason, raises=error, strict=True)


@known("A contracted axis of symbolic size is left to BLAS, which drifts.")
def test_an_exported_thin_product_does_not_drift(backend, xp):
    if backend.gpu:
        pytest.skip("it is a fault of the CPU's BLAS")
    exported = torch_export(lambda a, b: [xp.matmul(a, b)], [xp.ones((1, 5)), xp.ones((5, 1))])
    (got,) = exported(xp.full((1, 10**6), 0.1), xp.full((10**6, 1), 0.1))
    np.testing.assert_allclose(got.item(), 10**4, 1e-4)


@known("LAPACK's multipliers underflow where two columns differ in size by more than the range.")
def test_det_of_columns_far_apart_in_size(backend, xp):
    x = backend.array(np.float64([[1e200, 3e-200], [2e200, 4e-200]]))
    np.testing.assert_allclose(xp.linalg.det(x).item(), -2)


@known("Dynamo compares a symbolic size with an object of any other class without asking it.")
def test_a_wrapped_array_equals_a_symbolic_size(backend, xp):
    def function(x):
        return [unwrap(wrap(x) == x.shape[0])]

    (got,) = torch_compile(function, [xp.arange(5) + 2])(xp.arange(5) + 2)
    assert np.asarray(got).tolist() == [False, False, False, True, False]
