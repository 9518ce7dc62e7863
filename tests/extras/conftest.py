import contextlib

import pytest


@pytest.fixture(params=["eager", pytest.param("compiled", marks=pytest.mark.long), "32 bits"])
def run(backend, request, long):
    """Call a function of NumPy arrays on the backend. JAX is quicker if it compiles it whole."""
    way, stack = request.param, contextlib.ExitStack()
    if way == "compiled" and backend.library not in ("jax", "tensorflow", "mlx"):
        pytest.skip("the sweeps compile on this backend")
    if way == "32 bits":
        if backend.library != "jax":
            pytest.skip("it has float64")
        import jax

        stack.enter_context(jax.enable_x64(False))

    def call(function, *values):
        if way == "32 bits" and any(x.dtype.itemsize == 8 and x.dtype.kind != "c" for x in values):
            pytest.skip("it needs 64 bits")
        if way == "compiled" or (backend.library == "jax" and not long):
            function = next(iter(backend.compilers.values()))(function)
        result = function(*map(backend.array, values))
        many = isinstance(result, (tuple, list))
        return [backend.to_numpy(x) for x in result] if many else backend.to_numpy(result)

    with stack:
        yield call
