"""A whole program on wrapped arrays leaves what it leaves on NumPy, and raises where that does."""

import numpy as np
from hypothesis import given, settings

from arrayshim import to_numpy, wrap, wrapped

from .generator import DTYPES, programs, run


def test_programs(backend, long):
    count = (15 if backend.slow or backend.library == "ndonnx" else 75) * (40 if long else 1)
    dtypes = [name for name in DTYPES if name in backend.dtypes]

    @settings(max_examples=count)
    @given(programs(dtypes, with_mistakes=backend.library != "dask"))  # which raises only later
    def agree(program):
        expected, refusals = run(program, np, np.asarray)
        found, refused = run(program, wrapped(backend.xp), lambda x: wrap(backend.array(x)))
        assert refused == refusals
        for name, x in expected.items():
            np.testing.assert_array_equal(to_numpy(found[name]), x, name, strict=True)

    agree()
