import importlib.util
import pickle

import pytest

from tests.harness.processes import run_python


def require(*modules):
    for name in modules:
        if importlib.util.find_spec(name) is None:
            pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def keras(tmp_path_factory):
    """What real Keras answers, on its PyTorch backend."""
    require("keras", "torch", "scipy")
    home = tmp_path_factory.mktemp("keras")
    run_python(f"""
        import os, runpy, sys
        os.environ.update(KERAS_HOME={str(home)!r}, KERAS_BACKEND="torch", KERAS_TORCH_DEVICE="cpu")
        sys.modules.update(tensorflow=None, jax=None)  # Keras would spend seconds on them
        sys.argv[1:] = [{str(home / "answers")!r}]
        runpy.run_module("tests.trainer.keras_reference")
    """)
    return pickle.loads((home / "answers").read_bytes())
