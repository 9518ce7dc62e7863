"""A `like_numpy` array shares its elements with `numpy.asarray`, and with other threads."""

import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from arrayshim import to_numpy, unwrap

pytestmark = pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx", "dask")


def test_writes_go_both_ways(make):
    x = make(np.float32([[1, 2], [3, 4]]))
    row, before = x[1], x + 0
    host = np.asarray(x)
    host[1, 0] = 9
    assert to_numpy(row).tolist() == [9, 4]
    row[1] = 7
    x *= 2
    assert host.tolist() == [[2, 4], [18, 14]]
    assert np.shares_memory(host, np.asarray(x))
    assert to_numpy(before).tolist() == [[1, 2], [3, 4]]


def test_a_write_outlasts_the_numpy_array(make):
    x = make(np.int32([1, 2, 3]))
    tail = np.asarray(x)[1:]
    gc.collect()
    assert to_numpy(x).tolist() == [1, 2, 3]
    tail[0] = 9
    del tail
    assert to_numpy(x).tolist() == [1, 9, 3]
    assert x._own is not None, "the loan has not ended"


def test_copies_share_nothing(make):
    x = make(np.float32([1, 2]))
    np.array(x)[0] = 9
    np.asarray(x, "float64")[1] = 9
    assert to_numpy(x).tolist() == [1, 2]


@pytest.mark.parametrize("values", [np.float32(2), np.zeros((0, 2), "int8"), np.array([True])])
def test_a_read_leaves_the_native_array_in_place(make, values):
    x = make(np.asarray(values))
    native = unwrap(x)
    np.testing.assert_array_equal(np.asarray(x), values, strict=True)
    assert unwrap(x) is native


def test_a_write_into_a_view_arrives_or_raises(make):
    x = make(np.float32([1, 2, 3]))
    host = np.asarray(x[1:])
    if host.flags.writeable:
        host[0] = 9
        assert to_numpy(x).tolist() == [1, 9, 3]


def test_any_thread_reads_what_another_made(xp, make):
    x = make(np.float32([1, 2, 3])) * 2
    tail = x[1:]
    with ThreadPoolExecutor(2) as pool:
        assert pool.submit(lambda: float(xp.sum(tail))).result() == 10
        made = pool.submit(lambda: xp.sqrt(x * x)[::-1]).result()
    assert to_numpy(made).tolist() == [6, 4, 2]
