"""Combining per-replica results."""

import numpy as np
import pytest

from arrayshim import to_numpy
from examples.trainer.gather import combine
from tests.harness.processes import run_python

from .conftest import require

EXPECTED = {
    "first": (1, [[1, 2]]),
    "sum": (4, [[4, 8]]),
    "mean": (2, [[2, 4]]),
    "concat": ([1, 3], [[1, 2], [3, 6]]),
}


@pytest.mark.parametrize("how", EXPECTED)
def test_combine(backend, how):
    replicas = [
        {"loss": backend.array(k), "outputs": (backend.array(k * np.float32([[1, 2]])),)}
        for k in np.float32([1, 3])
    ]
    result = combine(replicas, how)
    (output,) = result["outputs"]
    assert (to_numpy(result["loss"]).tolist(), to_numpy(output).tolist()) == EXPECTED[how]


def test_an_unknown_reduction_is_refused():
    with pytest.raises(ValueError, match="not 'max'"):
        combine([np.ones(2)], "max")


def test_two_devices_under_tf_distribute():
    require("tensorflow")
    # Devices can be configured only before TensorFlow's first operation.
    run_python("from tests.trainer.test_replicas import on_two_devices; on_two_devices()")


def on_two_devices():
    import tensorflow as tf

    from arrayshim import array_namespace, unwrap, wrap
    from arrayshim.transforms import grad
    from examples.trainer.losses import cross_entropy

    from .cases import WEIGHTS, X, Y
    from .test_loop import network

    cpu = tf.config.list_physical_devices("CPU")[0]
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
    weights = {name: tf.constant(w) for name, w in WEIGHTS.items()}
    xp = array_namespace(wrap(weights["w1"]))

    def loss(weights, x, y):
        losses = cross_entropy(network(weights, x), y)
        return xp.mean(losses), losses

    def step(batch):
        gradients, losses = grad(loss, has_aux=True)(*wrap((weights, *batch)))
        return unwrap({"gradients": gradients, "total": xp.sum(losses), "losses": losses})

    (batch,) = strategy.experimental_distribute_dataset(tf.data.Dataset.from_tensors((X, Y)))
    whole = step((tf.constant(X), tf.constant(Y)))

    def run(batch):
        return strategy.experimental_local_results(strategy.run(step, (batch,)))

    def reduce(batch):
        return unwrap({how: combine(run(batch), how) for how in EXPECTED})

    assert [one["total"].device[-5:] for one in run(batch)] == ["CPU:0", "CPU:1"]
    for results in (reduce(batch), tf.function(reduce, autograph=False)(batch)):
        close = np.testing.assert_allclose
        close(results["first"]["losses"], whole["losses"][:15], rtol=1e-5)
        close(results["concat"]["losses"], whole["losses"], rtol=1e-5)
        close(results["sum"]["total"], whole["total"], rtol=1e-5)
        for name, expected in whole["gradients"].items():
            close(results["mean"]["gradients"][name], expected, atol=1e-6)
        assert {x.device[-5:] for x in tf.nest.flatten(results)} == {"CPU:0"}
