"""A Kalman filter, as one `scan` over the measurements."""

from typing import NamedTuple

from arrayshim import Array, array_namespace, extra, portable
from arrayshim.transforms import scan


class Model(NamedTuple):
    motion: Array
    motion_noise: Array
    sensor: Array
    sensor_noise: Array


class Belief(NamedTuple):
    mean: Array
    covariance: Array


@portable
def track(model: Model, belief: Belief, measurements: Array) -> Belief:
    """The belief after each row of `measurements`, stacked."""
    xp = array_namespace(measurements)

    def step(belief: Belief, measured: Array) -> tuple[Belief, Belief]:
        mean = model.motion @ belief.mean
        spread = model.motion @ belief.covariance @ model.motion.T + model.motion_noise
        shared = model.sensor @ spread
        factor = xp.linalg.cholesky(shared @ model.sensor.T + model.sensor_noise)
        gain = extra.cho_solve(factor, shared).T
        belief = Belief(mean + gain @ (measured - model.sensor @ mean), spread - gain @ shared)
        return belief, belief

    return scan(step, belief, measurements)[1]
