"""A declaration that does not fit the definitions fails when the backend is imported."""

import numpy as np
import pytest

from arrayshim._assembly.declarations import Declarations
from arrayshim._core.errors import Gap

from .toy.namespace import ToyBackend


@pytest.fixture
def declare():
    return Declarations(ToyBackend("scratch"))


@pytest.fixture(autouse=True)
def own_dtypes(monkeypatch):
    """A backend takes over its class's dtypes, which the real toy backend still needs."""
    monkeypatch.setattr(ToyBackend.dtypes, "backend", ToyBackend.dtypes.backend)


def test_an_override_of_no_function(declare):
    with pytest.raises(ImportError, match=r"'srot'.*no such function"):
        declare.overrides(srot=lambda x, /, *, axis=-1, descending=False, stable=True: x)
    with pytest.raises(ImportError, match=r"'sinn'.*no such function"):
        declare.native(np, "sinn")


@pytest.mark.parametrize(
    "override",
    [
        lambda x, /, *, axis=None, keepdim=False: x,
        lambda x, /, *, axis=None, keepdim=False, **kwargs: x,
        lambda x, keepdims=False, /, *, axis=None: x,
    ],
)
def test_a_renamed_keyword_in_an_override(declare, override):
    with pytest.raises(ImportError, match="override of max must take `keepdims`"):
        declare.overrides(max=override)


def test_an_override_may_be_wider_but_not_in_another_order(declare):
    declare.overrides(max=lambda x, /, axis=None, out=None, keepdims=False: x)
    with pytest.raises(ImportError, match="override of clip must take `min`"):
        declare.overrides(clip=lambda x, /, max=None, min=None: x)


def test_a_misspelt_kernel_or_parameter(declare):
    with pytest.raises(ImportError, match=r"'_flipp'.*no such kernel.*'_flip'"):
        declare.kernels(_flipp=np.flip)
    with pytest.raises(ImportError, match=r"kernel _max must take \('x', 'axes', 'keepdims'\)"):
        declare.kernels(_max=lambda x, keepdims, axes: x)


def test_a_misspelt_dtype(declare):
    with pytest.raises(ValueError, match="'complx64' is neither a dtype"):
        declare.elementwise("exp", np.exp, {"complx64": np.exp})


def test_declaring_twice(declare):
    declare.native(np, "sin")
    with pytest.raises(ImportError, match="twice"):
        declare.overrides(sin=lambda x, /: x)


def test_nothing_falls_through_to_the_library(declare):
    with pytest.raises(ImportError, match=r"must declare what has no default.*_concat.* sin"):
        declare.assemble({None: np})


def test_a_gap_of_no_function(declare, monkeypatch):
    monkeypatch.setattr(ToyBackend, "gaps", (Gap(("linalg.svdd",), (), "none", "Wait"),))
    with pytest.raises(ImportError, match=r"'linalg\.svdd'"):
        declare.assemble()
