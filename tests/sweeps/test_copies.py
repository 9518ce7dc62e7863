"""`copy=`, and results that are views of an input where the reference gives a new array."""

import numpy as np
import pytest

from tests.harness.aliases import aligned, is_alias, writable_libraries, writing_changes
from tests.harness.checks import STRICT, arguments, describe, outputs, reference, supports
from tests.harness.samples import BY_PATH, CALLS, accepted, case, each, inputs_for
from tests.harness.verdicts import assert_all_hold, evaluate, refusal_verdict

# Calls with nothing to do, which tempt an implementation to return its argument.
IDLE = [
    *each("roll", "x, 0", "x, 3, axis=1", "x, (), axis=()"),
    *each("tile", "x, (1, 1)", "x, ()"),
    *each("repeat", "x, 1", "x, 1, axis=0"),
    *each("concat", "[x]", "[x, empty]", "[x], axis=None"),
    *each("stack", "[x]"),
    *each("meshgrid", "row", "row, row"),
    *each("all any max mean min prod sum", "x, axis=()", "point", "column, axis=1"),
    *each("cumulative_prod cumulative_sum sort", "column, axis=1"),
    *each("astype", "x, dtype", "x, dtype, copy=True"),
    *each("add subtract bitwise_or bitwise_left_shift bitwise_right_shift", "x, 0"),
    *each("multiply divide floor_divide pow", "x, 1"),
    *each("maximum minimum logical_and logical_or bitwise_and", "x, x"),
    *each("conj positive abs round sign", "point"),
    *each("unique_values", "row[:1]"),
    *each("fft.fftshift fft.ifftshift", "column, axes=1"),
    *each("fft.fft fft.ifft", "column"),
    *["tril(x, k=5)", "triu(x, k=-5)", "where(mask, x, x)", "linalg.matrix_power(square, 1)"],
    *["linalg.trace(cube[:, :1, :1])", "linalg.vector_norm(point)"],
]


def alias_verdict(backend, one):
    names = [name for name, x in one.inputs.items() if isinstance(x, np.ndarray)]

    def run(on):
        given = dict(zip(one.inputs, arguments(on, one), strict=True))
        return outputs(one.call.run(on.xp, **given)), [given[name] for name in names]

    right, inputs = ([STRICT.to_numpy(x) for x in xs] for xs in run(STRICT))
    results, given = run(backend)
    for position, (result, model) in enumerate(zip(results, right, strict=True)):
        for i in writing_changes(backend, result, given):
            if not np.shares_memory(model, inputs[i]):
                return f"{one}: writing into result {position} changes {names[i]}"
    return None


def is_defined(backend, one):
    try:
        one.call.run(STRICT.xp, *arguments(STRICT, one))
        return supports(backend, one, reference(one))
    except (TypeError, ValueError):  # such as a scalar of the wrong kind
        return False


@pytest.mark.library(*writable_libraries)
def test_writing_into_a_result_leaves_the_inputs_alone(backend, long):
    dtypes = ["float32", "complex64", "int64", "bool", "uint16", "float64", "int8", "uint64"]
    texts = [call.text for calls in CALLS.values() for call in calls]
    cases = []
    for position, text in enumerate([*IDLE, *texts]):
        function = BY_PATH[text.partition("(")[0]]
        names = accepted(function, dtypes) if function.result != "metadata" else []
        if backend.slow:
            names = names[: 1 if long else position % 25 == 0]
        cases += [case(text, **inputs_for(name)) for name in names[: None if long else 4]]
    assert_all_hold(alias_verdict(backend, one) for one in cases if is_defined(backend, one))


@pytest.mark.library(*writable_libraries)
def test_an_alias_is_found(backend):
    x, y = backend.array(np.ones(3)), backend.array(np.ones(3))
    assert writing_changes(backend, x, [y, x]) == [1]


# `x` is native and `host` is NumPy's. Each has the same values as the result.
COPYING = [
    *["asarray(x, copy=copy)", "asarray(x, dtype=x.dtype, copy=copy)", "asarray(host, copy=copy)"],
    *["asarray(memoryview(host), copy=copy)", "asarray(host, dtype=x.dtype, copy=copy)"],
    *["from_dlpack(x, copy=copy)", "from_dlpack(host, copy=copy)"],
    *["reshape(x, (-1,), copy=copy)", "reshape(x, (2, 4), copy=copy)"],
    *["reshape(x, (4, 2), copy=copy)", "astype(x, x.dtype, copy=copy)"],
]


