"""What is particular to MLX: laziness, float64, accuracy, devices and its transforms' gaps."""

import copy
import itertools
import math
import pickle

import numpy as np
import pytest

from arrayshim import device, to_numpy, unwrap, wrap, wrapped
from tests.harness.checks import arguments, assert_no_faults, compare, outputs, reference, supports
from tests.harness.dynamic import mlx_export
from tests.harness.processes import run_python
from tests.harness.samples import BY_PATH, CHAPTERS, accepted, sample_cases

pytestmark = pytest.mark.library("mlx")
mx = pytest.importorskip("mlx.core")


def traceable_cases(backend, chapter, dtypes):
    return [
        one
        for path, function in BY_PATH.items()
        if function.chapter == chapter and function.result != "metadata"
        for one in sample_cases(path, accepted(function, dtypes))
        if one.call.traceable and supports(backend, one, reference(one))
    ]


# Laziness and transforms


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_nothing_is_evaluated(backend, xp, chapter):
    for one in traceable_cases(backend, chapter, ("float32", "int16", "complex64", "bool")):
        given = [mx.stack([x])[0] if backend.is_native(x) else x for x in arguments(backend, one)]
        one.call.run(xp, *given)
        if one.call.path in ("take", "take_along_axis", "pow"):  # integers are read to check them
            given = [
                x for x in given if backend.is_native(x) and x.dtype in (xp.float32, xp.complex64)
            ]
        assert not any(xp.__backend__.has_values(x) for x in given if backend.is_native(x)), one


EVALUATING = {
    "nonzero": lambda xp, x: xp.nonzero(x)[0],
    "unique": lambda xp, x: xp.unique_values(x),
    "repeat": lambda xp, x: xp.repeat(x, x[0, ...]),
    "mask": lambda xp, x: unwrap(wrap(x)[x > 0]),
}


@pytest.mark.parametrize("name", EVALUATING)
@pytest.mark.parametrize("tracer", ["compile", "vmap"])
def test_data_dependent_shapes_explain_themselves(xp, name, tracer):
    with pytest.raises(ValueError, match="has to evaluate"):
        getattr(mx, tracer)(lambda x: EVALUATING[name](xp, x))(xp.asarray([[1], [2]]))


def test_gradient_through_a_mask(xp):
    gradient = mx.grad(lambda x: xp.sum(unwrap(wrap(x)[x > 0] ** 2)))(xp.asarray([-1.0, 3.0]))
    assert gradient.tolist() == [0, 6]


@pytest.mark.parametrize("shape", [(), (1,)])
def test_native_operators_take_a_wrapped_array_whole(xp, shape):
    x, target = xp.full(shape, 1 / 3, dtype=xp.float64), xp.zeros(1, dtype=xp.float64)
    assert mx.grad(lambda a: xp.sum(unwrap(a * wrap(a))))(x).item() == 2 / 3
    assert (x + wrap(x)).dtype == xp.float64
    target[:] = wrap(x)
    assert target.item() == 1 / 3
    host = np.zeros(1, complex)
    host[0] = wrap(xp.reshape(x, ()))
    assert host[0] == 1 / 3


def mapped_fault(backend, one, position, vmap=mx.vmap):
    """Map over the last axis of one argument, and leave the others unmapped."""
    given = arguments(backend, one)

    def function(x):
        return outputs(one.call.run(backend.xp, *given[:position], x, *given[position + 1 :]))

    row = given[position]
    other = row.reshape(-1)[::-1].reshape(row.shape)  # reversed, it is as valid an argument
    results = vmap(function, in_axes=-1)(mx.stack([other, other, other, row, other], axis=-1))
    return compare(one, [backend.to_numpy(x[3]) for x in results], reference(one))


def test_a_vmap_that_mixes_up_rows_is_noticed(backend):
    def shifting(function, in_axes):
        return lambda x: mx.vmap(function, in_axes)(mx.roll(x, 1, in_axes))

    one = next(sample_cases("sin", ["float32"]))
    assert mapped_fault(backend, one, 0, shifting) and not mapped_fault(backend, one, 0)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_vmap_over_each_argument_alone(backend, chapter):
    assert_no_faults(
        mapped_fault(backend, one, position)
        for one in traceable_cases(backend, chapter, ("float32", "int32", "complex64", "bool"))
        for position, value in enumerate(one.inputs.values())
        if isinstance(value, np.ndarray)
    )


