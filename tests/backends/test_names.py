"""Each name that a backend takes from its library exists, also on paths that cannot run here."""

import ast
import functools
import importlib

import pytest

from arrayshim._core.libraries import LIBRARIES
from tests.harness import ROOT


def missing_names(source):
    tree = ast.parse(source)
    modules = {
        alias.asname or alias.name: importlib.import_module(alias.name)
        for node in tree.body
        if isinstance(node, ast.Import)
        for alias in node.names
    }
    paths = {ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    for path in sorted(paths):
        first, *rest = path.split(".")
        if first in modules and all(part.isidentifier() for part in rest):
            try:
                functools.reduce(getattr, rest, modules[first])
            except AttributeError:
                yield path


def test_a_misspelt_name_is_found():
    source = "import numpy as np\ndef f(x): return np.linalg.dett(np.add(x, x))"
    assert list(missing_names(source)) == ["np.linalg.dett"]


@pytest.mark.parametrize("name", LIBRARIES)
def test_every_name_exists(name):
    pytest.importorskip(name)
    files = sorted((ROOT / "arrayshim" / "_backends" / name).rglob("*.py"))
    assert files and [path for f in files for path in missing_names(f.read_text())] == []
