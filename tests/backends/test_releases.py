"""Releases of a backend that are older or newer than those that we know."""

import re

import pytest

from arrayshim._core.libraries import LIBRARIES
from arrayshim._core.private import private
from tests.harness import ROOT
from tests.harness.processes import run_python


def test_a_lost_name_disables_one_feature():
    assert private("math:floor", "round")(1.5) == 1
    lost = private("math:_rounding", "round")
    with pytest.raises(
        NotImplementedError, match="lacks math:_rounding, so arrayshim cannot round"
    ):
        lost(1.5)
    with pytest.warns(RuntimeWarning, match="cannot round quickly"):
        assert private("math._gone:floor", "round quickly", int) is int


@pytest.mark.parametrize("name", ["torch", "tensorflow", "jax", "mlx"])
def test_the_import_survives_the_loss_of_every_private_name(name, long):
    if name != "torch" and not long:
        pytest.skip("importing it again takes seconds")
    pytest.importorskip(name)
    script = f"""
        import pkgutil, warnings, {LIBRARIES[name].module}
        def gone(path):
            raise AttributeError(path)
        pkgutil.resolve_name = gone
        warnings.simplefilter("ignore")
        import arrayshim.{name} as xp
        print(float(xp.sum(xp.add(xp.arange(3), 1))))
    """
    assert run_python(script).split()[-1] == "6.0"


def test_private_modules_are_named_only_where_their_loss_is_handled():
    pattern = re.compile(
        r"torch(\.\w+)?\._[a-zA-Z]|__internal__|tensorflow\.(python|core|compiler)|jax\._[a-z]"
    )
    files = (ROOT / "arrayshim").rglob("*.py")
    assert {path.name for path in files if pattern.search(path.read_text())} == {"private.py"}


def test_only_an_older_release_is_refused(monkeypatch):
    library = LIBRARIES["numpy"]
    monkeypatch.setattr(library, "version", lambda: "99.0.0.dev0+abc")
    assert library.backend().library == "NumPy"
    monkeypatch.setattr(library, "version", lambda: "1.26.4")
    with pytest.raises(ImportError, match=r"numpy 2\.1 or newer"):
        library.backend()


def test_dasks_query_planning_is_refused_by_name():
    pytest.importorskip("dask")
    script = """
        import dask
        dask.config.set({"array.query-planning": True})
        import dask.array, arrayshim
        try:
            arrayshim.array_namespace(dask.array.ones(2))
        except ImportError as error:
            print(error)
    """
    assert "`array.query-planning`" in run_python(script)
