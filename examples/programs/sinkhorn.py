"""Optimal transport with an entropy term, iterated until its marginals fit."""

from arrayshim import Array, array_namespace, portable
from arrayshim.transforms import while_loop

State = tuple[Array, Array, Array]  # the scalings of the rows and of the columns, and the misfit


@portable
def plan(a: Array, b: Array, cost: Array, *, blur: float = 0.05, tolerance: float = 1e-5) -> Array:
    """How much goes from each of the masses `a` to each of `b`."""
    xp = array_namespace(a, b, cost)
    kernel = xp.exp(cost * (-1 / blur))

    def rescaled(state: State) -> State:
        received = xp.matmul(state[0], kernel)
        misfit = xp.sum(xp.abs(state[1] * received - b))
        v = b / received
        return a / xp.matmul(kernel, v), v, misfit

    start = xp.ones_like(a), xp.ones_like(b), 1.0
    u, v, _ = while_loop(lambda state: state[2] > tolerance, rescaled, start)
    return u[:, None] * kernel * v
