"""What is peculiar to torch.compile. `test_transforms.py` sweeps the functions."""

import shutil

import numpy as np
import pytest
import scipy.special

from arrayshim import special
from tests.harness.backends.torch import require_dynamo
from tests.harness.processes import run_python
from tests.harness.samples import BY_PATH

pytestmark = [
    pytest.mark.library("torch"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning:torch"),
]
needs_inductor = pytest.mark.skipif(not shutil.which("c++"), reason="inductor needs a C++ compiler")


def test_functions_compile_one_by_one(backend, xp):
    """Functions that share a code object would exhaust the recompile limit at the ninth."""
    import torch

    torch.compiler.reset()
    x = backend.array(np.asarray([1, 2], "float32"))
    for path, function in BY_PATH.items():
        takes_floats = function.accepts in ("all", "numeric", "real", "floating", "real floating")
        if function.chapter == "elementwise" and len(function.operands) == 2 and takes_floats:
            compiled = torch.compile(getattr(xp, path), fullgraph=True, backend="eager")
            assert torch.equal(compiled(x, 2.0), getattr(xp, path)(x, 2.0)), path


@needs_inductor
def test_inductor(backend, xp):
    import torch

    def function(n, x):
        return xp.floor_divide(xp.add(n, 1), 7), xp.less(n, 5), xp.hypot(x, 4), xp.sign(x)

    n, x = np.asarray([2**32 - 2, 3], "uint32"), np.asarray([3, np.nan], "float32")
    results = torch.compile(function, fullgraph=True)(backend.array(n), backend.array(x))
    for got, right in zip(results, [(n + 1) // 7, n < 5, np.hypot(x, 4), np.sign(x)], strict=True):
        np.testing.assert_array_equal(backend.to_numpy(got), right, strict=True)


@needs_inductor
def test_inductor_takes_a_short_unsigned_constant(backend, xp):
    import torch

    compiled = torch.compile(lambda: xp.asarray([1, 2**32 - 1], dtype=xp.uint32), fullgraph=True)
    expected = np.asarray([1, 2**32 - 1], "uint32")
    np.testing.assert_array_equal(backend.to_numpy(compiled()), expected, strict=True)


@needs_inductor
def test_inductor_keeps_special_cases(backend, xp):
    """Some mends add or multiply by zero, which a compiler might take for doing nothing."""
    import torch

    require_dynamo()  # and the Inductor of 2.6 does drop a sign of zero

    def function(x, y):
        roots = xp.pow(x, 0.5), xp.pow(x, -0.5)
        sums = xp.add(0.0, x), xp.add(x, 0), xp.subtract(x, -0.0)
        return xp.floor_divide(x, y), xp.remainder(x, y), *sums, *roots

    values = np.asarray([0.0, -0.0, 4, -4, 0.25, np.inf, -np.inf, np.nan], "float32")
    x, y = (backend.array(grid.ravel()) for grid in np.meshgrid(values, values))
    compiled = torch.compile(function, fullgraph=True)(x, y)
    for got, right in zip(compiled, function(x, y), strict=True):
        assert list(map(repr, got.tolist())) == list(map(repr, right.tolist()))


@needs_inductor
def test_inductor_keeps_accuracy(backend, xp):
    import torch

    def function(x):
        return xp.expm1(x), xp.atanh(x), xp.acosh(x), xp.remainder(x, 0.1)

    x = np.tile(np.asarray([1e-20, -1e-5, 0.5, 1.5, -80, 80, 1e30], "float32"), 9)
    expected = np.expm1(x), np.atanh(x), np.acosh(x), np.remainder(x, 0.1)
    results = torch.compile(function, fullgraph=True)(backend.array(x))
    for got, right in zip(results, expected, strict=True):
        np.testing.assert_allclose(backend.to_numpy(got), right, rtol=1e-6)


@needs_inductor
def test_inductor_keeps_the_ends_of_the_error_function(backend):
    import torch

    require_dynamo()
    x = np.tile(np.asarray([1e-20, -1e-5, 0.5, 1 - 2**-23, 2**-24 - 1], "float32"), 13)
    compiled = torch.compile(lambda x: (special.erf(x), special.erfinv(x)), fullgraph=True)
    expected = scipy.special.erf(x.astype(float)), scipy.special.erfinv(x.astype(float))
    for got, right in zip(compiled(backend.array(x)), expected, strict=True):
        np.testing.assert_allclose(backend.to_numpy(got), right, rtol=1e-6)


@needs_inductor
def test_inductor_finds_the_extremes_of_a_few_bytes(backend, xp):
    import torch

    def function(xp, up, down):
        return xp.min(up), xp.argmin(up), xp.max(down), xp.argmax(down)

    up, down = np.arange(21, 3, -1, "uint8"), np.arange(-21, -3, 1, "int8")
    got = torch.compile(function, fullgraph=True)(xp, backend.array(up), backend.array(down))
    assert [x.item() for x in got] == list(function(np, up, down))


def chosen_by_size(xp, x):
    square = xp.matmul(x.mT, x)
    others = xp.vecdot(x[:, 0], x[:, 1]), xp.linalg.vector_norm(x, ord=1), xp.sinh(x)[0]
    return square, xp.matmul(x, square)[0], xp.linalg.svdvals(x)[0], *others


def test_a_path_chosen_by_size_is_chosen_again_for_another_size(backend, xp):
    import torch

    torch.compiler.reset()
    compiled = torch.compile(chosen_by_size, fullgraph=True, dynamic=True, backend="eager")
    for size in (5, 10**6, 10**6 + 3000):
        got = compiled(xp, xp.full((size, 2), 0.1))
        for a, b in zip(got, chosen_by_size(np, np.full((size, 2), 0.1)), strict=True):
            np.testing.assert_allclose(backend.to_numpy(a), b, 1e-4)


@pytest.mark.parametrize("strict", [True, False])
def test_a_path_chosen_by_size_limits_no_exported_size(xp, strict):
    import torch

    class Module(torch.nn.Module):
        def forward(self, x):
            return chosen_by_size(xp, x)

    shapes = ({0: torch.export.Dim("rows", min=3)},)
    torch.export.export(Module(), (xp.ones((5, 2)),), dynamic_shapes=shapes, strict=strict)


def test_transform_over_more_axes_than_mkl_takes(backend, xp):
    x = np.arange(256.0).reshape((2,) * 8)
    (result,) = backend.transforms["compile"](lambda x: [xp.fft.rfftn(x)])(backend.array(x))
    np.testing.assert_allclose(backend.to_numpy(result), np.fft.rfftn(x), atol=1e-9)


def test_complex_pinv_on_the_first_compiled_call(backend, xp):
    import torch

    z = np.asarray([[1 + 2j, 3j, 1], [2, 1 - 1j, 4j]])
    compiled = torch.compile(xp.linalg.pinv, fullgraph=True, backend="aot_eager")
    np.testing.assert_allclose(backend.to_numpy(compiled(backend.array(z))), np.linalg.pinv(z))


def test_array_namespace_compiles_once_and_quietly(backend):
    output = run_python("""
        import warnings, numpy, torch, torch._dynamo
        from arrayshim import array_namespace

        graphs = []

        def count(graph, inputs):
            graphs.append(graph)
            return graph

        @torch.compile(fullgraph=True, backend=count)
        def function(x):
            return array_namespace(x, 1.0).maximum(x, 2.0)

        x = torch.tensor([1.0, 3.0])
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            function(x)  # cold: arrayshim.torch is not imported yet
            function(x)
            array_namespace(x), array_namespace(numpy.ones(1)), array_namespace(numpy.float32(1))
            print(function(x).tolist(), len(graphs), [str(w.message) for w in caught])
    """)
    assert output.strip() == "[2.0, 3.0] 1 []"


def test_another_thread_may_import_while_it_compiles(backend):
    require_dynamo()
    run_python("""
        import itertools, sys, threading, time, numpy, torch, arrayshim

        def keep_importing():
            for count in itertools.count():
                sys.modules[f"another_{count}"] = sys
                time.sleep(0.002)

        @arrayshim.portable
        def function(x):
            xp = arrayshim.array_namespace(x, 2)
            return xp.full(2, 3.0) + xp.asarray([1.0, 2.0]) * x[0]

        function(torch.ones(2))
        compiled = torch.compile(function, fullgraph=True, backend="eager")
        sys.setswitchinterval(1e-4)
        threading.Thread(target=keep_importing, daemon=True).start()
        assert compiled(torch.ones(2)).tolist() == [4, 5]
    """)
