"""docs/support.md follows the backends' declarations."""

import pytest

import arrayshim.numpy
from arrayshim._core.backend import Gap
from tools import support_table


def test_the_page_is_current():
    for name in (*support_table.ORDER, "ml_dtypes"):
        pytest.importorskip(name)
    written = support_table.PAGE.read_text(encoding="utf-8")
    assert written == support_table.page(), "Run: python tools/support_table.py"
    assert "| `complex128` | yes | yes | yes | yes | yes | yes | no | no |" in written


def test_a_declared_gap_shows():
    backend = object.__new__(type(arrayshim.numpy.__backend__))
    backend.gaps = (
        Gap(("linalg.svd",), (), "no kernel", "Wait"),
        Gap(("sin",), ("complex64",), "no complex kernel", "Split it"),
    )
    backend.data_dependent_shapes = False
    lines = support_table.render([backend]).splitlines()
    assert set(lines) >= {
        "| `linalg.svd` | no (1) |",
        "| `sin` | partly (2) |",
        "| `cos` | yes |",
        "| `nonzero` † | no |",
        "| 2 | NumPy | complex64 | no complex kernel | Split it |",
    }
