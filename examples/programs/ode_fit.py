"""The parameters of a damped spring, fitted by descending the gradient through its solver."""

from arrayshim import Array, array_namespace, portable
from arrayshim.transforms import jit, scan, value_and_grad

Parameters = dict[str, Array]  # "stiffness" and "damping"


@portable
def simulate(parameters: Parameters, count: int, *, interval: float = 0.4) -> Array:
    """The positions after each of `count` intervals, from rest at 1, by the midpoint rule."""
    xp = array_namespace(*parameters.values())

    def slope(state: Array) -> Array:
        pull = parameters["stiffness"] * state[0] + parameters["damping"] * state[1]
        return xp.stack([state[1], -pull])

    def step(state: Array, _: None) -> tuple[Array, Array]:
        state = state + interval * slope(state + interval / 2 * slope(state))
        return state, state[0]

    one = xp.ones_like(parameters["damping"])
    return scan(step, xp.stack([one, 0 * one]), length=count)[1]


def misfit(parameters: Parameters, positions: Array) -> Array:
    xp = array_namespace(positions)
    return xp.mean((simulate(parameters, positions.shape[0]) - positions) ** 2)


@jit
def descend(parameters: Parameters, positions: Array, rate: float) -> tuple[Parameters, Array]:
    loss, slopes = value_and_grad(misfit)(parameters, positions)
    return {name: value - rate * slopes[name] for name, value in parameters.items()}, loss


@portable
def fit(
    parameters: Parameters, positions: Array, *, steps: int = 100, rate: float = 0.8
) -> Parameters:
    for _ in range(steps):
        parameters, _ = descend(parameters, positions, rate)
    return parameters
