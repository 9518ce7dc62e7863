"""A compiled or exported function gives what the eager one does."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from arrayshim import Spec, infer
from tests.harness.dynamic import mlx_export, torch_export

MATRIX = np.random.default_rng(0).normal(size=(2, 40, 40))


def _jax_export(function, shape, dtype):
    import jax

    spec = jax.ShapeDtypeStruct(jax.export.symbolic_shape(shape), dtype)
    return jax.export.export(jax.jit(function))(spec).call


@pytest.mark.library("torch", "mlx", "jax")
@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize("rows", [1, 2])
def test_a_product_of_symbolic_length_does_not_drift(backend, xp, dtype, rows):
    def products(x):
        turned = xp.matrix_transpose(x)
        return [xp.matmul(x, turned), xp.vecdot(x, x), xp.tensordot(x, turned, axes=1)]

    short, long = [backend.array(np.full((rows, n), 0.1, dtype)) for n in (5, 10**6)]
    if backend.library == "jax":
        exported = _jax_export(products, f"{rows}, n", dtype)
    elif backend.library == "mlx":
        exported = mlx_export(products, [short])
    else:
        exported = torch_export(products, [short])
    for got in exported(long):
        assert_allclose(backend.to_numpy(got), 1e4, 1e-4)


@pytest.mark.library("jax")
@pytest.mark.parametrize("offset", [0, 1, -2])
def test_a_trace_of_symbolic_size(backend, xp, offset):
    x = MATRIX[0, :3, :4]
    exported = _jax_export(lambda x: xp.linalg.trace(x, offset=offset), "m, n", "float64")
    assert_allclose(exported(x), np.trace(x, offset))


@pytest.mark.library("tensorflow")
def test_xla_decomposes_to_double_precision(backend, xp):
    def results(x, tall):
        values, vectors = xp.linalg.eigh(x)
        u, singular, vh = xp.linalg.svd(tall, full_matrices=False)
        return (
            (vectors * values[:, None]) @ xp.matrix_transpose(vectors),
            xp.linalg.eigvalsh(x),
            (u * singular[:, None]) @ vh,
            xp.linalg.pinv(tall),
        )

    x, tall = MATRIX + MATRIX.mT, MATRIX[..., :30]
    x[1] = np.diag(np.arange(40) % 3 - 1)  # whose eigenvalues repeat, and pair up in size
    got = backend.compilers["xla"](results)(backend.array(np.tril(x)), backend.array(tall))
    for one, right in zip(got, [x, np.linalg.eigvalsh(x), tall, np.linalg.pinv(tall)], strict=True):
        assert_allclose(one, right, 0, 1e-11)
    with pytest.raises(NotImplementedError, match="complex128"):
        backend.compilers["xla"](xp.linalg.eigh)(backend.array(x + 0j))


@pytest.mark.library("numpy", "torch", "jax", "tensorflow", "mlx", "dask")
def test_hermitian_functions_read_one_triangle_of_a_square(backend, xp):
    x, row = np.array([[4.0, 9], [1, 3]]), backend.array(np.ones((1, 3)))
    for name in "eigvalsh", "cholesky":
        got = getattr(xp.linalg, name)(backend.array(x))
        assert_allclose(backend.to_numpy(got), getattr(np.linalg, name)(x))
    for function in xp.linalg.eigh, xp.linalg.eigvalsh, xp.linalg.cholesky:
        with pytest.raises((ValueError, RuntimeError)):
            function(row)


@pytest.mark.library("torch", "tensorflow")
def test_infer_sees_past_a_trial_that_overflows(xp):
    spec = Spec((None,) * 4, "float32")
    assert infer(lambda x, y: (x + y)[100:], spec, spec, xp=xp).shape == (None,) * 4


@pytest.mark.library("torch")
def test_a_search_reads_little_of_its_table(xp):
    import torch
    from torch.utils._python_dispatch import TorchDispatchMode

    class Largest(TorchDispatchMode):
        sizes = ()

        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            result = operator(*args, **kwargs or {})
            self.sizes += (getattr(result, "numel", lambda: 1)(),)
            return result

    table, one = torch.arange(1e5), torch.tensor([1.5, np.nan])
    with Largest() as seen:
        assert xp.searchsorted(table, one).tolist() == [2, 10**5]
    assert max(seen.sizes) <= 2
