"""Wrapped arrays from NumPy data and back, for the tests of the layers."""

import numpy as np

from arrayshim import Array, unwrap, wrap


def make(backend, values, dtype=None):
    return wrap(backend.array(np.asarray(values, dtype)))


def read(backend, x):
    assert isinstance(x, Array), type(x)
    assert backend.is_native(unwrap(x)), type(unwrap(x))
    return np.asarray(backend.to_numpy(unwrap(x)))


def assert_holds(backend, x, expected, dtype=None):
    np.testing.assert_array_equal(read(backend, x), np.asarray(expected, dtype), strict=True)


def value_transforms(backend, transform):
    """The transform, or None if it gives shapes only."""
    return None if transform in backend.shape_only_transforms else backend.transforms[transform]
