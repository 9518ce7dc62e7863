"""Run probes that may kill, hang or swell a process, in a child with caps on memory and time.

A child takes probe after probe. When one ends it, another child starts at the next.
"""

import json
import pickle
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from . import ROOT
from .backends import discover

SPARE_MEMORY = 2 * 2**30  # beyond what the loaded backend holds
BUSY_SECONDS = 15  # of processor time for each probe, which a loaded machine does not use up
IDLE_SECONDS = 40
_MARK = "verdict: "
_ENDINGS = {-signal.SIGPROF: "ran out of time", -signal.SIGALRM: "hung"}


def memory(field):
    """A figure of this process, such as "VmData", in bytes."""
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


def _serve():
    backend_id, trials = pickle.load(sys.stdin.buffer)
    backend = discover()[backend_id]
    with backend.settings(), np.errstate(all="ignore"):
        backend.to_numpy(backend.xp.sum(backend.xp.ones(2)))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if not backend.gpu:  # a driver maps far more than it uses
            resource.setrlimit(resource.RLIMIT_DATA, (memory("VmData") + SPARE_MEMORY,) * 2)
        print(f"\n{_MARK}null", flush=True)
        for attempt, probe in trials:
            signal.setitimer(signal.ITIMER_PROF, BUSY_SECONDS)
            signal.alarm(IDLE_SECONDS)
            print(f"\n{_MARK}{json.dumps(attempt(backend, probe))}", flush=True)


def isolated_verdicts(backend, trials):
    """`attempt(backend, probe)` for each pair of a module's function and a string."""
    if sys.platform != "linux":
        pytest.skip("the caps need Linux")
    verdicts = []
    while remaining := trials[len(verdicts) :]:
        done = subprocess.run(
            [sys.executable, "-W", "ignore", "-m", __name__],
            input=pickle.dumps((backend.id, remaining)),
            cwd=ROOT,
            capture_output=True,
        )
        stdout, stderr = (text.decode(errors="replace") for text in (done.stdout, done.stderr))
        lines = [line for line in stdout.splitlines() if line.startswith(_MARK)]
        assert lines, f"the child did not start: {stderr[-2000:]}"
        verdicts += [json.loads(line.removeprefix(_MARK)) for line in lines[1:]]
        if len(verdicts) < len(trials):
            ending = _ENDINGS.get(done.returncode, f"ended the process ({done.returncode})")
            last_words = "".join(stderr.strip().splitlines()[-1:])[-100:]
            verdicts.append(f"{trials[len(verdicts)][1]} {ending} {last_words}".strip())
            done_with, fatal = trials[: len(verdicts)], trials[len(verdicts) - 1]
            trials = done_with + [trial for trial in trials[len(verdicts) :] if trial != fatal]
    return verdicts


if __name__ == "__main__":
    _serve()
