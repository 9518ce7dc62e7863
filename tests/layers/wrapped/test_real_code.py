"""What code that was written for NumPy does, beyond the standard."""

import operator
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from arrayshim import Array, array_namespace, unwrap, wrap
from tests.harness.wrapping import assert_holds, make

VALUES = np.arange(12, dtype="float32").reshape(3, 4)
HOST_KEYS = [
    np.array([2, 0]),
    np.array([2, 0], "uint8"),
    np.array([2, 1, 0])[::-2],
    np.array([2, 0], ">i4"),
    np.array([True, False, True]),
    VALUES > 4,
    np.int64(-1),
    np.array(1),
    (np.array([0, 2]), np.array([1, 3])),
    (slice(None), np.array([True, False, False, True])),
    (np.int32(1), slice(np.int64(1), np.uint8(3))),
]


def with_wrapped_parts(key):
    parts = key if isinstance(key, tuple) else (key,)
    return tuple(part if isinstance(part, slice) else wrap(part) for part in parts)


@pytest.mark.parametrize("dress", [with_wrapped_parts, lambda key: key], ids=["wrapped", "bare"])
@pytest.mark.parametrize("key", HOST_KEYS, ids=range(len(HOST_KEYS)))
def test_numpy_keys_index_any_backend(backend, key, dress):
    x, expected = make(backend, VALUES), VALUES.copy()
    assert_holds(backend, x[dress(key)], expected[key])
    x[dress(key)] = expected[key] = -1.0
    assert_holds(backend, x, expected)


def test_take_takes_numpy_indices(backend):
    x, indices = make(backend, VALUES), np.array([3, 0])
    for one in (indices, wrap(indices)):
        assert_holds(backend, array_namespace(x).take(x, one, axis=1), VALUES[:, indices])


def test_item_and_tolist(backend):
    x = make(backend, VALUES)
    assert x.tolist() == VALUES.tolist()
    assert x[1, 2].tolist() == x[1:2, 2:3].item() == 6.0
    assert [type(make(backend, 1, d).item()) for d in ("bool", "int8", "float32")] == [
        bool,
        int,
        float,
    ]
    with pytest.raises(ValueError, match="one element"):
        x.item()


def test_round(backend):
    assert [round(make(backend, n, "float32")) for n in (0.5, 1.5, -2.7)] == [0, 2, -3]
    assert type(round(make(backend, 0.5, "float32"))) is int
    assert_holds(backend, round(make(backend, [0.5, 1.5], "float32")), [0, 2], "float32")
    assert_holds(backend, round(make(backend, [1.26, 3e38], "float32"), 1), [1.3, 3e38], "float32")
    assert_holds(backend, round(make(backend, [15, 25, -16], "int32"), -1), [20, 20, -20], "int32")


@pytest.mark.parametrize("name", ["sort", "take", "repeat", "flip"])
def test_a_missing_method_gives_its_spelling(name):
    x = wrap(VALUES)
    with pytest.raises(AttributeError, match=rf"Write xp\.{name}\(x, \.\.\.\)"):
        getattr(x, name)()
    assert not hasattr(x, name)
    assert name not in dir(x)


def test_a_numpy_scalar_widens_only_on_numpy(backend):
    expected = "float64" if backend.library == "numpy" else "float32"
    assert_holds(backend, make(backend, [1], "float32") * np.float64(2), [2], expected)


@pytest.mark.library("dask")
def test_dask_computes_and_persists_wrapped_arrays(backend):
    import dask

    x = make(backend, VALUES) + 1
    computed, nested = dask.compute(x, {"twice": 2 * x})
    np.testing.assert_array_equal(unwrap(computed), VALUES + 1, strict=True)
    np.testing.assert_array_equal(unwrap(nested["twice"]), 2 * VALUES + 2, strict=True)
    (persisted,) = dask.persist(x)
    assert type(persisted) is Array
    assert len(unwrap(persisted).dask) == unwrap(x).npartitions
    assert_holds(backend, persisted, VALUES + 1)
    assert not dask.is_dask_collection(wrap(VALUES))


@pytest.mark.parametrize("is_pending", [False, True], ids=["computed", "perhaps pending"])
def test_threads_lose_no_write(backend, is_pending):
    x, interval = make(backend, np.zeros(24, "float32")), sys.getswitchinterval()
    x = x * 2 if is_pending else x

    def write(first):
        with backend.settings():
            for i in range(first, 24, 4):
                x[i] = make(backend, i, "float32") + 0 if i % 3 else float(i)

    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(write, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert_holds(backend, x, np.arange(24), "float32")


@pytest.mark.library("numpy")
@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"])
def test_in_place_operators_make_no_temporary(backend, name):
    update = getattr(operator, f"i{name}")
    values, other = np.random.default_rng(0).uniform(1, 2, (2, 2**21))
    x = wrap(values.copy())
    tracemalloc.start()
    update(x, wrap(other))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 4
    np.testing.assert_array_equal(unwrap(x), update(values, other))
