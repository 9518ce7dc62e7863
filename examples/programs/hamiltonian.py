"""Hamiltonian Monte Carlo: samples of a density that is known by its logarithm."""

from collections.abc import Callable

from arrayshim import Array, array_namespace, portable, random
from arrayshim.transforms import cond, grad, scan

Motion = tuple[Array, Array]  # position and momentum


@portable
def sample(
    key: Array,
    log_density: Callable[[Array], Array],
    start: Array,
    count: int,
    *,
    leaps: int = 5,
    stride: float = 0.3,
) -> Array:
    """A chain of `count` positions."""
    xp, force = array_namespace(start), grad(log_density)

    def energy(position: Array, momentum: Array) -> Array:
        return xp.sum(momentum**2) / 2 - log_density(position)

    def leap(motion: Motion, _: None) -> tuple[Motion, None]:
        halfway = motion[0] + stride / 2 * motion[1]
        momentum = motion[1] + stride * force(halfway)
        return (halfway + stride / 2 * momentum, momentum), None

    def move(position: Array, draws: Motion) -> tuple[Array, Array]:
        push, chance = draws
        end, _ = scan(leap, (position, push), length=leaps)
        is_accepted = xp.log(chance) < energy(position, push) - energy(*end)
        position = cond(is_accepted, lambda: end[0], lambda: position)
        return position, position

    first, second = random.split(key)
    pushes = random.normal(first, (count, *start.shape), dtype=start.dtype)
    return scan(move, start, (pushes, random.uniform(second, count, dtype=start.dtype)))[1]