def test_vmap_of_indexing(xp):
    def function(x, rows):
        y = wrap(x)[::-1, wrap(rows)]
        y[wrap(rows), 0] = -1
        y[0, ::-2] = wrap(rows)[:1]
        return unwrap(y)

    x, rows = np.arange(36).reshape(4, 3, 3), np.array([[0, 2], [1, -1], [2, 0], [-2, 0]])
    for axes in [(0, 0), (0, None), (None, 0)]:
        given = [v if axis == 0 else v[0] for v, axis in zip((x, rows), axes, strict=True)]
        expected = [
            function(*[v[i * (axis == 0)].copy() for v, axis in zip((x, rows), axes, strict=True)])
            for i in range(4)
        ]
        got = mx.vmap(function, axes)(*map(xp.asarray, given))
        np.testing.assert_array_equal(to_numpy(got), expected)


def test_special_scalars_in_fused_kernels(xp):
    negated = mx.compile(lambda x: xp.multiply(xp.abs(x), -0.0))(xp.ones(1))
    assert math.copysign(1, negated.item()) == -1
    masked = mx.compile(lambda z: xp.where(z == 1j, math.nan, z))(xp.asarray([1j, 2j]))
    assert xp.isnan(masked).tolist() == [True, False]


def test_repr_evaluates_unless_traced(xp):
    assert "[2, 3]" in repr(wrap(xp.asarray([1, 2])) + 1)
    shown = []
    mx.vmap(lambda x: shown.append(repr(wrap(x))) or x)(xp.ones((2, 3)))
    assert shown == ["Array(..., shape=(3,), dtype=float32, backend=MLX)"]


# Each depends on the vectors of a decomposition, but not on their free signs.
def _svd(xp, x, full):
    u, s, vh = xp.linalg.svd(x, full_matrices=full)
    k = s.shape[-1]
    parts = [(u[:, :k] * s**2) @ vh[:k], u[:, k:] @ xp.conj(u[:, k:]).T, xp.conj(vh[k:]).T @ vh[k:]]
    return xp.concat([*parts, xp.abs(u[:, :k]), xp.abs(vh[:k])], axis=None)


def _qr(xp, x, mode):
    (q, r), k = xp.linalg.qr(x, mode=mode), min(x.shape)
    return xp.concat([xp.abs(q[:, :k]), xp.abs(r) ** 2, q[:, k:] @ xp.conj(q[:, k:]).T], axis=None)


def _eig(xp, x):
    values, vectors = xp.linalg.eig(x[:2, :2])
    return xp.abs(vectors) @ xp.abs(values)


def _hermitian(xp, x):
    return x @ xp.conj(x).T + xp.eye(x.shape[0], dtype=x.dtype)


DECOMPOSED = {
    "reduced svd": lambda xp, x: _svd(xp, x, False),
    "full svd": lambda xp, x: _svd(xp, x, True),
    "reduced qr": lambda xp, x: _qr(xp, x, "reduced"),
    "complete qr": lambda xp, x: _qr(xp, x, "complete"),
    "eig": _eig,
    "eigh": lambda xp, x: xp.abs(xp.linalg.eigh(_hermitian(xp, x[:2, :]))[1]),
    "cholesky": lambda xp, x: xp.linalg.cholesky(_hermitian(xp, x), upper=True),
    "solve": lambda xp, x: xp.linalg.solve(_hermitian(xp, x), x),
    "pinv": lambda xp, x: xp.linalg.pinv(x),
    "det": lambda xp, x: xp.linalg.det(x[:2, :2]),
    "singular det": lambda xp, x: xp.linalg.det(xp.stack([x[0, :2], x[1, :2] - x[1, :2] + 0])),
    "slogdet": lambda xp, x: xp.stack(list(xp.linalg.slogdet(x[:2, :2]))),
}


