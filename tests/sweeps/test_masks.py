"""What a mask hides reaches no result: every function honours it, or refuses it."""

import functools
import pickle

import numpy as np
import pytest

from arrayshim import array_namespace, extra, move_to, narrow, to_numpy, unwrap, wrap, wrapped
from tests.harness.samples import BY_PATH, CALLS, accepted, inputs_for
from tests.harness.verdicts import assert_all_hold, evaluate


def hiding(values, filler):
    """With its second element, or its only one, masked, and `filler` beneath the mask."""
    data, mask = values.copy(), np.zeros(values.shape, bool)
    data.flat[min(1, values.size - 1)], mask.flat[min(1, values.size - 1)] = filler, True
    return np.ma.array(data, mask=mask)


def held(backend, values):
    if backend.library == "numpy":
        return values
    import dask.array as da

    return da.from_array(values, chunks=2)


def shown(result):
    """Each array of a result, with None where it is masked."""
    if isinstance(result, tuple | list):
        return [shown(part) for part in result]
    result = unwrap(result)
    result = result.compute() if hasattr(result, "dask") else result
    return repr(np.ma.asanyarray(result).tolist())


def verdict(label, run, fillers):
    try:
        first, second = [shown(run(filler)) for filler in fillers]
    except TypeError as error:
        return None if "mask" in str(error) else f"{label} does not name the mask: {error}"
    except Exception as error:
        return f"{label} raises {error!r:.150}"
    return None if first == second else f"{label} shows what is hidden"


@pytest.mark.library("numpy", "dask")
@pytest.mark.parametrize("layer", [lambda xp: xp, wrapped], ids=["native", "wrapped"])
def test_each_function(backend, xp, layer):
    def verdicts(call, name):
        inputs = {key: inputs_for(name)[key] for key in call.names}
        arrays = [key for key, x in inputs.items() if isinstance(x, np.ndarray) and x.size]
        for masked in arrays:

            def run(filler, masked=masked):
                given = inputs | {key: held(backend, inputs[key]) for key in arrays}
                given[masked] = held(backend, hiding(inputs[masked], filler))
                return call.run(layer(xp), **given)

            fillers = (0, 1) if inputs[masked].dtype.kind != "f" else (-0.25, 77.5)
            yield verdict(f"{call.text} with `{masked}` masked", run, fillers)

    found = []
    for path, function in BY_PATH.items():
        if function.result != "metadata" and not path.startswith("empty"):
            name = "float64" if "float64" in accepted(function) else accepted(function)[-1]
            found += [one for call in CALLS[path] for one in verdicts(call, name)]
    assert len(found) > 400
    assert_all_hold(found)


STATEMENTS = [
    *["y[...] = x; y", "y[1:] = x[1:]; y", "y += x; y", "y[y > 0] = x; y", "y[[0, 1, 2]] = x; y"],
    *["y[xp.astype(x > 1, xp.int64)]", "y[x > 1]", "y[x > 1] = 0; y", "x[[0, 1]]", "x[::-1]"],
    *["x[0] = 1; x", "x += y; x", "x @ y", "x[1].item()", "float(x[1])", "np.asarray(x)"],
    *["np.from_dlpack(x)", "np.sin(x)", "xp.asarray([x, x])", "pickle.loads(pickle.dumps(x))"],
    *["extra.median(x)", "narrow(xp).asarray(x)", "narrow(xp).concat([x, x])", "round(x, 1)"],
]


@pytest.mark.library("numpy", "dask")
def test_statements(backend):
    def run(text, filler):
        x, y = [wrap(held(backend, z)) for z in (hiding(np.ones(3), filler), np.ones(3))]
        tools = {"extra": extra, "narrow": narrow, "pickle": pickle}
        return evaluate(text, x=x, y=y, xp=array_namespace(x), **tools)

    assert_all_hold(
        verdict(text, lambda filler, text=text: run(text, filler), (-0.25, 77.5))
        for text in STATEMENTS
    )


@pytest.mark.parametrize(
    "text",
    [
        *["xp.asarray(x)", "xp.asarray([x, x])", "xp.from_dlpack(x)", "wrapped(xp).asarray(x)"],
        *["wrapped(xp).asarray(wrap(x))", "narrow(xp).asarray(x)", "move_to(x, xp)"],
        *["xp.asarray(lazy)", "xp.negative(x)", "wrapped(xp).ones(3)[x > 1]"],
    ],
)
def test_conversions(backend, xp, text):
    def run(filler):
        x = hiding(np.ones(3, "float32"), filler)
        lazy = pytest.importorskip("dask.array").from_array(x) if "lazy" in text else None
        layers = {"wrapped": wrapped, "wrap": wrap, "narrow": narrow, "move_to": move_to}
        result = unwrap(evaluate(text, xp=xp, x=x, lazy=lazy, **layers))
        return result if hasattr(result, "dask") else to_numpy(result)

    fault = verdict(text, run, (-0.25, 77.5))
    takes_no_numpy = "negative" in text and backend.library not in ("numpy", "dask", "jax")
    assert not fault or (takes_no_numpy and "hidden" not in fault), fault


@pytest.mark.library("dask")
def test_a_mask_that_the_graph_does_not_declare(backend, xp):
    import dask
    import dask.array as da

    def run(call, filler):
        return call(da.from_delayed(dask.delayed(hiding(np.ones(3), filler)), (3,), "float64"))

    calls = [to_numpy, extra.median, xp.linalg.vector_norm, xp.fft.fft, xp.cumulative_sum, xp.sum]
    assert_all_hold(verdict(f.__name__, functools.partial(run, f), (-0.25, 77.5)) for f in calls)


@pytest.mark.library("numpy")
def test_a_mask_that_hides_nothing_is_taken(backend, xp):
    x = np.ma.array([3.0, 4.0], mask=False)
    assert xp.linalg.vector_norm(x) == 5 and xp.concat([x, x]).tolist() == [3, 4, 3, 4]
