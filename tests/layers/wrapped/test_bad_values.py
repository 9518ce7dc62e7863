"""A bad value raises when code is eager, and on Dask when it is computed."""

import pickle
import threading

import numpy as np
import pytest

from arrayshim import AutoCastVariable, extra, narrow, random, to_numpy, unwrap, wrap, wrapped
from arrayshim.transforms import jit
from tests.harness.verdicts import assert_all_hold, evaluate, refusal_verdict

# `i` holds 0 and 3, `n` -1 and 1, and `u` the largest uint64. Each is yet to be computed.
MISTAKES = {
    IndexError: [
        *["x[i]", "x[i - 4]", "x[i[1]]", "x[[3]]", "x[np.array([-4])]", "x[u]", "x[[2**64 - 1]]"],
        *["m[:, i]", "m[i, n]", "m[i[1]][0]", "x[::-1][i]", "x[np.uint64([2**64 - 1])]"],
        *["x[i] = 0; x", "x[[3]] = 0; x", "x[u] = 0; x", "m[0, i] += 1; m", "x[i[1]] = 0; x"],
        *["xp.take(x, i)", "xp.take(m, i, axis=-1)", "xp.take(x, u)", "xp.take_along_axis(x, i)"],
        *["native.take(unwrap(x), unwrap(i))", "native.take(unwrap(x), unwrap(u))"],
        *["native.take_along_axis(unwrap(x), unwrap(u))", "narrow(xp).take(x, i)"],
        *["extra.at(x)[i].add(1.0)", "extra.at(x)[u].set(1.0)", "extra.at(m)[0, i].max(1.0)"],
        *["extra.segment_sum(x[:2], i, num_segments=3)", "variable(x).scatter_add(i, 1.0)"],
    ],
    ValueError: [
        *["i ** -1", "i ** n", "2 ** n", "i **= n; i", "xp.pow(i, n)", "narrow(xp).pow(i, -1)"],
        *["native.pow(unwrap(i), unwrap(n))", "extra.bincount(n, length=2)"],
        *["extra.quantile(x, x)", "extra.interp(x, -x, x)", "extra.histogram(x, -x).counts"],
        *["extra.average(x[:2], weights=n)", "extra.at(x)[x > 1].set(x)"],
        *["extra.quantile(x, 0.5, weights=-x, method='inverted_cdf')", "xp.repeat(x[:2], n)"],
        *["random.bernoulli(key, x)", "random.choice(key, 3, p=-x)"],
        *["random.integers(key, 2, i, 1)"],
    ],
    OverflowError: ["narrow(xp).positive(i * 2**40)", "narrow(xp).sum(i * 0 + 2**30)"],
}


@pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx", "dask", "cupy")
@pytest.mark.parametrize("kind", MISTAKES)
def test_mistakes(backend, kind):
    def run(text):
        data = {"x": np.float32([1, 2, 3]), "m": np.eye(3, dtype="float32")}
        data |= {"i": np.int64([0, 3]), "n": np.int64([-1, 1]), "u": np.uint64([2**64 - 1])}
        arrays = {name: +wrap(backend.array(values)) for name, values in data.items()}
        xp = wrapped(backend.xp)
        tools = {"extra": extra, "random": random, "narrow": narrow, "unwrap": unwrap}
        tools |= {"variable": AutoCastVariable, "key": random.key(0, xp=xp), "native": backend.xp}
        return evaluate(text, xp=xp, **arrays, **tools)

    assert_all_hold(
        refusal_verdict(backend, text, lambda text=text: run(text), kind) for text in MISTAKES[kind]
    )


def test_a_negative_shift_moves_every_bit_out(backend):
    x, counts = [wrap(backend.array(np.int32(values))) for values in ([5, -5], [-1, -33])]
    assert (to_numpy(x << counts).tolist(), to_numpy(x >> counts).tolist()) == ([0, 0], [0, -1])


@pytest.mark.library("jax", "mlx", "cupy")
@pytest.mark.parametrize("text", ["x // 0", "x % 0", "x //= 0; x"])
def test_division_by_the_number_zero(backend, text):
    with pytest.raises(ZeroDivisionError):
        evaluate(text, x=wrap(backend.array(np.int32([5]))))


