"""A first call loads only what it needs."""

import importlib.util

import pytest

from tests.harness.processes import run_python


def test_numpy_leaves_its_lazy_parts_alone():
    run_python("""
        import sys, numpy, arrayshim
        x = numpy.ones(3)
        xp = arrayshim.array_namespace(x)
        assert xp.sum(x) == arrayshim.wrap(x).sum() == 3
        assert not {"ml_dtypes", "numpy.f2py", "numpy.testing", "scipy"} & sys.modules.keys()
        xp.testing.assert_allclose(1, 1)
        assert xp.testing is numpy.testing
    """)


@pytest.mark.skipif(not importlib.util.find_spec("ml_dtypes"), reason="it needs ml_dtypes")
@pytest.mark.parametrize(
    "use",
    [
        "xp.sum(xp.ones(1000, dtype=xp.bfloat16))",
        "xp.sum(theirs())",
        "arrayshim.wrap(theirs()).sum()",
        "extra.nansum(theirs())",
        "wrapped.sum(wrapped.ones(1000, dtype=wrapped.bfloat16))",
        "xp.isdtype(theirs().dtype, 'real floating') * xp.finfo(theirs()).bits * 62.5",
    ],
)
def test_bfloat16_is_known_from_its_first_use(use):
    run_python(f"""
        import numpy, arrayshim.numpy as xp, arrayshim
        from arrayshim import extra
        wrapped = arrayshim.wrapped(xp)
        extra.nansum(xp.ones(2))

        def theirs():
            import ml_dtypes
            return numpy.ones(1000, ml_dtypes.bfloat16)

        assert float({use}) == 1000  # NumPy's own sum stops at 256
    """)


@pytest.mark.parametrize("setting", ["enable", "disable"])
def test_the_garbage_collector_is_left_as_it_was(setting):
    run_python(f"""
        import gc
        gc.{setting}()
        import arrayshim.numpy
        assert gc.isenabled() is {setting == "enable"}
    """)
