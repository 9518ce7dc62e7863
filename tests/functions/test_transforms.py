"""Every function under each compiler, vectoriser and abstract evaluator."""

import copy
import functools

import numpy as np
import pytest

from tests.harness.backends import amid_other_rows
from tests.harness.checks import (
    BATCH,
    assert_no_faults,
    compare,
    reference,
    supports,
    transform_faults,
    vmap_faults,
)
from tests.harness.samples import BY_PATH, CHAPTERS, accepted, case, inputs_for, sample_cases

DTYPES = ("float32", "uint32", "complex64", "int16", "bool")


def dtypes_for(backend, function):
    names = accepted(function, DTYPES)
    return names[:3] if backend.slow else names


def cases_for(backend, transform, chapter, seed=0):
    return [
        one
        for path, function in BY_PATH.items()
        if function.chapter == chapter and function.result != "metadata"
        for one in sample_cases(path, dtypes_for(backend, function), thin=True, seed=seed)
        if one.call.traceable and supports(backend, one) and backend.sweeps(transform, one)
    ]


@pytest.mark.parametrize("chapter", CHAPTERS)
@pytest.mark.sampled
def test_sample_calls(backend, transform, chapter):
    if transform == "vmap":
        rows = [cases_for(backend, transform, chapter, seed) for seed in range(BATCH)]
        faults = vmap_faults(backend, zip(*rows, strict=True))
    else:
        judge = functools.partial(compare, values=transform not in backend.shape_only_transforms)
        expectations = [(one, reference(one)) for one in cases_for(backend, transform, chapter)]
        faults = transform_faults(backend, transform, expectations, judge)
    assert_no_faults(faults)


@pytest.mark.library("torch", "jax", "mlx")
@pytest.mark.parametrize("source", range(BATCH))
def test_a_vmap_that_mixes_up_rows_is_noticed(backend, xp, source):
    def gives_one_row_for_all(function):
        mapped = backend.vmap(function)
        return lambda *arrays: [xp.stack([y[source, ...]] * BATCH) for y in mapped(*arrays)]

    broken = copy.copy(backend)
    broken.vmap = gives_one_row_for_all
    batch = [case("sin(x)", **inputs_for("float32", seed)) for seed in range(BATCH)]
    assert vmap_faults(backend, [batch]) == [None]
    assert " row " in vmap_faults(broken, [batch])[0]


def test_the_vmap_transform_gives_its_row_other_neighbours():
    def leaky_vmap(function):
        return lambda rows: [np.roll(function(rows)[0], 1, axis=0)]

    x = np.arange(3.0)
    (got,) = amid_other_rows(leaky_vmap, np.stack, np.flip)(lambda rows: [rows])(x)
    assert got.tolist() != x.tolist()


def test_functions_on_dtypes_and_shapes(backend, xp, transform):
    def function(x, n):
        assert xp.can_cast(x, xp.float64) and not xp.can_cast(xp.float64, x.dtype)
        assert xp.isdtype(n.dtype, ("bool", "unsigned integer"))
        assert xp.finfo(x).eps == xp.finfo(xp.float32).eps == 2**-23
        assert xp.iinfo(n).max == xp.iinfo(xp.uint16).max == 65535
        assert xp.result_type(x, 1.0) == xp.float32
        shape = xp.broadcast_shapes(x.shape, (2, 3))
        return [xp.broadcast_to(xp.astype(n, xp.result_type(n, xp.int8)), shape)]

    x, n = (backend.array(np.ones(3, dtype)) for dtype in ("float32", "uint16"))
    (result,) = backend.transforms[transform](function)(x, n)
    assert (result.dtype, tuple(result.shape)) == (xp.int32, (2, 3))


def test_asarray_of_traced_arrays_and_array_namespace(backend, transform):
    from arrayshim import array_namespace

    def function(x, y):
        return [array_namespace(x, y, 1.0, None).asarray([x, y])]

    values = np.asarray([[1, 2], [3, 4]], "float32")
    (result,) = backend.transforms[transform](function)(*map(backend.array, values))
    assert tuple(result.shape) == (2, 2)
    if transform not in backend.shape_only_transforms:
        np.testing.assert_array_equal(backend.to_numpy(result), values)
