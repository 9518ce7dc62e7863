"""List the calls that make the host wait for a GPU: `python -m tests.devices.waits cupy ...`.

Each library's own guard raises at such a wait. On a CPU there is none, and only the calls are run.
"""

import contextlib
import sys

from tests.harness.backends import discover
from tests.harness.checks import describe

from .sweep import calls

# A shape needs the values, a solver's status is read, or the values are checked.
_MUST_WAIT = ("linalg.", "isin", "repeat", "from_dlpack", "take", "pow", "categorical", "at(")
_MUST_WAIT += ("segment_", "bincount", "histogram", "interp", "average", "quantile", "logsumexp")


@contextlib.contextmanager
def _guard(backend):
    if backend.library == "jax":
        import jax

        with jax.transfer_guard_device_to_host("disallow"):
            yield
    elif backend.library == "cupy":
        import cupyx

        with cupyx.allow_synchronize(False):
            yield
    elif backend.gpu:
        import torch

        torch.cuda.set_sync_debug_mode("error")
        try:
            yield
        finally:
            torch.cuda.set_sync_debug_mode("default")
    else:
        yield


def waits(backend):
    for call in calls(("int32", "float32", "complex64")):
        if call.values and not call.follows_data and not call.label.startswith(_MUST_WAIT):
            arrays = [backend.array(x) for x in call.values]
            try:
                with _guard(backend):
                    call.run(backend.xp, *arrays)
            except Exception as error:
                yield f"{backend.id}: {call.label} {describe(error)}"


if __name__ == "__main__":
    found = []
    for backend in map(discover().get, sys.argv[1:]):
        with backend.settings():
            found += waits(backend)
    print(*found, f"{len(found)} calls wait or fail", sep="\n")
    sys.exit(bool(found))