def copy_verdict(backend, text, dtype, copy):
    values = np.arange(8, dtype=dtype).reshape(2, 4)
    x, host = backend.array(values), aligned(values)
    label = f"{text.replace('=copy', f'={copy}')} [{dtype}]"
    try:
        result = evaluate(f"xp.{text}", xp=backend.xp, x=x, host=host, copy=copy)
    except Exception as error:
        may_refuse = copy is False and isinstance(error, ValueError | BufferError)
        has_no_memory = text.startswith("from_dlpack(x") and backend.library in ("dask", "ndonnx")
        is_gap = backend.in_gap(text.partition("(")[0], dtype)
        return None if may_refuse or has_no_memory or is_gap else f"{label} {describe(error)}"
    if not np.array_equal(np.ravel(backend.to_numpy(result)), values.ravel()):
        return f"{label} gave {backend.to_numpy(result)}"
    shares = is_alias(backend, result, host if "host" in text else x)
    if copy and shares:
        return f"{label} shares memory with its input"
    # Elsewhere a reshaped array is a new value, whatever becomes of the memory.
    has_views = backend.library in ("cupy", "numpy", "torch") or not text.startswith("reshape")
    if copy is False and not shares and has_views and not text.startswith("from_dlpack(x"):
        return f"{label} made a copy"
    return None


def test_the_copy_keyword(backend, long):
    assert_all_hold(
        copy_verdict(backend, text, dtype, copy)
        for dtype in ["float32", "int32", "uint16", "float64", "int64"][: None if long else 1]
        for text in COPYING[:: 4 if backend.library == "ndonnx" and not long else 1]
        for copy in (True, False, None)
        if copy is not None or not text.startswith("astype")
    )


def test_copy_false_raises_where_a_copy_is_needed(backend, xp):
    values = np.arange(8, dtype="float32").reshape(2, 4)
    texts = [
        *each("asarray", "x, dtype=xp.int32, copy=False", "host, dtype=xp.int32, copy=False"),
        *each("asarray", "x, dtype=xp.float64, copy=False", "[1, 2], copy=False", "1, copy=False"),
        *each("asarray", "[x, x], copy=False", "range(3), copy=False"),
    ]
    if backend.strided:
        texts.append("reshape(x.T, (-1,), copy=False)")
    names = {"xp": xp, "x": backend.array(values), "host": aligned(values)}
    assert_all_hold(
        refusal_verdict(backend, t, lambda t=t: evaluate(f"xp.{t}", **names), ValueError)
        for t in texts
    )


def keeps_mask(result, mask):
    return np.array_equal(np.ma.getmaskarray(result), mask)


@pytest.mark.library("numpy")
def test_masked_arrays_keep_their_mask_where_numpy_keeps_it(backend, xp):
    def verdict(one):
        def masked(x):
            hidden = np.arange(x.size).reshape(x.shape) == 1
            return np.ma.array(x.copy(), mask=hidden & (x.dtype == one.dtypes[0]))

        try:
            right = outputs(one.call.run(np, *arguments(backend, one, masked)))
        except (AttributeError, TypeError, ValueError, np.ma.MaskError):  # NumPy sets no example
            return None
        try:
            got = outputs(one.call.run(xp, *arguments(backend, one, masked)))
        except TypeError as error:
            return None if "mask" in str(error) else f"{one} raised {error!r}"
        for ours, theirs in zip(got, right, strict=True):
            if np.ma.is_masked(theirs) and not keeps_mask(ours, np.ma.getmaskarray(theirs)):
                return f"{one} lost the mask"
        return None

    assert_all_hold(
        verdict(case(call.text, **inputs_for(dtype)))
        for path, calls in CALLS.items()
        if BY_PATH[path].result != "metadata"
        for call in calls
        for dtype in accepted(BY_PATH[path], ["float32", "float64", "complex64", "int32", "bool"])
    )