@pytest.mark.parametrize("name", DECOMPOSED)
def test_derivatives_of_decompositions(xp, name):
    """Forward and reverse mode against central differences of NumPy's results."""
    from arrayshim import numpy as oracle

    rng = np.random.default_rng(0)
    for shape, dtype in itertools.product([(4, 2), (2, 4), (3, 3)], ["float64", "complex64"]):
        x, direction = rng.normal(size=(2, *shape)) + 1j * rng.normal(size=(2, *shape))
        x, direction = (x.real, direction.real) if dtype == "float64" else (x, direction)
        ends = [DECOMPOSED[name](oracle, x + step * direction) for step in (1e-6, -1e-6)]
        weights = rng.normal(size=ends[0].shape)
        expected = np.sum(weights * (ends[0] - ends[1]).real) / 2e-6

        def loss(x, weights=weights):
            return xp.sum(xp.multiply(xp.real(DECOMPOSED[name](xp, x)), xp.asarray(weights)))

        at, along = (xp.asarray(v.astype(dtype)) for v in (x, direction))
        reverse = np.sum(to_numpy(mx.grad(loss)(at)).conj() * direction).real
        forward = mx.jvp(loss, [at], [along])[1][0].item()
        tolerance = 1e-6 if dtype == "float64" and name != "eig" else 1e-3
        assert [reverse, forward] == pytest.approx([expected] * 2, tolerance, tolerance), shape


def test_rules_survive_vmap_in_either_order(xp):
    """Each of these is lost, or wrong, with MLX's own derivative."""
    x = xp.asarray([[1e25, 2e25], [3e25, 4e25]])
    cases = [
        (xp.asinh, 1 / to_numpy(x)),
        (lambda v: xp.divide(1e25, v), -(1e25 / to_numpy(x)) / to_numpy(x)),
        (lambda v: xp.atan2(v, 1e25), 1e-25 / (1 + (to_numpy(x) / 1e25) ** 2)),
        (lambda v: xp.imag(xp.__backend__.complex(v, 2 * v)), 2),
        (lambda v: xp.full_like(v, v[0]), [[2, 0], [2, 0]]),
    ]
    for function, expected in cases:
        found = [
            mx.grad(lambda v, f=function: xp.sum(mx.vmap(f)(v)))(x),
            mx.vmap(mx.grad(lambda v, f=function: xp.sum(f(v))))(x),
        ]
        for gradient in found:
            np.testing.assert_allclose(to_numpy(gradient), expected, rtol=1e-5)


def test_forward_mode_has_the_mended_derivatives(xp):
    def tangent(function, *values):
        x = xp.asarray(values)
        return mx.jvp(function, [x], [xp.ones_like(x)])[1][0].tolist()

    assert tangent(lambda v: xp.divide(1e25, v), 1e25) == pytest.approx([-1e-25], 1e-5, 0)
    assert tangent(xp.expm1, -30.0) == pytest.approx([math.exp(-30)], 1e-5, 0)
    assert tangent(xp.cumulative_prod, 2.0, 0.0, 3.0, 0.0, 5.0) == [1, 2, 6, 0, 0]
    assert tangent(xp.prod, 2.0, 0.0, 3.0) == 6


def test_half_precision_quotients_have_a_gradient(xp):
    divisor = xp.asarray(400.0, dtype=xp.float16)
    assert mx.grad(lambda v: xp.divide(800.0, v))(divisor).item() == pytest.approx(-0.005, 2e-3)


FOLLOWING_SIZES = [
    *["xp.mean(x, axis=0)", "xp.std(x, correction=1)", "xp.linalg.vector_norm(x)", "xp.tril(x)"],
    *["xp.sum(x * 1j)", "xp.full_like(x, 2.5)", "xp.reshape(x, (-1,))", "xp.divide(1.0, x + 1)"],
    *["xp.cumulative_sum(x, axis=1, include_initial=True)", "xp.hypot(x, x)", "xp.abs(x * 1j)"],
    *["xp.take_along_axis(x, xp.argsort(-x), axis=1)", "xp.tensordot(x, x, axes=([0], [0]))"],
    *["xp.var(xp.astype(x, xp.float64))", "unwrap(wrap(x)[..., None] + 1)"],
]
HOLDING_SIZES = [
    *["xp.flip(x)", "xp.roll(x, 1)", "xp.sort(x, descending=True)", "xp.diff(x)", "xp.fft.fft(x)"],
    *["xp.repeat(x, 2)", "xp.tile(x, (2, 1))", "xp.linalg.trace(x)", "xp.linalg.svdvals(x)"],
    *["xp.argsort(x, descending=True)", "unwrap(wrap(x)[::-1, :])", "unwrap(wrap(x)[-1, :])"],
    *["unwrap(wrap(x)[:2, :])", "xp.tensordot(x, x)", "xp.fft.fftshift(x)", "xp.unstack(x)[-1]"],
]


