"""Clustering from several random starts at once."""

from arrayshim import Array, array_namespace, extra, portable, random
from arrayshim.transforms import scan, vmap


@portable
def cluster(
    key: Array, points: Array, k: int, *, starts: int = 4, steps: int = 10
) -> tuple[Array, Array]:
    """The best `k` centres that were found, and the mean squared distance to them."""
    xp = array_namespace(points)

    def distances(centres: Array) -> Array:
        return xp.sum((points[:, None, :] - centres) ** 2, axis=-1)

    def step(centres: Array, _: None) -> tuple[Array, None]:
        nearest = xp.argmin(distances(centres), axis=1)
        totals = extra.segment_sum(points, nearest, num_segments=k)
        counts = xp.astype(extra.bincount(nearest, length=k), points.dtype)[:, None]
        return xp.where(counts > 0, totals / xp.maximum(counts, 1), centres), None

    def run(key: Array) -> tuple[Array, Array]:
        centres, _ = scan(step, random.choice(key, points, k, replace=False), length=steps)
        return centres, xp.mean(xp.min(distances(centres), axis=1))

    centres, costs = vmap(run)(random.split(key, starts))
    return centres[xp.argmin(costs), ...], xp.min(costs)