@pytest.mark.library("jax")
def test_an_int64_never_wraps_without_x64(backend, xp):
    import jax

    far, near = np.int64([2**32 + 1]), np.int64([7])
    stored = [pickle.dumps(wrap(backend.array(values))) for values in (far, near)]
    calls = ["xp.negative(n)", "xp.add(one, n[0])", "xp.concat([one, n])", "xp.clip(one, max=n)"]
    calls += ["xp.sort(n)", "xp.where(one > 0, n, 0)", "xp.take(one, n)", "wrap(one) + n[0]"]
    calls += ["xp.asarray([n[0]])", "xp.full(2, n[0])", "xp.full_like(one, n[0])"]
    with jax.enable_x64(False):
        one = jax.numpy.ones(1, "int32")
        assert_all_hold(
            refusal_verdict(
                backend,
                text,
                lambda t=text: evaluate(t, xp=xp, n=far, one=one, wrap=wrap),
                OverflowError,
            )
            for text in calls
        )
        with pytest.raises(OverflowError):
            pickle.loads(stored[0])
        assert pickle.loads(stored[1]).tolist() == xp.positive(near).tolist() == [7]
    assert pickle.loads(stored[0]).tolist() == far.tolist()


@pytest.mark.library("torch")
@pytest.mark.parametrize("compiler", ["jit", "export"])
def test_a_trace_in_another_thread_turns_off_no_check(backend, xp, compiler):
    import torch

    has_begun, may_end = threading.Event(), threading.Event()

    class Slow(torch.nn.Module):
        def forward(self, x):
            has_begun.set()
            may_end.wait(60)
            raise KeyError  # which spares the compiler

    def trace():
        with pytest.raises(KeyError):
            x = xp.ones(1)
            jit(Slow().forward)(x) if compiler == "jit" else torch.export.export(Slow(), (x,))

    (thread := threading.Thread(target=trace)).start()
    try:
        assert has_begun.wait(60)
        with pytest.raises(IndexError):
            extra.at(xp.ones(3))[xp.asarray([7])].add(1.0)
        with pytest.raises(OverflowError):
            narrow(xp).positive(xp.asarray([2**40]))
    finally:
        may_end.set()
        thread.join()


@pytest.mark.library("mlx")
def test_a_check_cuts_no_gradient(backend, xp):
    import mlx.core as mx

    def outer(a):
        slope = wrap(mx.grad(lambda y: mx.sum((y - a) ** 2))(a * 3))
        return unwrap(slope[wrapped(xp).argmax(slope)])

    assert mx.grad(outer)(xp.asarray([1.0, 2.0])).tolist() == [0, 4]


@pytest.mark.library("torch")
@pytest.mark.parametrize(
    "text",
    ["x == x.shape[0]", "len(x) != x", "x < x.size", "x == n", "x >= t", "x == extra.shape(x)[0]"],
)
def test_sizes_and_numbers_compare_under_torch_compile(backend, xp, text):
    import torch

    from arrayshim import portable
    from tests.harness.backends.torch import require_dynamo

    require_dynamo()
    torch.compiler.reset()
    function = eval(f"lambda x, n, t: {text}", {"extra": extra})
    compiled = torch.compile(portable(function), backend="eager", fullgraph=True)
    for size in (3, 5, 6):
        x = np.arange(size) + 2
        assert (
            compiled(backend.array(x), size, size - 0.5).tolist()
            == function(x, size, size - 0.5).tolist()
        )


@pytest.mark.library("mlx", "torch")
def test_an_index_is_checked_though_nothing_is_selected(backend):
    xp = wrapped(backend.xp)
    for x, start in ((xp.ones((2, 0)), ()), (xp.ones((2, 2)), (slice(0),))):
        index = xp.asarray([2])
        key = (*start, index) if start else index
        with pytest.raises(IndexError):
            x[key]
        with pytest.raises(IndexError):
            x[key] = 1
        index -= 1
        assert x[key].size == 0
