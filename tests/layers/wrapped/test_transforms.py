import numpy as np
import pytest

from arrayshim import Array, array_namespace, narrow, unwrap, wrap, wrapped
from tests.harness.checks import arguments, assert_no_faults, compare, outputs
from tests.harness.processes import run_python
from tests.harness.samples import BY_PATH, CALLS, accepted, case, inputs_for
from tests.harness.wrapping import assert_holds, make

VALUES = np.array([[1, -2, 3], [-4, 5, 6]], "float32")


def program(x):
    xp = array_namespace(x)
    y = x[:, ::-1] * 2 + xp.sum(x, axis=0)
    y[y < 0] = 0.0
    y[..., 0] = x[..., 1]
    y *= x
    return xp.matmul(y, x.mT)


def test_inside_a_transform(backend, transform):
    run = backend.transforms[transform](lambda x: [unwrap(program(wrap(x)))])
    (result,) = run(backend.array(VALUES))
    result = backend.to_numpy(result)
    assert result.shape == (2, 2)
    if transform not in backend.shape_only_transforms:
        np.testing.assert_array_equal(result, program(VALUES), strict=True)


def test_gradient(backend):
    if backend.gradient is None:
        pytest.skip("no automatic differentiation")

    def loss(x):
        y = wrap(x) * 1
        y *= wrap(x)
        y[0, ::-2] = 0.0
        return unwrap(array_namespace(y).sum(y))

    (gradient,) = backend.gradient(loss, [backend.array(VALUES)])
    assert backend.to_numpy(gradient).tolist() == [[0, -4, 0], [-8, 10, 12]]


@pytest.mark.library("jax")
def test_jax_pytrees(backend):
    import jax

    x = make(backend, VALUES)
    assert_holds(backend, jax.jit(program)(x), program(VALUES))
    assert_holds(backend, jax.vmap(lambda row: row[::-1])(x), VALUES[:, ::-1])
    gradient = jax.grad(lambda x: unwrap(array_namespace(x).sum(x * x)))(x)
    assert_holds(backend, gradient, 2 * VALUES)
    assert isinstance(jax.eval_shape(program, x), Array)
    assert_holds(backend, jax.jit(program)(wrap(VALUES)), program(VALUES))


@pytest.mark.library("torch")
def test_torch_arguments_and_results(backend):
    import torch

    def update(x):
        x += 1
        return program(x)

    torch.compiler.reset()
    x = make(backend, VALUES)
    result = torch.compile(update, fullgraph=True, backend="aot_eager")(x)
    assert_holds(backend, result, program(VALUES + 1))
    assert_holds(backend, x, VALUES + 1)
    assert_holds(backend, torch.vmap(lambda row: row[::-1])(x), VALUES[:, ::-1] + 1)


@pytest.mark.library("torch")
def test_the_layers_compile_on_first_use(backend):
    code = """
        import torch, arrayshim

        @torch.compile(fullgraph=True, backend="eager")
        def f(x):
            xp = arrayshim.wrapped(arrayshim.narrow(arrayshim.array_namespace(x)))
            with arrayshim.autocast("bfloat16"):
                y = arrayshim.AutoCastVariable(x) * xp.asarray(x)[::-1]
            return arrayshim.unwrap(y)

        print(f(torch.tensor([1.0, 2.0], dtype=torch.float64)))
    """
    assert run_python(code).strip() == "tensor([2., 2.])"


@pytest.mark.library("torch")
@pytest.mark.parametrize(
    ("function", "traced_from"),
    [(lambda x, t: x @ x, "2.14"), (lambda x, t: ~(x > 0), "2.14"), (lambda x, t: x + t, None)],
    ids=["matmul", "invert", "with a tensor"],
)
def test_operators_that_dynamo_traces_on_no_class_but_tensor(backend, function, traced_from):
    """They break the graph but stay right. Once the error goes, so can the docs' warning."""
    import torch

    values = VALUES[:, :2]
    x, t = make(backend, values), backend.array(values)
    fullgraph = traced_from is not None and torch.__version__ >= traced_from
    if not fullgraph:
        torch.compiler.reset()
        with pytest.raises(torch._dynamo.exc.Unsupported):
            torch.compile(function, fullgraph=True, backend="eager")(x, t)
    torch.compiler.reset()
    compiled = torch.compile(function, fullgraph=fullgraph, backend="eager")
    assert_holds(backend, compiled(x, t), function(values, values))


@pytest.mark.library("torch", "jax")
def test_every_function_compiles_through_both_layers(backend, xp):
    layered, samples = wrapped(narrow(xp)), []
    for path, function in BY_PATH.items():
        dtype = accepted(function, ["float32", "int16", "complex64", "bool"])[0]
        one = case(CALLS[path][0].text, **inputs_for(dtype))
        if one.call.traceable and function.result != "metadata":
            samples.append((one, arguments(backend, one)))
    runs = [(one.call.run, given) for one, given in samples]

    def together():
        return [unwrap(outputs(run(layered, *given))) for run, given in runs]

    compiler = backend.transforms["compile" if backend.library == "torch" else "jit"]
    faults = []
    for (one, _), results in zip(samples, compiler(together)(), strict=True):
        expected = map(np.asarray, outputs(one.call.run(narrow(np), *one.inputs.values())))
        faults.append(compare(one, list(map(backend.to_numpy, results)), list(expected)))
    assert_no_faults(faults)
