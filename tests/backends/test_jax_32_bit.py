"""JAX in its default mode, with x64 off. The other tests turn it on."""

import array
import functools

import numpy as np
import pytest

from arrayshim._core.lattice import NARROWED, STANDARD
from tests.harness.checks import assert_no_faults, compare, reference, transform_faults
from tests.harness.samples import BY_PATH, CALLS, accepted, case, inputs_for

pytestmark = [pytest.mark.library("jax"), pytest.mark.filterwarnings("error::UserWarning")]


@pytest.fixture(autouse=True)
def x64_off(backend):
    import jax

    with jax.enable_x64(False):
        yield


def test_inspection_follows_the_setting(xp):
    import jax

    info = xp.__array_namespace_info__()
    for x64, bits in [(False, 32), (True, 64), (False, 32)]:
        with jax.enable_x64(x64):
            assert set(info.dtypes()) == {name for name in STANDARD if x64 or name not in NARROWED}
            assert {kind: np.dtype(d).name for kind, d in info.default_dtypes().items()} == {
                "real floating": f"float{bits}",
                "complex floating": f"complex{2 * bits}",
                "integral": f"int{bits}",
                "indexing": f"int{bits}",
            }
            assert xp.asarray(1.0).dtype == info.default_dtypes()["real floating"]
            mixed = xp.add(xp.ones(1, dtype=xp.uint32), xp.ones(1, dtype=xp.int8))
            assert mixed.dtype == xp.result_type(xp.uint32, xp.int8) == getattr(xp, f"int{bits}")


def narrowed(x):
    return x.astype(NARROWED.get(x.dtype.name, x.dtype))


def test_every_function_works_without_a_warning(backend, xp):
    def judge(one, got, expected):
        return compare(one, got, list(map(narrowed, expected)))

    traced, faults = [], []
    for path, function in BY_PATH.items():
        order = ["uint8", "float32"] if function.result == "accumulated" else ["float32", "int16"]
        dtype = accepted(function, [*order, "complex64", "bool"])[0]
        one = case(CALLS[path][0].text, **inputs_for(dtype))
        if not one.call.traceable:
            result = one.call.run(xp, *map(backend.array, one.inputs.values()))
            got = result if isinstance(result, tuple) else [result]
            faults.append(judge(one, list(map(backend.to_numpy, got)), reference(one)))
        elif function.result != "metadata":
            traced.append((one, reference(one)))
    assert_no_faults(faults + transform_faults(backend, "jit", traced, judge))


def test_no_integer_wraps_on_the_way_in(xp):
    big = 2**40 + 5
    host = np.array([big])
    sources = [big, [big], host, [host], host[0], memoryview(host), array.array("q", [big])]
    attempts = [functools.partial(xp.asarray, source) for source in sources]
    for attempt in [*attempts, lambda: xp.from_dlpack(host), lambda: xp.full(1, host[0])]:
        with pytest.raises(OverflowError):
            attempt()


@pytest.mark.parametrize("bounds", [(250, 260), (257,), (-1, 3), (np.int32(250), 260)])
@pytest.mark.parametrize("dtype", [np.uint8, "uint8"])
def test_arange_does_not_wrap(xp, bounds, dtype):
    with pytest.raises(OverflowError, match="uint8"):
        xp.arange(*bounds, dtype=dtype)


def test_sizes_may_be_symbolic(xp):
    import jax

    (n,) = jax.export.symbolic_shape("n")

    def results(x):
        count = x.shape[0]
        return [
            xp.arange(1, count + 1),
            xp.tile(x, (count, 1)),
            xp.clip(x, 0, count),
            xp.cumulative_sum(x, axis=0, include_initial=True),
            xp.tensordot(x, x, axes=((0,), (0,))),
        ]

    found = jax.eval_shape(results, jax.ShapeDtypeStruct((n, 3), "float32"))
    assert [x.shape for x in found] == [(n,), (n * n, 3), (n, 3), (n + 1, 3), (3, 3)]