@pytest.mark.parametrize("traced_at", [(1, 1), (2, 3), (0, 3)])
def test_shapeless_graphs_follow_sizes_or_refuse(xp, traced_at):
    """At sizes of 0 and 1, many steps do nothing, and would be left out of the graph."""
    from arrayshim import numpy as oracle

    host, faults = np.arange(20, dtype="float32").reshape(4, 5), []
    for text in FOLLOWING_SIZES + HOLDING_SIZES:
        function = eval(f"lambda xp, x: {text}")
        try:
            graph = mlx_export(lambda x, f=function: [f(xp, x)], [xp.ones(traced_at)])
            got = to_numpy(graph(xp.asarray(host))[0])
        except (ValueError, IndexError) as error:
            if text in FOLLOWING_SIZES and 0 not in traced_at:
                faults.append(f"{text} raised {error}")
            continue
        right = function(oracle, host)
        if got.shape != right.shape or not np.allclose(got, right, 1e-5):
            faults.append(f"{text} gave {got}")
    assert not faults


def test_a_shapeless_sum_does_not_drift(xp):
    graph = mlx_export(lambda x: [xp.sum(x), xp.mean(x)], [xp.ones(3)])
    assert [x.item() for x in graph(xp.full(10**6, 0.1))] == pytest.approx([1e5, 0.1], 1e-6)


# float64 and complex128


def test_float64_comes_in_whole(xp):
    third, host = 1 / 3, np.asarray([1 / 3])
    x = xp.asarray([third], dtype=xp.float64)
    made = [
        *[x, xp.asarray(host), xp.asarray(host[0]), xp.asarray([host[0]]), xp.from_dlpack(host)],
        *[xp.asarray(host.astype(">f8")), xp.asarray(memoryview(host)), xp.asarray([third, x[0]])],
        *[xp.full(2, third, dtype=xp.float64), xp.full_like(x, third), xp.divide(x * 3, 3)],
        *[xp.arange(third, 1, dtype=xp.float64), xp.linspace(third, 1, 2, dtype=xp.float64)],
        *[xp.where(x > 1, x, third), xp.clip(x * 9, max=third), xp.add(x * 0, third)],
        xp.fft.rfftfreq(3, dtype=xp.float64)[1:],
    ]
    assert [xp.reshape(y, (-1,))[0].item() for y in made] == [third] * len(made)


def test_integers_come_in_whole(xp):
    assert xp.asarray([2**64 - 1, 1], dtype=xp.uint64).tolist() == [2**64 - 1, 1]
    assert xp.asarray([2**24 + 1.0], dtype=xp.int32).tolist() == [2**24 + 1]
    assert xp.asarray([2**70, 1], dtype=xp.float64).tolist() == [2**70, 1]
    assert xp.arange(2**60, 2**60 + 3).tolist() == [2**60, 2**60 + 1, 2**60 + 2]
    assert xp.add(xp.ones(1, dtype=xp.uint64), xp.ones(1, dtype=xp.int8)).dtype == xp.float64
    with pytest.raises(OverflowError):
        xp.asarray([300], dtype=xp.int8)


@pytest.mark.parametrize("dtype", ["float64", "float32", "uint64", "complex64", "bfloat16"])
def test_pickling_keeps_the_dtype(xp, dtype):
    x = wrap(xp.astype(xp.asarray(np.asarray([1 / 3, 7])), getattr(xp, dtype)))
    pickled = pickle.dumps(x)
    assert b"arrayshim.mlx._" not in pickled
    for restored in (pickle.loads(pickled), copy.deepcopy(x)):
        assert (restored.dtype, unwrap(restored).tolist()) == (x.dtype, unwrap(x).tolist())


def test_complex128_narrows_but_is_no_arrays_dtype(xp):
    x = xp.ones(2, dtype=xp.float64)
    results = [
        *[xp.add(x, 1j), xp.add(x, xp.asarray(1j)), xp.fft.rfft(x), xp.asarray(np.ones(2, "c16"))],
        *[xp.astype(x, xp.complex128), xp.zeros(2, dtype=xp.complex128)],
        *[xp.sum(x, dtype=xp.complex128), xp.linalg.eigvals(xp.eye(2, dtype=xp.float64))],
    ]
    assert all(z.dtype == xp.complex64 and z.dtype != xp.complex128 for z in results)
    assert xp.result_type(xp.float64, xp.complex64) == xp.result_type(xp.complex128) == xp.complex64
    assert not xp.can_cast(xp.float64, xp.complex64)
    assert xp.finfo(xp.complex128).bits == 32
    assert pickle.loads(pickle.dumps(xp.complex128)) is wrapped(xp).complex128


