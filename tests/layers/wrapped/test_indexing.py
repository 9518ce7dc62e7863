import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as nps

from arrayshim import wrap
from tests.harness.wrapping import assert_holds, make

BACK = slice(None, None, -1)
ROWS, COLUMNS = np.array([1, 0, -1], "int8"), np.array([[3], [0]], "uint8")
MASK = np.array([[True, False, True], [False, False, True]])
KEYS = [
    (BACK, None, ..., slice(3, 0, -2)),
    (-1, slice(1, 1), BACK),
    (),
    (ROWS[:2],),
    (ROWS[:2], 1, COLUMNS),
    (np.array(1), np.array(-1), np.array(2)),
    (MASK,),
    (MASK[:, 0],),
    (np.ones((2, 3, 4), bool),),
    (np.array(True),),
    (np.array(False),),
    # Beyond the standard, as NumPy has them.
    (BACK, ROWS[:2]),
    (BACK, np.array(1), BACK),
    (ROWS[:2], BACK, COLUMNS),
    (1, BACK, ROWS),
    (BACK, MASK[0], 2),
    (..., MASK[0, :1].repeat(4)),
    (slice(None), [2, 0]),
]


def wrapped_key(backend, key):
    return tuple(make(backend, part) if isinstance(part, np.ndarray) else part for part in key)


def check(backend, values, key, data=None):
    x = wrap(backend.array(values, data))
    assert_holds(backend, x[wrapped_key(backend, key)], values[key])

    shape, expected = np.shape(values[key]), values.copy()
    new = (100 + np.arange(np.prod(shape, dtype=int))).astype(values.dtype).reshape(shape)
    for value in (new, 77):
        expected[key] = value
        x[wrapped_key(backend, key)] = make(backend, value) if value is new else value
        assert_holds(backend, x, expected)


@pytest.mark.parametrize("position", range(len(KEYS)))
def test_keys_read_and_assign_as_in_numpy(backend, position):
    dtype = ["uint32", "float32"][position % 2]
    check(backend, np.arange(24, dtype=dtype).reshape(2, 3, 4), KEYS[position])


@settings(max_examples=20)
@given(data=st.data())
def test_basic_keys(backend, data):
    shape = data.draw(nps.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4))
    key = data.draw(nps.basic_indices(shape, allow_newaxis=True))
    values = np.arange(np.prod(shape, dtype=int), dtype="uint16").reshape(shape)
    check(backend, values, key if isinstance(key, tuple) else (key,), data)


def test_assignment_broadcasts_and_may_overlap(backend):
    expected = np.arange(6, dtype="int32").reshape(2, 3)
    x = make(backend, expected)
    for array in (x, expected):
        array[:, 1:] = array[:, :-1]
        array[::-1, ::-1] = array[0, :]
        array[array[:, 0] > 0] = array[0, ::-1]
        array[...] = array[::-1, :]
    assert_holds(backend, x, expected)


def test_small_index_dtypes_reach_a_long_axis(backend):
    x = make(backend, np.arange(300, dtype="int32"))
    assert_holds(backend, x[make(backend, [-1, 100], "int8")], [299, 100], "int32")


@pytest.mark.parametrize(
    "key",
    [
        (2,),
        (0, -4),
        (0, 0, 0),
        (..., ...),
        (0.5,),
        ("a",),
        (np.ones(3, bool),),
        (np.ones(2, "f4"),),
    ],
    ids=str,
)
def test_bad_keys(backend, key):
    x = make(backend, np.zeros((2, 3), "int32"))
    with pytest.raises(IndexError):
        x[wrapped_key(backend, key)]
    with pytest.raises(IndexError):
        x[wrapped_key(backend, key)] = 1


def test_bad_values_leave_the_array_alone(backend):
    x = make(backend, [1, 2], "int8")
    for value, error in [(0.5, TypeError), (300, OverflowError), ("a", TypeError)]:
        with pytest.raises(error):
            x[0] = value
    with pytest.raises((ValueError, RuntimeError)):
        x[:] = make(backend, [1, 2, 3], "int8")
    assert_holds(backend, x, [1, 2], "int8")
