"""An ODE solver that chooses its own steps, by Bogacki and Shampine's pair of orders 3 and 2."""

from collections.abc import Callable

from arrayshim import Array, array_namespace, portable
from arrayshim.transforms import while_loop

State = tuple[Array, Array, Array, Array]  # time, step, solution, slope


def van_der_pol(y: Array) -> Array:
    return array_namespace(y).stack([y[1], 2 * (1 - y[0] * y[0]) * y[1] - y[0]])


@portable
def solve(
    start: Array,
    end: float,
    *,
    slope: Callable[[Array], Array] = van_der_pol,
    tolerance: float = 1e-5,
) -> Array:
    """The solution of `dy/dt = slope(y)` at the time `end`, from `start` at 0."""
    xp = array_namespace(start)

    def attempt(state: State) -> State:
        t, h, y, k1 = state
        h = xp.minimum(h, end - t)
        k2 = slope(y + 0.5 * h * k1)
        k3 = slope(y + 0.75 * h * k2)
        new = y + h * (2 / 9 * k1 + 1 / 3 * k2 + 4 / 9 * k3)
        k4 = slope(new)
        error = h * (-5 / 72 * k1 + 1 / 12 * k2 + 1 / 9 * k3 - 1 / 8 * k4)
        excess = xp.sqrt(xp.sum(error * error)) * (1 / tolerance)
        next_h = h * xp.clip(0.9 * (excess + 1e-10) ** (-1 / 3), 0.2, 5.0)
        fits = excess <= 1
        return xp.where(fits, t + h, t), next_h, xp.where(fits, new, y), xp.where(fits, k4, k1)

    return while_loop(lambda state: state[0] < end, attempt, (0.0, 0.01, start, slope(start)))[2]
