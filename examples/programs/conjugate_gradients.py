"""A solver that stops when it has converged."""

from arrayshim import Array, array_namespace, portable
from arrayshim.transforms import while_loop

State = tuple[Array, Array, Array, int]  # solution, residual, direction, steps


@portable
def solve(
    a: Array, b: Array, *, tolerance: float = 1e-5, max_steps: int = 50
) -> tuple[Array, Array]:
    """The `x` for which `a @ x` is `b`, for a positive definite `a`, and the number of steps."""
    xp = array_namespace(a, b)
    enough = tolerance**2 * xp.vecdot(b, b)

    def goes_on(state: State) -> Array:
        return xp.vecdot(state[1], state[1]) > enough

    def step(state: State) -> State:
        x, residual, direction, count = state
        image, before = xp.matmul(a, direction), xp.vecdot(residual, residual)
        length = before / xp.vecdot(direction, image)
        x, residual = x + length * direction, residual - length * image
        return x, residual, residual + xp.vecdot(residual, residual) / before * direction, count + 1

    x, _, _, count = while_loop(goes_on, step, (xp.zeros_like(b), b, b, 0), max_steps=max_steps)
    return x, count
