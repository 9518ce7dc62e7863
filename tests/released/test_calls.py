"""Each call that the release accepted, beyond the standard too, gives what it gave."""

import os
import zlib

import pytest

from .expressions import LAYERS, agree, attempt
from .records import CODES, read_outcomes, require_recorded_version

# All the calls take these from half a minute to two. They get one in so many, unless this is set.
ONE_IN = {"jax": 16, "dask": 4, "ndonnx": 3}
REPLAYS_ALL = bool(os.environ.get("ARRAYSHIM_ALL_CALLS"))
# Outcomes that were mended on purpose.
MENDED = {
    # This was a Python int, which no wrapped array can hold.
    ("numpy", "xp.linalg.matrix_rank(row)"): "int64[]~1.5",
    # This was a tuple without the standard's names for its fields.
    ("torch", "xp.linalg.slogdet(square_subclass)"): (
        "(sign,logabsdet: float32[]~0.5 float32[]~10.11)"
    ),
}


@pytest.mark.library(*CODES)
@pytest.mark.parametrize("layer", LAYERS)
def test_accepted_calls(backend, layer):
    require_recorded_version(backend.library)
    if backend.gpu:
        pytest.skip("recorded on the CPU, where NumPy arrays mix with the backend's")
    recorded = read_outcomes("calls.txt")[backend.library, layer]
    one_in = 1 if REPLAYS_ALL else ONE_IN.get(backend.library, 1)
    recorded = {k: v for k, v in recorded.items() if zlib.crc32(k.encode()) % one_in == 0}
    assert recorded
    faults = []
    for text, expected in recorded.items():
        got, expected = attempt(text, backend, layer), MENDED.get((backend.library, text), expected)
        if isinstance(got, TypeError) and "would lose its mask" in str(got):
            continue  # the release ignored it; `tests/sweeps/test_masks.py` has what is honoured
        if isinstance(got, Exception) or not agree(got, expected):
            faults.append(f"{text}: was {expected}, is {got!r:.200}")
    if faults:
        pytest.fail("\n".join([f"{len(faults)} of {len(recorded)} moved:", *faults]), pytrace=False)


@pytest.mark.parametrize("got", ["float32[3]~1.51", "float64[3]~1.5", "float32[1,3]~1.5"])
def test_a_difference_is_noticed(got):
    assert agree("float32[3]~1.501", "float32[3]~1.5")
    assert not agree(got, "float32[3]~1.5")
