"""The one command and its targets, and the rules that the example's source keeps."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

import arrayshim
import examples.trainer
from arrayshim import transforms

from .conftest import require

SOURCES = sorted(Path(examples.trainer.__file__).parent.glob("*.py"))
LIBRARY = re.compile("numpy|torch|jax|tensorflow|mlx|dask|cupy|onnx|openvino", re.IGNORECASE)


def test_the_demo_meets_its_targets(tmp_path, capsys):
    require("torch", "jax", "tensorflow", "mlx", "dask", "ndonnx", "openvino")
    require("sklearn", "matplotlib")
    from examples.trainer import __main__ as demo

    runs = demo.main(["--plot", str(tmp_path / "curves.png")])
    engines = ["PyTorch", "JAX", "TensorFlow", "MLX"]
    assert list(runs) == [(engine, p) for p in ("float32", "float16") for engine in engines]
    labels = demo.load()[1][: demo.HELD_OUT]
    for (engine, _), run in runs.items():
        assert run["held_out"] == pytest.approx(np.mean(run["classes"] == labels))
        assert run["held_out"] >= 0.95
        is_native = getattr(arrayshim, f"is_{engine.lower().removeprefix('py')}_array")
        assert is_native(arrayshim.unwrap(run["weights"]["w1"]))

    losses = [np.reshape(runs[e, "float32"]["step_loss"], (demo.EPOCHS, -1))[0] for e in engines]
    assert np.ptp(losses, axis=0).max() <= 1e-3
    for engine in engines:  # or else nothing was computed in half precision
        assert runs[engine, "float16"]["step_loss"] != runs[engine, "float32"]["step_loss"]
    printed = capsys.readouterr().out
    assert printed.count("same classes: NumPy 357/357, Dask 357/357, OpenVINO 357/357") == 4
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
def test_only_public_names_are_used(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            assert not any(alias.name.startswith("arrayshim.") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("arrayshim"):
            public = {"arrayshim": arrayshim, "arrayshim.transforms": transforms}[node.module]
            assert {alias.name for alias in node.names} <= set(public.__all__)
        elif isinstance(node, ast.Attribute):
            owner = ast.unparse(node.value)
            assert owner != "arrayshim" or node.attr in arrayshim.__all__
            assert owner == "self" or not node.attr.startswith("_"), ast.unparse(node)


def test_only_the_demo_names_a_library():
    assert [p.name for p in SOURCES if LIBRARY.search(p.read_text())] == ["__main__.py"]
    # Outside its lists, the demo names only NumPy, for the data, and the OpenVINO export helper.
    (demo,) = [ast.parse(path.read_text()) for path in SOURCES if path.name == "__main__.py"]
    code = [ast.unparse(node) for node in demo.body]
    rest = [text for text in code if not text.startswith(("TRAINERS = ", "PREDICTORS = "))]
    assert set(LIBRARY.findall("".join(rest))) == {"numpy", "openvino"}
