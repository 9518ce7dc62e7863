import pytest

from arrayshim import wrap, wrapped


@pytest.fixture
def xp(backend):
    return wrapped(backend.xp, like_numpy=True)


@pytest.fixture
def make(backend):
    return lambda values: wrap(backend.array(values), like_numpy=True)