# Accuracy


def test_float32_sums_do_not_drift(xp):
    assert xp.mean(xp.ones(2**25)).item() == 1
    tenths = np.full(1_000_003, 0.1, "float32")
    x, total = xp.asarray(tenths), tenths.sum(dtype="float64")
    totals = [
        *[xp.sum(x), xp.sum(xp.stack([x, x], axis=1), axis=0)[1], xp.cumulative_sum(x)[-1]],
        *[xp.matmul(x, xp.ones_like(x)), xp.linalg.vector_norm(x, ord=1), xp.sum(x * 1j).imag],
        xp.sum(xp.reshape(x[3:], (10,) * 6)) + 0.3,
    ]
    assert [one.item() for one in totals] == pytest.approx([total] * len(totals), rel=1e-6)
    assert xp.var(xp.tile(xp.asarray([0.1, -0.1]), (10**6,))).item() == pytest.approx(0.01, 1e-6)


@pytest.mark.parametrize(
    "spread",
    [
        *["xp.multiply(v, ones)", "xp.hypot(0 * ones, v)", "xp.where(ones > 0, v, 0.0)"],
        *["xp.broadcast_to(v, ones.shape)", "xp.full_like(ones, v)", "xp.full(ones.shape, v)"],
    ],
)
def test_the_gradient_of_a_broadcast_does_not_drift(xp, spread):
    function, ones = eval(f"lambda xp, v, ones: {spread}"), xp.ones((500_000, 2))

    def loss(v):
        return xp.sum(function(xp, v, ones) * 0.1)

    assert mx.grad(loss)(xp.ones(())).item() == pytest.approx(1e5, 1e-5)
    mapped = mx.grad(lambda v: xp.sum(mx.vmap(loss)(v)))(xp.ones(2))
    assert mapped.tolist() == pytest.approx([1e5] * 2, 1e-5)
    assert mx.jvp(loss, [xp.ones(())], [xp.ones(())])[1][0].item() == pytest.approx(1e5, 1e-5)


def test_float32_exp_has_its_whole_range(xp):
    values = np.asarray([88.5, -64.1, -100], "float32")
    expected = np.exp(values.astype("float64")).astype("float32")
    np.testing.assert_array_equal(to_numpy(xp.exp(xp.asarray(values))), expected)


def test_cholesky_of_an_indefinite_matrix_is_nan(xp):
    factors = xp.linalg.cholesky(xp.asarray([[[1.0, 2.0], [2.0, 1.0]], [[4.0, 0.0], [0.0, 9.0]]]))
    np.testing.assert_array_equal(to_numpy(factors), [np.full((2, 2), np.nan), np.diag([2, 3])])


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
def test_a_singular_matrix_has_an_inverse_of_nan(xp, dtype):
    x = xp.asarray(np.asarray([[[1, 2], [2, 4]], [[2, 0], [0, 4]]], dtype))
    for inverse in (xp.linalg.inv(x), xp.linalg.solve(x, xp.eye(2, dtype=x.dtype))):
        np.testing.assert_array_equal(
            to_numpy(inverse), [np.full((2, 2), np.nan), np.diag([0.5, 0.25])]
        )


@pytest.mark.parametrize(
    "shapes",
    [((50_001,), (50_001, 2)), ((2, 1, 3, 50_001), (2, 50_001, 2)), ((3, 50_001), (50_001,))],
)
def test_long_products_do_not_drift(xp, shapes):
    a, b = (np.full(shape, 0.1, "float32") for shape in shapes)
    got = to_numpy(xp.matmul(xp.asarray(a), xp.asarray(b)))
    np.testing.assert_allclose(got, a.astype(float) @ b.astype(float), rtol=5e-5, strict=False)
    assert got.shape == (a @ b).shape


def test_complex_qr_of_less_than_full_rank(xp):
    x = np.asarray([[0, 1j, 2j], [0, 1, 2], [0, 3, 6]], "complex64")
    q, r = map(to_numpy, xp.linalg.qr(xp.asarray(x)))
    np.testing.assert_allclose([q @ r, q.conj().T @ q], [x, np.eye(3)], atol=1e-5)


