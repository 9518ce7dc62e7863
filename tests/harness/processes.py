"""Run code in a fresh interpreter."""

import subprocess
import sys
import textwrap

import pytest

from tests.harness import ROOT


def run_python(code, timeout=180):
    """The code's output. The test fails if the process fails or hangs."""
    command = [sys.executable, "-u", "-c", textwrap.dedent(code)]
    try:
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=timeout)
    except subprocess.TimeoutExpired as error:
        pytest.fail(f"hung after printing {(error.stdout or b'')[-300:]}", pytrace=False)
    assert done.returncode == 0, f"{done.stdout[-300:]}\n{done.stderr[-3000:]}"
    return done.stdout
