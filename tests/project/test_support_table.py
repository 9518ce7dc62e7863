"""docs/support.md follows the backends' declarations."""

import pytest

import arrayshim.numpy
from arrayshim._core.errors import Gap
from tools import support_table


def test_the_page_is_current():
    for name in (*support_table.ORDER, "ml_dtypes"):
        pytest.importorskip(name)
    written = support_table.PAGE.read_text(encoding="utf-8")
    assert written == support_table.page(), "Run: python tools/support_table.py"
    assert "| `complex128` | yes | yes | yes | yes | yes | yes | no | no |" in written


def test_a_declared_gap_shows(monkeypatch):
    backend = arrayshim.numpy.__backend__
    gap = Gap(("sin",), ("complex64",), "no complex kernel", "Split it")
    monkeypatch.setattr(backend, "gaps", (gap,), raising=False)
    assert set(support_table.render([backend]).splitlines()) >= {
        "| The standard | all but 1 |",
        "| `extra` | yes |",
        "| 1 | NumPy | `sin`, for complex64 | no complex kernel | Split it |",
    }