def test_large_operands_take_bounded_memory(xp):
    host = np.random.default_rng(0).integers(-9, 9, (400, 400), "int32")
    x, tall = xp.asarray(host), xp.asarray(host.reshape(-1, 8).astype("float32"))
    mx.reset_peak_memory()
    before = mx.get_active_memory()
    np.testing.assert_array_equal(to_numpy(xp.matmul(x, x)), host @ host)
    mx.eval(xp.linalg.svd(tall, full_matrices=False))
    assert mx.get_peak_memory() - before < 4 * 400**3 / 1.5


# Memory


def test_indices_out_of_range_touch_no_other_memory(backend):
    output = run_python("""
        import arrayshim, arrayshim.mlx, mlx.core as mx
        xp = arrayshim.wrapped(arrayshim.mlx)

        def show(function, indices):  # under vmap, where they cannot be checked
            run = lambda i: arrayshim.unwrap(function(arrayshim.wrap(i)))
            print(mx.vmap(run)(arrayshim.unwrap(indices)[None])[0].tolist())

        x, far = xp.asarray([1, 2, 3]), xp.asarray([2**40, -2**40, 3, -4, -2])
        for read in (lambda i: xp.take(x, i), lambda i: xp.take_along_axis(x, i), lambda i: x[i]):
            show(read, far)
        show(lambda i: x[i], xp.asarray([2**64 - 1], dtype=xp.uint64))
        print(xp.searchsorted(x, 0, sorter=far[:3]).tolist())
        print(x[:: 2**40].tolist())
        show(lambda i: x.__setitem__(i, 0) or x, far)
    """)
    assert output.splitlines() == [*["[3, 1, 3, 1, 2]"] * 3, "[3]", "0", "[1]", "[1, 0, 3]"]


def test_fatal_arithmetic_has_an_answer(backend):
    output = run_python("""
        import arrayshim.mlx as xp
        for dtype in (xp.int8, xp.int16, xp.int32, xp.int64):
            low = xp.full(20, xp.iinfo(dtype).min, dtype=dtype)
            quotient, rest = xp.floor_divide(low, -1), xp.remainder(low, -1)
            print(quotient.tolist() == low.tolist(), rest[0].item())
        x = xp.asarray([[[xp.nan, 1], [2, 3]], [[2, 0], [0, 2]]])
        print(xp.real(xp.linalg.eig(x).eigenvalues).tolist())
        try:
            xp.ones((2**22, 2**22))
        except MemoryError as error:
            print(type(error).__name__)
    """)
    expected = [*["True 0"] * 4, "[[nan, nan], [2.0, 2.0]]", "MemoryError"]
    assert output.splitlines() == expected


def test_a_broadcast_may_be_larger_than_memory_but_not_a_copy_of_it(xp):
    huge = xp.broadcast_to(xp.arange(10**6, dtype=xp.float32), (10**6, 10**6))
    assert xp.asarray(xp.matrix_transpose(huge))[7, :2].tolist() == [7, 7]
    for function in (
        xp.sort,
        xp.sum,
        xp.std,
        xp.exp,
        xp.linalg.svdvals,
        lambda x: xp.concat([x, x]),
    ):
        with pytest.raises(MemoryError):
            function(huge)


def test_assignment_writes_through_and_spares_exports(xp):
    x = xp.asarray([1.0, 2.0])
    host, part, y = to_numpy(x), x[:1], wrap(x)
    y[0] = 5.0
    y += 1
    assert (x.tolist(), host.tolist(), part.tolist()) == ([6, 3], [1, 2], [1])
    assert not np.shares_memory(np.from_dlpack(y, copy=True), np.from_dlpack(y))


# Devices


def test_each_device_reports_its_own_dtypes(xp):
    info = xp.__array_namespace_info__()
    assert set(info.dtypes(device=mx.cpu)) - set(info.dtypes(device=mx.gpu)) == {"float64"}
    assert "complex128" not in info.dtypes(device=mx.cpu)
    assert device(xp.ones(1, device=mx.cpu)) == info.default_device() in info.devices()
    with pytest.raises(ValueError, match="MLX device"):
        xp.ones(1, device="cpu")


def test_the_namespace_is_closed(xp):
    assert not any(hasattr(xp, name) for name in ("einsum", "median", "eval", "mx"))
