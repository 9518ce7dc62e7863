"""What a GPU's own kernels get wrong. A check takes a namespace and a way to make its arrays."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from arrayshim import extra, special, to_numpy, wrap


def f32(*numbers):
    return np.array(numbers, "float32")


def a_swap_keeps_both_elements(xp, array):
    x = wrap(array(f32(1, 2)))
    x[0], x[1] = x[1], x[0]
    assert to_numpy(x).tolist() == [2, 1]


def a_repeated_index_keeps_the_last_value(xp, array):
    places, values = np.arange(3000) % 3, np.arange(6000, dtype="float32").reshape(-1, 2)
    x, right = wrap(array(np.zeros((4, 2), "float32"))), np.zeros((4, 2))
    x[wrap(array(places))], right[places] = wrap(array(values)), values
    x[[3, 3], 0], right[3, 0] = wrap(array(f32(1, 2))), 2
    assert_array_equal(to_numpy(x), right)


def a_bad_index_raises(xp, array):
    x, places = wrap(array(f32(1, 2))), wrap(array(np.array([0, 7])))
    for action in (
        lambda: x[places],
        lambda: x.__setitem__([7], 5),
        lambda: extra.at(x)[places].add(1),
        lambda: extra.segment_sum(x, places, num_segments=2),
    ):
        with pytest.raises(IndexError):
            action()


def a_singular_matrix_is_loud(xp, array):
    x = array(f32([1, 2], [2, 4]))
    for action in xp.linalg.inv, lambda x: xp.linalg.solve(x, x), lambda x: xp.linalg.cholesky(-x):
        try:
            result = to_numpy(action(x))
        except (np.linalg.LinAlgError, RuntimeError):
            continue
        assert not np.isfinite(result).all()


def norms_and_determinants_stay_in_range(xp, array):
    for scale in 1e30, 1e-30:
        x = array(f32(3, -4) * np.float32(scale))
        norms = [xp.linalg.vector_norm(x), xp.linalg.matrix_norm(x[None]), xp.std(x)]
        assert_allclose([to_numpy(one) / scale for one in norms], [5, 5, 3.5], 1e-6)
    for x in f32([1e30, 3e-30], [2e30, 4e-30]), f32([1e30, 2e30], [3e-30, 4e-30]):
        assert_allclose(to_numpy(xp.linalg.det(array(x))), -2, 1e-4)


def small_complex_numbers_keep_their_real_part(xp, array):
    z = array(np.array([1e-20 + 1e-30j]))
    assert_allclose([to_numpy(f(z)).real for f in (xp.log1p, xp.expm1)], 1e-20, 1e-12)


def a_floored_quotient_agrees_with_the_remainder(xp, array):
    a, b = np.array([1, -1, 7.5, 0.0]), np.array([0.1, 0.1, -2, -3])
    assert_array_equal(to_numpy(xp.floor_divide(array(a), array(b))), a // b)


def products_keep_the_digits_of_float32(xp, array):
    x = 1 + np.random.default_rng(0).random((64, 64)).astype("float32") * 2**-11
    m, right = array(x), x.astype(float) @ x
    products = [xp.matmul(m, m), xp.tensordot(m, m, axes=1), xp.linalg.matrix_power(m, 2)]
    for got in [*products, extra.einsum("ij,jk", m, m)]:
        assert_allclose(to_numpy(got), right, 1e-5)
    signal = extra.convolve(array(x.ravel()), array(x[0]))
    assert_allclose(to_numpy(signal), np.convolve(x.ravel().astype(float), x[0]), 1e-5)


def scatters_take_every_dtype(xp, array):
    places = np.array([0, 2, 0, 0])
    for dtype in "int8", "uint16", "int64", "uint64", "float32", "complex64":
        x, values = np.array([1, 2, 3]).astype(dtype), np.array([-5, 4, 7, 2]).astype(dtype)
        for name, ufunc in ("add", np.add), ("min", np.minimum), ("max", np.maximum):
            if name == "add" or dtype != "complex64":
                ufunc.at(right := x.copy(), places, values)
                got = getattr(extra.at(array(x))[array(places)], name)(array(values))
                assert_array_equal(to_numpy(got), right, strict=True)
    got = extra.segment_max(array(f32(1, 2, np.nan, 3)), array(places), num_segments=3)
    assert_array_equal(to_numpy(got), [np.nan, -np.inf, 2])


def special_functions_and_triangles(xp, array):
    assert_allclose(to_numpy(special.erf(array(f32(1)))), 0.8427008, 1e-6)
    solved = extra.solve_triangular(array(f32([2, 0], [1, 4])), array(f32(2, 9)), upper=False)
    assert_allclose(to_numpy(solved), [1, 2], 1e-6)


CHECKS = [one for one in [*globals().values()] if getattr(one, "__module__", "") == __name__][1:]
