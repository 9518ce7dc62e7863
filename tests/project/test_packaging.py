"""Each way of installing gives a package that runs outside the checkout."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from arrayshim._core.libraries import LIBRARIES
from tests.harness import ROOT

pytestmark = pytest.mark.tooling


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the package's files, with a wheel and an sdist built from it."""
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(
        ROOT / "arrayshim", folder / "arrayshim", ignore=shutil.ignore_patterns("*.pyc", "*.so")
    )
    shutil.copytree(ROOT / "conformance", folder / "conformance")
    for name in ("pyproject.toml", "MANIFEST.in", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run("git", *identity, "commit", "-m", "Package", cwd=folder)
    run(sys.executable, "-m", "build", "--no-isolation", folder)
    return folder


def test_the_wheel_holds_the_package_alone(source):
    names = zipfile.ZipFile(next(source.glob("dist/*.whl"))).namelist()
    assert {"arrayshim/py.typed", "arrayshim/torch/__init__.pyi"} <= set(names)
    assert all(name.startswith(("arrayshim/", "arrayshim-")) for name in names)


@pytest.mark.parametrize(
    ("kind", "has_compiler"), [("whl", True), ("tar.gz", True), ("git", True), ("tar.gz", False)]
)
def test_an_installed_copy_runs(source, tmp_path, monkeypatch, kind, has_compiler):
    import numpy

    monkeypatch.delenv("ARRAYSHIM_PURE_PYTHON", raising=False)
    if not has_compiler:
        monkeypatch.setenv("CC", "no-such-compiler")
    what = f"git+{source.as_uri()}" if kind == "git" else next(source.glob(f"dist/*.{kind}"))
    offline = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir")
    run(sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path, what)
    for folder in Path(numpy.__file__).parents[1].glob("numpy*"):
        (tmp_path / folder.name).symlink_to(folder)
    # -S hides site-packages, which leaves only this copy and NumPy.
    environment = {**os.environ, "PYTHONPATH": ""}
    output = run(sys.executable, "-S", "-m", "arrayshim", cwd=tmp_path, env=environment)
    lines = {line.split()[0]: line for line in output.splitlines()}
    assert lines["NumPy"].endswith("ok") and "not installed" in lines["PyTorch"]
    assert ("pure Python" not in output) == has_compiler, output


def test_no_extra_can_overwrite_the_users_own_build():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    asked = [one for name in extras.keys() - {"test"} for one in extras[name]]
    assert [one for one in asked if one.startswith(("cupy", "tensorflow"))] == []


def test_lower_bounds_agree():
    """pyproject.toml, the check on import, and the oldest versions that are tested."""
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    oldest = (ROOT / ".ci" / "oldest.txt").read_text()
    for name in extras.keys() - {"all", "test"}:
        asked = extras[name] or [one for one in extras["test"] if one.startswith(name)]
        package, bound = asked[0].partition(";")[0].split(">=")
        assert LIBRARIES[name].oldest_version == bound, name
        assert f"\n{package.partition('[')[0]}=={bound}" in oldest, name
