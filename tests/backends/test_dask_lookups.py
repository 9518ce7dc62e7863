"""`take`, `isin` and `searchsorted` between arrays of many chunks each."""

import pickle

import numpy as np
import pytest

from tests.backends.test_dask import hidden
from tests.harness.backends.dask import chunked, chunks_from, no_compute

pytestmark = pytest.mark.library("dask")
ODD = [0.0, -0.0, np.inf, -np.inf, np.nan, np.nan]


@pytest.fixture(params=[(12, 30, False), (70, 11, False), (20, 20, True)], ids=str)
def cut(request):
    """Two ways to cut an array along an axis, at random: some chunks are empty."""
    rng, (first, second, is_unknown) = np.random.default_rng(0), request.param

    def into(count):
        def function(values, axis=0):
            chunks = [chunks_from([n // 2], n) for n in values.shape]
            size = values.shape[axis]
            chunks[axis] = chunks_from([7, 7, *rng.integers(0, size, count).tolist()], size)
            return hidden(values, tuple(chunks), [axis] * is_unknown)

        return function

    return into(first), into(second)


def check(backend, build, expected):
    with no_compute():
        result = pickle.loads(pickle.dumps(build()))
    assert any(layer.startswith("answer") for layer in result.dask.layers)
    np.testing.assert_array_equal(backend.to_numpy(result), expected, strict=True)


@pytest.mark.parametrize(("shape", "axis"), [((300,), 0), ((2, 300, 3), 1)])
def test_take(backend, xp, cut, shape, axis):
    rng = np.random.default_rng(1)
    x, indices = rng.random(shape), rng.integers(-300, 300, 500)
    given = cut[0](x, axis), cut[1](indices)
    check(backend, lambda: xp.take(*given, axis=axis), x.take(indices, axis))


def test_take_raises_out_of_bounds_and_keeps_a_mask(xp):
    import dask.array as da

    x = np.ma.masked_greater(np.arange(40.0), 30)
    table = da.from_array(x, chunks=2)
    for chunks in (2, 20):
        got = xp.take(table, chunked(np.arange(40)[::-1], chunks)).compute()
        assert got.tolist() == x[::-1].tolist()
        with pytest.raises(IndexError):
            xp.take(table, chunked(np.arange(41), chunks)).compute()


@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted(backend, xp, cut, side):
    rng = np.random.default_rng(2)
    table = np.sort([*rng.integers(-20, 20, 300), *ODD[:3], *[np.nan] * 30])
    wanted = np.reshape([*rng.integers(-25, 25, 294), *ODD], (150, 2))
    given = cut[0](table), cut[1](wanted)
    check(backend, lambda: xp.searchsorted(*given, side=side), table.searchsorted(wanted, side))


@pytest.mark.parametrize("dtypes", ["f4 f8", "i2 f4", "i8 u8", "c8 f8"])
def test_isin(backend, xp, cut, dtypes):
    rng = np.random.default_rng(3)
    wanted, pool = [rng.integers(0, 400, 300).astype(dtype) for dtype in dtypes.split()]
    if wanted.dtype.kind in "fc":
        wanted[:6], pool[:5] = ODD, ODD[1:]
    wanted = wanted.reshape(150, 2)
    given = cut[0](wanted), cut[1](pool)
    check(backend, lambda: xp.isin(*given), np.isin(wanted, pool))


@pytest.mark.parametrize("name", ["take", "isin", "searchsorted"])
def test_graphs_grow_almost_linearly(xp, name):
    def size(count):
        x = xp.arange(10 * count, chunks=10)
        dependencies = getattr(xp, name)(x, x).dask.get_all_dependencies()
        return len(dependencies) + sum(map(len, dependencies.values()))

    assert size(256) < 16 * size(32)  # pairs would make it 64 times
