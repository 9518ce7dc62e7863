"""`array_namespace` and the other top-level helpers."""

import inspect

import array_api_compat
import array_api_strict
import numpy as np
import pytest

import arrayshim
from tests.harness.backends import discover
from tests.harness.processes import run_python

PREDICATES = ["numpy", "cupy", "torch", "jax", "dask", "ndonnx", "tensorflow", "mlx"]


@pytest.fixture
def x(backend):
    return backend.array(np.ones((2, 3), "float32"))


def test_array_namespace(xp, x):
    assert arrayshim.array_namespace(x) is xp
    assert arrayshim.array_namespace(None, 1, x, 2.0, True, 1j, xp.sum(x)) is xp
    assert arrayshim.array_namespace(x, api_version="2025.12") is xp
    assert arrayshim.get_namespace(x, use_compat=True) is xp


def test_predicates(backend, xp, x):
    library = backend.library.partition(".")[0]
    assert [n for n in PREDICATES if getattr(arrayshim, f"is_{n}_array")(x)] == [library]
    assert [n for n in PREDICATES if getattr(arrayshim, f"is_{n}_namespace")(xp)] == [library]
    assert arrayshim.is_array_api_obj(x)
    assert not arrayshim.is_array_api_obj([1.0])


def test_size_and_device(backend, x):
    assert arrayshim.size(x) == 6
    moved = arrayshim.to_device(x, arrayshim.device(x))
    assert arrayshim.device(moved) == arrayshim.device(x)
    np.testing.assert_array_equal(backend.to_numpy(moved), backend.to_numpy(x), strict=True)


def test_helpers_have_array_api_compats_signatures():
    for name, theirs in inspect.getmembers(array_api_compat, inspect.isfunction):
        if not name.startswith("_"):
            ours = getattr(arrayshim, name)
            assert [*inspect.signature(ours).parameters] == [*inspect.signature(theirs).parameters]


def test_other_libraries_get_their_own_namespace():
    x = array_api_strict.ones(2)
    assert arrayshim.array_namespace(x, 1) is array_api_strict
    assert (arrayshim.size(x), arrayshim.device(x)) == (2, x.device)


def test_mixed_libraries_are_named(backend, x):
    other = array_api_strict.ones(2) if backend.library == "numpy" else np.ones(2)
    with pytest.raises(TypeError) as caught:
        arrayshim.array_namespace(x, other)
    assert type(x).__name__ in str(caught.value)
    assert type(other).__name__ in str(caught.value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(([1, 2],), "list"), ((np.ones(1), "text"), "str"), ((1.0, None), "array"), ((), "array")],
)
def test_what_is_no_array_is_refused(arguments, message):
    with pytest.raises(TypeError, match=message):
        arrayshim.array_namespace(*arguments)


def test_unknown_api_version_is_refused():
    with pytest.raises(ValueError, match=r"1999\.12"):
        arrayshim.array_namespace(np.ones(1), api_version="1999.12")


def test_an_older_api_version_warns_at_the_callers_line():
    for x in (np.ones(1), arrayshim.wrap(np.ones(1))):
        with pytest.warns(UserWarning, match=r"2023\.12") as caught:
            arrayshim.array_namespace(x, api_version="2023.12")
        assert [warning.filename for warning in caught] == [__file__]


def test_an_old_backend_is_told_the_version_needed():
    output = run_python("""
        import numpy, arrayshim
        numpy.__version__ = "1.20.0"
        try:
            arrayshim.array_namespace(numpy.ones(1))
        except ImportError as error:
            print(error)
    """)
    assert "numpy 2.1 or newer" in output
    assert "1.20.0" in output


def test_only_the_callers_backend_is_imported():
    libraries = {backend.library for backend in discover().values()} | {"array_api_compat"}
    output = run_python(f"""
        import sys, arrayshim
        print(sorted({libraries} & set(sys.modules)))
        import numpy
        arrayshim.array_namespace(numpy.ones(1)).sum(numpy.ones(1))
        arrayshim.is_torch_array(1), arrayshim.is_jax_array(1)
        print(sorted({libraries} & set(sys.modules)))
    """)
    assert output.splitlines() == ["[]", "['numpy']"]


def test_threads_may_import_a_namespace_and_its_extension_together():
    output = run_python("""
        import importlib, sys, threading
        import numpy

        sys.setswitchinterval(1e-5)
        errors = []

        def load(name, barrier):
            barrier.wait()
            try:
                importlib.import_module(name)
            except Exception as error:
                errors.append(error)

        import arrayshim.numpy.linalg

        for _ in range(200):
            for name in [name for name in sys.modules if name.startswith("arrayshim.numpy")]:
                del sys.modules[name]
            barrier, names = threading.Barrier(4), ["arrayshim.numpy", "arrayshim.numpy.linalg"]
            threads = [threading.Thread(target=load, args=(n, barrier)) for n in names * 2]
            [thread.start() for thread in threads], [thread.join() for thread in threads]
            sys.modules["arrayshim.numpy"].linalg.det(numpy.eye(2))
        print(errors)
    """)
    assert output.strip() == "[]"
