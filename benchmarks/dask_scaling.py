"""Time and peak memory of examples/pca_dask.py at one size and at ten times that size.

python -m benchmarks.dask_scaling [--gigabytes 0.32]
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
    cpu_seconds: float  # of the workers and the scheduler together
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


def cpu_time(client: Any) -> float:
    return time.process_time() + sum(client.run(time.process_time).values())


def measure(client: Any, size: int) -> Run:
    """Build and compute the graph. Peaks count from the start of the cluster."""
    processes = client.run(os.getpid)
    start, cpu_start = time.perf_counter(), cpu_time(client)
    x = pca_dask.lazy_measurements(size)
    results = dask.compute(*pca_dask.standardised_pca(x, pca_dask.FACTORS))
    seconds = time.perf_counter() - start
    if client.run(os.getpid) != processes:
        raise RuntimeError("A worker was restarted, probably for exceeding its memory limit.")
    peaks = list(client.run(peak_memory).values())
    return Run(x.nbytes, seconds, cpu_time(client) - cpu_start, peaks, *results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gigabytes", type=float, default=0.32, help="the smaller size")
    size = round(parser.parse_args().gigabytes * 10**9)
    limit = pca_dask.MEMORY_PER_WORKER

    print(
        f"Python {platform.python_version()}, Dask {dask.__version__}, NumPy {np.__version__}; "
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores; "
        f"{pca_dask.WORKERS} workers of {limit / 1e6:.0f} MB\n"
    )
    print("| Input | Times the memory limit | Seconds | CPU seconds | Peak of each worker |")
    print("|---|---|---|---|---|")
    for scale in (1, 10):
        with pca_dask.small_cluster() as client:
            run = measure(client, scale * size)
        gigabytes, peaks = run.size / 1e9, ", ".join(f"{n / 1e6:.0f} MB" for n in run.peaks)
        print(
            f"| {gigabytes:.1f} GB | {run.size / (pca_dask.WORKERS * limit):.1f} "
            f"| {run.seconds:.1f} | {run.cpu_seconds:.1f} | {peaks} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
