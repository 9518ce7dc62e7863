"""A backend from outside the package gets every function, layer and tool from the defaults."""

import pickle

import numpy as np
import pytest

import arrayshim
from arrayshim._core.libraries import LIBRARIES
from tests.functions.test_functions import EDGE_CALLS
from tests.harness.backends import Backend
from tests.harness.checks import assert_agree
from tests.harness.samples import BY_PATH, accepted, case, inputs_for, sample_cases

from .toy import LIBRARY
from .toy.library import Toy


class ToyHarness(Backend):
    id = library = "toy"
    namespace = LIBRARY.our_namespace

    def array(self, values, data=None):
        return Toy(values)

    def is_native(self, x):
        return isinstance(x, Toy)

    def to_numpy(self, x):
        return x.values


@pytest.fixture(autouse=True)
def toy(monkeypatch):
    monkeypatch.setitem(LIBRARIES, LIBRARY.name, LIBRARY)
    with np.errstate(all="ignore"):
        yield ToyHarness()


@pytest.mark.parametrize("path", BY_PATH)
def test_sample_calls(toy, path):
    assert_agree(toy, list(sample_cases(path, toy.dtypes)))


@pytest.mark.parametrize("kind", EDGE_CALLS)
def test_edge_shapes(toy, kind):
    assert_agree(
        toy,
        [
            case(text, **inputs_for(name))
            for text in EDGE_CALLS[kind]
            for name in accepted(BY_PATH[text.partition("(")[0]])
        ],
    )


def test_dispatch_layers_and_tools(toy):
    native = Toy([1.0, 2.0, 3.0])
    assert arrayshim.array_namespace(native) is toy.xp
    assert (arrayshim.size(native), arrayshim.device(native)) == (3, "cpu")

    x = arrayshim.wrap(native)
    x[x > 1] += x[::-1][:2]
    assert native.values.tolist() == [1, 5, 5]
    assert float(pickle.loads(pickle.dumps(x))[1]) == 5
    assert arrayshim.narrow(toy.xp).mean(native).dtype == np.float32
    assert arrayshim.to_numpy(arrayshim.move_to(np.arange(2), toy.xp)).tolist() == [0, 1]


def test_its_errors_and_its_gap(toy):
    with pytest.raises(ValueError, match=r"(?s)add\(\).*\(2,\).*\(3,\)"):
        toy.xp.add(Toy([1, 2]), Toy([1, 2, 3]))
    with pytest.raises(NotImplementedError, match=r"qr\(\) is not available on Toy.*Use svd"):
        toy.xp.linalg.qr(Toy(np.eye(2)))
