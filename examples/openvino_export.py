"""Export a portable function to ONNX, for any batch size, and run it on OpenVINO's CPU runtime.

Run it with: python examples/openvino_export.py
"""

import sys
from collections.abc import Callable
from typing import Any

import ndonnx
import numpy as np

import arrayshim.ndonnx
from arrayshim import Spec, array_namespace, narrow, unwrap, wrapped

# Importing OpenVINO sends a telemetry event, unless it cannot find this package.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino  # noqa: E402


def compile_for_openvino(fn: Callable[..., Any], *specs: Spec) -> Callable[..., Any]:
    """`fn`, as a function from NumPy arrays to a NumPy array (or a tuple) that OpenVINO runs.

    Each `Spec` describes one argument, with None for a dimension that may vary between calls.
    """
    # OpenVINO computes 64-bit data in 32 bits without saying so. A narrowed graph has no such
    # data, so the dtypes that it declares are those in which it runs.
    xp = wrapped(narrow(arrayshim.ndonnx))
    inputs = {
        f"x{i}": ndonnx.argument(shape=spec.shape, dtype=xp.result_type(getattr(xp, spec.dtype)))
        for i, spec in enumerate(specs)
    }
    result = unwrap(fn(*map(xp.asarray, inputs.values())))
    is_tuple = isinstance(result, tuple)
    outputs = {f"y{i}": y for i, y in enumerate(result if is_tuple else [result])}

    core = openvino.Core()
    model = core.read_model(ndonnx.build(inputs, outputs).SerializeToString())
    # On a CPU that has bfloat16, OpenVINO would otherwise multiply matrices in that.
    compiled = core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})

    def run(*arrays: np.ndarray) -> Any:
        narrowed = map(narrow(np).asarray, arrays)  # raises for an integer that does not fit
        results = compiled(dict(zip(inputs, narrowed, strict=True)))
        return tuple(results[name] for name in outputs) if is_tuple else results["y0"]

    return run


def polar(points: Any) -> tuple[Any, Any]:
    """The distance and angle of each 2-d point. ONNX has no operator for either."""
    xp = array_namespace(points)
    x, y = points[:, 0], points[:, 1]
    return xp.hypot(x, y), xp.atan2(y, x)


def main() -> None:
    run = compile_for_openvino(polar, Spec((None, 2), "float32"))
    for batch in ([[3, 4]], [[0, 0], [1e30, -1e30], [np.inf, 1]]):
        points = np.asarray(batch, "float32")
        for name, ours, theirs in zip(
            ("distance", "angle"), run(points), polar(points), strict=True
        ):
            print(f"{name:<9} OpenVINO {ours}  NumPy {theirs}")


if __name__ == "__main__":
    main()
