"""Dask on a real cluster: worker processes on the loopback interface."""

import os

import numpy as np
import pytest

from tests.harness.checks import arguments, assert_no_faults, compare, outputs, reference
from tests.harness.samples import BY_PATH, sample_cases

pytestmark = pytest.mark.library("dask")


@pytest.fixture(scope="module")
def client():
    pytest.importorskip("distributed")
    from examples.pca_dask import small_cluster

    with small_cluster() as client:
        yield client


def test_workers_are_processes_that_listen_only_on_loopback(backend, client):
    import psutil

    workers = set(client.run(os.getpid).values())
    assert len(workers - {os.getpid()}) == 2
    for pid in (os.getpid(), *workers):
        sockets = psutil.Process(pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.long
def test_pca_of_four_times_the_memory_limit(backend, client):
    import dask

    from benchmarks.dask_scaling import measure
    from examples import pca_dask

    limits = [worker["memory_limit"] for worker in client.scheduler_info()["workers"].values()]
    with dask.config.set(scheduler=client):
        run = measure(client, 4 * sum(limits))
    assert run.size >= 4 * sum(limits) > 0
    assert max(run.peaks) < min(limits)

    # The same answer by another route: the eigenvectors of the correlation matrix.
    rows, total, products = 0, 0, 0
    while rows * pca_dask.FEATURES * 8 < run.size:
        block = pca_dask.measurements(rows // pca_dask.ROWS_PER_CHUNK)
        rows, total, products = rows + len(block), total + block.sum(0), products + block.T @ block
    scatter = products - np.outer(total, total) / rows
    variances, axes = np.linalg.eigh(scatter / np.sqrt(np.outer(*[scatter.diagonal()] * 2)))
    np.testing.assert_allclose(run.variances, variances[:-4:-1], rtol=1e-9)
    np.testing.assert_allclose(np.abs(run.axes @ axes[:, :-4:-1]), np.eye(3), atol=1e-9)

    _, on_numpy = pca_dask.standardised_pca(block, pca_dask.FACTORS)
    assert isinstance(on_numpy, np.ndarray)
    np.testing.assert_allclose(on_numpy, run.variances, rtol=0.05)  # of a sample


def test_every_function_runs_on_workers(backend, xp, client):
    cases = [
        one
        for path, function in BY_PATH.items()
        if function.result != "metadata"
        for one in list(sample_cases(path, ["float64", "int16", "complex64", "bool"]))[:1]
    ]
    lazy = [outputs(one.call.run(xp, *arguments(backend, one))) for one in cases]
    computed = iter(client.compute([x for arrays in lazy for x in arrays], sync=True))
    assert_no_faults(
        compare(one, [np.asarray(next(computed)) for _ in arrays], reference(one))
        for one, arrays in zip(cases, lazy, strict=True)
    )
