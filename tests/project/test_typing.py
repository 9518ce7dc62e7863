"""What type checkers, `help` and tracebacks show to a user."""

import importlib.util
import inspect
import json
import operator
import os
import pydoc
import re
import shutil
import subprocess
import sys
import traceback
from pathlib import Path

import pytest

from arrayshim import narrow, wrapped
from arrayshim._core.libraries import LIBRARIES
from arrayshim._functions import DEFINITIONS, FUNCTIONS
from tests.harness import ROOT
from tools import stubs

pytestmark = pytest.mark.tooling


USER_CODE = """
from typing import Any, assert_type

import arrayshim.torch
from arrayshim import Array, Namespace, array_namespace, move_to, narrow, unwrap, wrap, wrapped
from arrayshim.testing import assert_close, check_portable


def functions(x: Any) -> Any:
    xp = array_namespace(x)
    assert_type(xp, Namespace)
    assert_type(narrow(wrapped(xp)), Namespace)
    assert_type(xp.finfo(xp.float32).eps, float)
    assert_type(xp.isdtype(x.dtype, ("integral", xp.bool)), bool)
    xp.summ(x)  # error
    xp.sum(x, dim=0)  # error
    xp.sum(x, 0)  # error
    xp.sum(x, axis="rows")  # error
    xp.linalg.svdd(x)  # error
    xp.linalg.svd(x).V  # error
    xp.fft.rfft(x, norm="unit")  # error
    u, s, vh = xp.linalg.svd(x, full_matrices=False)
    y = xp.concat([u, s, vh, xp.zeros((2, 3), dtype=xp.float64)], axis=None)
    return xp.where(y > xp.pi, xp.sum(y, axis=(0,), keepdims=True), xp.unique_counts(x).counts)


def operators(x: Any, b: Array) -> Any:
    a: Array = wrap(x)
    assert_type(-a + 1 / b, Array)
    assert_type((a == b) | (a < 1), Array)
    assert_type(a.mT @ b[0, ...], Array)
    a += 1
    a[a != 0] = float(b)
    a.sort()  # error
    assert_close(a, b, rtol=1e-3)
    check_portable(functions, x, backends="torch")
    return move_to(unwrap(a), arrayshim.torch)


arrayshim.torch.einsum("i", arrayshim.torch.ones(2))
"""
MODULE_CODE = """
import {path} as {name}

{name}_xp: Namespace = {name}
{name}.linalg.det({name}.sin({name}.eye(2, dtype={name}.float32)) * {name}.pi)
{name}.sum({name}.ones(2), dim=0)  # error
"""
PLANTED = """
from typing import Any

import mlx.core as mx

from arrayshim._functions.manipulation import Manipulation


def faults(self: Manipulation, x: Any) -> None:
    self.xp.permute_dims(x, (0,))
    self.xp.permute_dim(x, (0,))  # error
    self.xp.sum(x, keepdim=True)  # error
    self._flip(x, (0,))
    self._flipp(x, (0,))  # error
    mx.add(x, x)
    mx.addd(x, x)  # error
"""


def mypy(folder):
    pytest.importorskip("mypy")
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "user.py"]
    environment = {**os.environ, "MYPYPATH": str(ROOT)}
    output = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return {int(n): text for n, text in re.findall(r"user.py:(\d+): error: (.*)", output.stdout)}


def pyright(folder):
    # The package's own launcher would look for a newer version online.
    spec, node = importlib.util.find_spec("pyright"), shutil.which("node")
    if spec is None or node is None:
        pytest.skip("pyright or Node.js is not installed")
    (folder / "pyrightconfig.json").write_text(json.dumps({"extraPaths": [str(ROOT)]}))
    script = Path(spec.origin).parent / "dist" / "index.js"
    command = [node, script, "--outputjson", "--pythonpath", sys.executable, "user.py"]
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    found = json.loads(output.stdout)["generalDiagnostics"]
    return {d["range"]["start"]["line"] + 1: d["message"] for d in found}


@pytest.mark.parametrize("checker", [mypy, pyright])
def test_exactly_the_mistakes_are_errors(checker, tmp_path):
    code = USER_CODE + "".join(
        MODULE_CODE.format(path=library.our_namespace, name=name)
        for name, library in LIBRARIES.items()
    )
    code += "".join(f"_ = numpy_xp.{function.path}\n" for function in FUNCTIONS)
    code = code.replace("\n_ = ", "\nanything = ").replace("\nanything", "\nanything: Any", 1)
    (tmp_path / "user.py").write_text(code)
    lines = code.splitlines()
    errors = checker(tmp_path)
    assert {lines[n - 1] for n in errors} == {s for s in lines if s.endswith("# error")}, errors


def test_the_stubs_are_current():
    stale = [path.name for path, text in stubs.files().items() if path.read_text("utf-8") != text]
    assert stale == [], "Run: python tools/stubs.py"


def test_mypy_finds_misspelt_names_inside_the_package(tmp_path):
    pytest.importorskip("mypy")
    pytest.importorskip("mlx")
    (tmp_path / "planted.py").write_text(PLANTED)
    command = [sys.executable, "-m", "mypy", "--cache-dir", tmp_path, tmp_path / "planted.py"]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    lines = PLANTED.splitlines()
    found = {lines[int(n) - 1] for n in re.findall(r"planted.py:(\d+): error", output)}
    assert found == {line for line in lines if line.endswith("# error")}, output


def layers(xp):
    return xp, wrapped(xp), narrow(xp), wrapped(narrow(xp))


def test_help_shows_the_name(xp):
    for namespace in layers(xp):
        assert "hypot(" in pydoc.plain(pydoc.render_doc(namespace.hypot))
        for function in FUNCTIONS:
            found = operator.attrgetter(function.path)(namespace)
            # A library's own function keeps its own name: NumPy's `acos` is `arccos`.
            if (getattr(found, "__module__", None) or "").startswith("arrayshim"):
                assert found.__name__ == function.name
                in_python = (
                    found
                    if inspect.isfunction(found) or inspect.ismethod(found)
                    else found.__wrapped__
                )
                assert in_python.__code__.co_name == function.name
                assert inspect.getdoc(found) == function.text, function.path


def test_each_text_covers_every_argument():
    for function in FUNCTIONS:
        names = list(inspect.signature(function.body).parameters)[1:]
        missing = [n for n in names if not re.search(rf"`{n}\b|^    {n}:", function.text, re.M)]
        assert function.body.__doc__ and missing == [], function.path
    summaries = [function.text.partition("\n")[0] for function in DEFINITIONS.values()]
    assert len(set(summaries)) == len(summaries)


def test_a_traceback_shows_the_name(xp):
    for namespace in layers(xp):
        with pytest.raises((ValueError, TypeError)) as caught:
            namespace.hypot(namespace.ones(2), namespace.ones(3))
        _, *frames = traceback.extract_tb(caught.tb)
        assert not frames or frames[0].name == "hypot" or "arrayshim" not in frames[0].filename
