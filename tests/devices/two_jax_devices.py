"""The sweep on two simulated devices. JAX fixes them at the start of a process."""

import contextlib
import warnings

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

import arrayshim
from arrayshim import random, unwrap, wrap
from tests.harness.checks import describe
from tests.harness.verdicts import evaluate

from .sweep import calls, is_valid

jax.config.update("jax_num_cpu_devices", 2)
jax.config.update("jax_enable_x64", True)
FIRST, SECOND = jax.devices("cpu")
MESH = Mesh(np.array([FIRST, SECOND]), ("rows",))
DTYPES = ("bool", "int16", "float32", "complex64")
# These once put a constant on the first device, and so are never left out of the sample.
CONSTANT = ("imag", "isinf", "isfinite", "isnan", "linalg.matrix_power", "nonzero", "unique_counts")
ON_SECOND = """xp.asarray(x, device=d); xp.asarray(x, dtype=xp.float64, device=d)
    xp.astype(x, xp.int8, device=d); xp.astype(x, x.dtype, device=d); xp.from_dlpack(x, device=d)
    xp.from_dlpack(np.ones(2), device=d); xp.zeros_like(x, device=d); xp.ones_like(x, device=d)
    xp.empty_like(x, device=d); xp.full_like(x, 1, device=d); xp.asarray([x, x], device=d)
    xp.asarray(np.ones(3), device=d); xp.arange(3, device=d); xp.arange(0.5, 2, device=d)
    xp.linspace(0, 1, 3, device=d); xp.eye(3, device=d); xp.zeros(3, device=d)
    xp.ones((), device=d)
    xp.empty(3, device=d); xp.full(3, 1, device=d); xp.fft.fftfreq(3, device=d)
    xp.fft.rfftfreq(4, device=d); to_device(x, d); random.key(0, xp=xp, device=d)
    xp.from_dlpack(wrap(to_device(x, d))); wrap(to_device(x, d))[[1, 0]]
    y = wrap(to_device(x, d)); y[[0]] = 1; y"""


def sharded(values):
    spec = PartitionSpec("rows") if values.ndim and not len(values) % 2 else PartitionSpec()
    return jax.device_put(values, NamedSharding(MESH, spec))


def _fault(label, compute, devices):
    try:
        found = [unwrap(x).devices() for x in compute()]
    except Exception as error:
        return f"{label} {describe(error)}"
    return None if all(one == devices for one in found) else f"{label} is on {found}"


def faults(step):
    import arrayshim.jax as xp

    on_numpy, wrapped = arrayshim.array_namespace(np.ones(1)), arrayshim.wrapped(xp)
    every = [
        call
        for call in [*calls(DTYPES), *calls(DTYPES, empty=True)]
        if call.values and is_valid(call, on_numpy)
    ]
    for call in [c for n, c in enumerate(every) if not n % step or c.label.startswith(CONSTANT)]:
        arrays = [jax.device_put(x, SECOND) for x in call.values]
        yield _fault(call.label, lambda c=call, xs=arrays: c.run(xp, *xs), {SECOND})
    for call in [c for c in every if all(x.size for x in c.values)][:: 2 * step - 1]:
        arrays = wrap(list(map(sharded, call.values)))
        yield _fault(
            f"sharded {call.label}", lambda c=call, xs=arrays: c.run(wrapped, *xs), {FIRST, SECOND}
        )

    names = {"xp": xp, "wrap": wrap, "to_device": arrayshim.to_device, "random": random}
    x = jax.device_put(np.ones((2, 2), "float32"), FIRST)
    for text in map(str.strip, ON_SECOND.replace("\n", ";").replace("; y", "|y").split(";")):
        for device, devices in ((SECOND, {SECOND}), (sharded(x).sharding, {FIRST, SECOND})):
            source = text.replace("|y", "; y")
            yield _fault(
                f"{source} for {device}",
                lambda s=source, d=device: [evaluate(s, x=x, d=d, **names)],
                devices,
            )
    with jax.default_device(SECOND):
        for call in [call for call in calls(DTYPES) if not call.values][::step]:
            yield _fault(f"by default, {call.label}", lambda c=call: c.run(xp), {SECOND})


def report(step):
    """Print each fault among one call in `step`."""
    warnings.simplefilter("ignore")
    with contextlib.redirect_stdout(None):  # JAX 0.12 prints where a sharding does not fit
        verdicts = list(faults(step))
    print(*filter(None, verdicts), f"{len(verdicts)} calls", sep="\n")
