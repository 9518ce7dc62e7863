"""Time and peak memory of examples/pca_dask.py at one size and at ten times that size.

python -m benchmarks.dask_scaling [--gigabytes 2]
"""

import argparse
import os
import platform
import resource
import time
from pathlib import Path
from typing import Any, NamedTuple

import dask
import numpy as np

from examples import pca_dask


class Run(NamedTuple):
    size: int  # bytes of input
    seconds: float
    peaks: list[int]  # each worker's largest resident size, in bytes
    axes: Any
    variances: Any


def peak_memory() -> int:
    """The most memory that this process has held, as the kernel recorded it."""
    if platform.system() == "Darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux, getrusage also counts what the parent held when this process started.
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def measure(client: Any, size: int) -> Run:
    """Build and compute the graph. Peaks count from the start of the cluster."""
    processes = client.run(os.getpid)
    start = time.perf_counter()
    x = pca_dask.lazy_measurements(size)
    results = dask.compute(*pca_dask.standardised_pca(x, pca_dask.FACTORS))
    seconds = time.perf_counter() - start
    if client.run(os.getpid) != processes:
        raise RuntimeError("A worker was restarted, probably for exceeding its memory limit.")
    return Run(x.nbytes, seconds, list(client.run(peak_memory).values()), *results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gigabytes", type=float, default=2, help="the smaller size (default: 2)")
    size = round(parser.parse_args().gigabytes * 10**9)
    limit = pca_dask.MEMORY_PER_WORKER

    print(
        f"Python {platform.python_version()}, Dask {dask.__version__}, NumPy {np.__version__}; "
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores; "
        f"{pca_dask.WORKERS} workers of {limit / 1e6:.0f} MB\n"
    )
    print("| Input | Times the memory limit | Seconds | Seconds per GB | Peak of each worker |")
    print("|---|---|---|---|---|")
    for scale in (1, 10):
        with pca_dask.small_cluster() as client:
            run = measure(client, scale * size)
        gigabytes, peaks = run.size / 1e9, ", ".join(f"{n / 1e6:.0f} MB" for n in run.peaks)
        print(
            f"| {gigabytes:.1f} GB | {run.size / (pca_dask.WORKERS * limit):.0f} "
            f"| {run.seconds:.1f} | {run.seconds / gigabytes:.1f} | {peaks} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
