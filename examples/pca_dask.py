"""One function, run on a NumPy array and on a Dask array that the cluster cannot hold.

Run it with `python examples/pca_dask.py`. It needs `distributed`, and up to 7 GB of temporary disk.
"""

import contextlib
import tempfile
from collections.abc import Iterator
from typing import Any

import dask
import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

from arrayshim import array_namespace

WORKERS, MEMORY_PER_WORKER = 2, 400 * 10**6  # bytes
FEATURES, FACTORS, ROWS_PER_CHUNK = 16, 3, 31_250  # 4 MB a chunk


def standardised_pca(x: Any, count: int) -> tuple[Any, Any]:
    """The leading principal axes of the standardised columns, and the variance along each."""
    xp = array_namespace(x)
    z = (x - xp.mean(x, axis=0)) / xp.std(x, axis=0, correction=1)
    _, singular, axes = xp.linalg.svd(z, full_matrices=False)
    return axes[:count, :], singular[:count] ** 2 / (x.shape[0] - 1)


def measurements(seed: int, rows: int = ROWS_PER_CHUNK) -> np.ndarray:
    """Mixtures of hidden causes, of which a few dominate. Each column is in its own unit."""
    strengths = np.r_[8, 4, 2, [0.5] * (FEATURES - FACTORS)][:, None]
    mixing = np.random.default_rng(0).normal(size=(FEATURES, FEATURES)) * strengths
    causes = np.random.default_rng([1, seed]).random((rows, FEATURES))
    return causes @ (mixing * np.arange(1, FEATURES + 1))


def lazy_measurements(size: int) -> da.Array:
    """A Dask array of at least `size` bytes. The workers make its chunks."""
    count = -(-size // (ROWS_PER_CHUNK * FEATURES * 8))
    chunks = ((ROWS_PER_CHUNK,) * count, (FEATURES,))
    return da.map_blocks(
        lambda block_id: measurements(block_id[0]), chunks=chunks, meta=np.empty((0, 0))
    )


@contextlib.contextmanager
def small_cluster() -> Iterator[Client]:
    """A client of worker processes on this machine, which spill to disk what they cannot hold."""
    # Python and its libraries take up much of so small a limit, so spilling has to start early.
    # Reading chunks back can add 140 MB within the default 100 ms between checks, so check sooner.
    rules = {"target": 0.1, "spill": 0.65, "pause": 0.75, "monitor-interval": "10ms"}
    with (
        dask.config.set({f"distributed.worker.memory.{key}": n for key, n in rules.items()}),
        tempfile.TemporaryDirectory() as spill,
        LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            memory_limit=MEMORY_PER_WORKER,
            local_directory=spill,
            host="127.0.0.1",
            dashboard_address=None,
            # Even without a dashboard, the scheduler would take port 8787 for HTTP.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def main() -> None:
    sample = measurements(0, rows=200_000)
    _, variances = standardised_pca(sample, FACTORS)
    print(f"NumPy, {sample.nbytes / 1e9:.2f} GB: variances {variances.round(2)}")

    limit = WORKERS * MEMORY_PER_WORKER
    x = lazy_measurements(4 * limit)
    lazy = standardised_pca(x, FACTORS)  # nothing has been computed yet
    with small_cluster():
        _, variances = dask.compute(*lazy)
    print(f"Dask, {x.nbytes / 1e9:.2f} GB within {limit / 1e9} GB: variances {variances.round(2)}")


if __name__ == "__main__":
    main()
