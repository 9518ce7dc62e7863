"""The pytest plugin, turned on by a small project."""

import pytest

from arrayshim.testing import _libraries
from tests.harness import ROOT

pytest_plugins = ["pytester"]

LIGHT = "--xp=numpy,array-api-strict"


@pytest.fixture
def project(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makeconftest('import arrayshim.testing\npytest_plugins = ["arrayshim.testing"]')

    def run(code, *options):
        pytester.makepyfile(test_user="import pytest\n" + code)
        return pytester.runpytest_subprocess("--strict-markers", "-Werror", "-v", *options)

    return run


def test_xp_covers_what_is_installed(project):
    result = project("def test_it(xp): pass", "--collect-only")
    collected = [line.split("[")[1].split("]")[0] for line in result.outlines if "test_it[" in line]
    assert collected == list(_libraries.installed())
    assert {"numpy", "array_api_strict"} <= set(collected)


def test_fixtures_and_the_option(project):
    code = """
import numpy as np
from hypothesis import given, settings, strategies
from arrayshim.testing import check_portable

def test_device(xp, device):
    assert xp.__name__ in ("arrayshim.numpy", "array_api_strict")
    assert xp.ones(2, device=device).device == device
    assert (xp.ones(2).device == device) == (xp.__name__ == "arrayshim.numpy")

@settings(max_examples=2)
@given(strategies.just(1))
def test_hypothesis(xp, n):
    assert xp.ones(n).shape == (1,)

def test_check_portable_follows_the_option(capsys):
    check_portable(abs, np.ones(2))
    assert "0 of 2 runs" in capsys.readouterr().out

class TestOwnFixture:
    @pytest.fixture
    def xp(self):
        return "mine"

    def test_it(self, xp):
        assert xp == "mine"
"""
    project(code, LIGHT, "-p", "_hypothesis_pytestplugin").assert_outcomes(passed=6)


def test_marks(project):
    code = """
@pytest.mark.skip_xp("numpy", "torch", reason="too slow")
def test_skipped(xp): pass

@pytest.mark.xfail_xp("array_api_strict", reason="no median", raises=AttributeError)
def test_expected(xp): xp.median

@pytest.mark.xfail_xp("numpy", reason="mended since")
def test_unexpected(xp): pass

odd = pytest.param(1, marks=pytest.mark.skip_xp("numpy", reason="odd"))

@pytest.mark.parametrize("n", [0, odd])
def test_one_case(xp, n): pass
"""
    result = project(code, LIGHT, "-ra")
    result.assert_outcomes(passed=6, skipped=2, xfailed=1, failed=1)
    result.stdout.fnmatch_lines_random(
        ["SKIPPED*numpy: too slow", "XFAIL*array_api_strict: no median", "*XPASS(strict)*mended*"]
    )


@pytest.mark.parametrize(
    ("mark", "option", "message"),
    [
        ('skip_xp("numpy")', LIGHT, "*needs a reason*"),
        ('xfail_xp("tourch", reason="typo")', LIGHT, "*no backend 'tourch'*"),
        ('skip_xp("numpy", reason="x", strict=True)', LIGHT, "*does not take strict*"),
        ('skip_xp("numpy", reason="x")', "--xp=tourch", "*no backend 'tourch'*"),
    ],
)
def test_mistakes_are_errors(project, mark, option, message):
    result = project(f"@pytest.mark.{mark}\ndef test_it(xp): pass", option)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])


def test_a_missing_backend_is_an_error_only_if_asked_for(project, pytester):
    pytester.makeconftest(
        'import sys; sys.modules["jax"] = None; pytest_plugins = ["arrayshim.testing"]'
    )
    result = project("def test_it(xp): pass", "--xp", "numpy,jax")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*'jax' was asked for, but jax is not installed*"])
    assert "[jax]" not in project("def test_it(xp): pass", "--collect-only").stdout.str()


def test_the_device_fixture_holds_values(backend, xp):
    from arrayshim import device, to_numpy

    chosen = _libraries.other_device(xp)
    x = xp.ones(2, device=chosen)
    assert device(x) == chosen and to_numpy(x).tolist() == [1, 1]
