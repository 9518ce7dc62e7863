"""Run a `Case` on a backend and say how it differs from array-api-strict, or from given values.

These functions return a line of text for a fault and None otherwise, so that a test can loop over
many cases and report all faults together.
"""

import itertools
import warnings

import array_api_strict
import numpy as np
import pytest

from .backends import Backend

ULPS = 64  # allowed in a result that combines many elements, relative to the largest
ELEMENTWISE_ULPS = {"f": 16, "c": 32}  # relative to each element
BATCH = 3  # rows in a call under `Backend.vmap`
_INEXACT_CHAPTERS = ("elementwise", "fft", "linalg", "linear_algebra", "statistical")
_INFO_FIELDS = ("bits", "eps", "max", "min", "smallest_normal", "dtype")


class Strict(Backend):
    """The reference."""

    xp = array_api_strict

    def array(self, values, data=None):
        return self.xp.asarray(values, copy=True)

    def is_native(self, x):
        return hasattr(x, "__array_namespace__")

    def to_numpy(self, x):
        return np.from_dlpack(x)


STRICT = Strict()
_STRICT_CORRECTIONS = {
    "astype(ties, xp.bool)": lambda ties: ties != 0,  # it refuses complex, against the standard
    "isin(x, ordered, invert=True)": lambda x, ordered: ~np.isin(x, ordered),  # it ignores invert
}


def assert_no_faults(faults):
    faults = [fault for fault in faults if fault]
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


def arguments(backend, case, make_array=None):
    def convert(value):
        if isinstance(value, np.ndarray):
            return (make_array or backend.array)(value)
        return getattr(backend.xp, value.name) if isinstance(value, np.dtype) else value

    return [convert(value) for value in case.inputs.values()]


def outputs(result):
    """The arrays in a result, as a list."""
    return list(result) if isinstance(result, (tuple, list)) else [result]


def metadata(backend, result):
    """A result that is no array, in a form that is the same on every backend."""
    if isinstance(result, (bool, int, float, tuple)):
        return type(result), result
    if hasattr(result, "bits"):
        fields = _INFO_FIELDS if hasattr(result, "eps") else ("bits", "max", "min", "dtype")
        return [metadata(backend, getattr(result, field)) for field in fields]
    return next(name for name in backend.dtypes if getattr(backend.xp, name) == result)


def reference(case, oracle=STRICT):
    """The right outputs, as NumPy arrays."""
    if oracle is STRICT and (correction := _STRICT_CORRECTIONS.get(case.call.text)):
        return [correction(**case.inputs)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        result = case.call.run(oracle.xp, *arguments(oracle, case))
    if case.call.function.result == "metadata":
        return metadata(oracle, result)
    arrays = [oracle.to_numpy(x) for x in outputs(result)]
    if case.call.path == "unique_values" and oracle is STRICT:
        return [np.sort(arrays[0])]  # we promise an order that the standard leaves open
    return arrays


def _gram(q):
    return q.conj().mT @ q


def _svd_invariants(u, s, vh):
    k = s.shape[-1]
    return s, (u[..., :k] * s[..., None, :]) @ vh[..., :k, :], _gram(u), _gram(vh.mT)


def _power_sums(w):
    highest = min(w.shape[-1], 8)  # a power magnifies each rounding error
    return [np.sum(w**k, axis=-1) for k in range(1, highest + 1)]


# What is well defined in results whose signs, order or contents are free.
_INVARIANTS = {
    "empty": lambda x: (),
    "empty_like": lambda x: (),
    "linalg.eig": lambda w, v: (*_power_sums(w), (v * w[..., None, :]) @ np.linalg.inv(v)),
    "linalg.eigh": lambda w, v: (w, (v * w[..., None, :]) @ v.conj().mT, _gram(v)),
    "linalg.eigvals": _power_sums,
    "linalg.qr": lambda q, r: (q @ r, np.abs(r), _gram(q)),
    "linalg.svd": _svd_invariants,
}


def wrong_values(got, expected, ulps, scale):
    """A mask of the elements that are further than `ulps * eps * scale` from those expected."""
    same = (got == expected) | ((got != got) & (expected != expected))
    if ulps and expected.dtype.kind in "fc":
        near = np.abs(got - expected) <= ulps * np.finfo(expected.dtype).eps * scale
        same |= near & np.isfinite(expected)
    return ~np.asarray(same)


def _allowance(call, right, normwise):
    """The error allowed in a floating result by default, as (ulps, scale)."""
    chapter, size = call.function.chapter, np.abs(right)
    if chapter != "elementwise":
        inexact = chapter in _INEXACT_CHAPTERS or call.path in ("diff", "linspace")
        return normwise * inexact, np.max(size, initial=1, where=np.isfinite(size))
    info = np.finfo(right.dtype)
    # logaddexp cancels where it passes through 0. Any other result may only be flushed to 0.
    floor = 1 if call.path == "logaddexp" else info.tiny / info.eps / ELEMENTWISE_ULPS["f"]
    is_complex_power = call.path == "pow" and right.dtype.kind == "c"  # exp(b log a) magnifies
    return ULPS if is_complex_power else ELEMENTWISE_ULPS[right.dtype.kind], np.maximum(size, floor)


def difference(call, got, expected, *, ulps=None, normwise=ULPS, values=True):
    """How two lists of NumPy arrays differ in dtype, shape or value.

    If `ulps` is given, it is relative to each element. So is the default for an elementwise
    function. Other results get `normwise` ulps of their largest element, or of 1, as they cancel.
    """
    got_types, expected_types = ([f"{x.dtype}{x.shape}" for x in xs] for xs in (got, expected))
    if got_types != expected_types:
        return f"gave {got_types}, not {expected_types}"
    if not values:
        return None
    if invariants := _INVARIANTS.get(call.path):
        got, expected = invariants(*got), invariants(*expected)
    for ours, right in zip(got, expected, strict=True):
        if ulps is None and right.dtype.kind in "fc":
            wrong = wrong_values(ours, right, *_allowance(call, right, normwise))
        else:
            wrong = wrong_values(ours, right, ulps, np.abs(right))
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0].tolist())
            return f"gave {ours[at]}, not {right[at]}, at {at} ({wrong.sum()} of {wrong.size})"
    return None


def describe(error):
    return f"raised {type(error).__name__}: {str(error).strip()[:200]}".replace("\n", " ")


def holds(backend, case, expected=()):
    """Whether the backend has every dtype among these inputs and outputs."""
    return {*case.dtypes, *(x.dtype.name for x in expected)} <= set(backend.dtypes)


def supports(backend, case, expected=()):
    call = case.call
    in_gap = any(backend.in_gap(path, *case.dtypes, text=call.text) for path in call.paths)
    return holds(backend, case, expected) and not in_gap


def raise_fault(backend, case, exception):
    """Check that a call raises, at the latest when its values are read."""
    if not holds(backend, case):
        return None
    if backend.in_gap(case.call.path, *case.dtypes, text=case.call.text):
        exception = (exception, NotImplementedError)
    try:
        result = case.call.run(backend.xp, *arguments(backend, case))
        for x in outputs(result):
            if backend.is_native(x):
                backend.to_numpy(x)
    except Exception as error:
        return None if isinstance(error, exception) else f"{case} {describe(error)}"
    return f"{case} did not raise"


def fault(backend, case, expected=None, *, ulps=None, make_array=None):
    """Check a call's values, dtypes and shapes, and that it leaves its arguments alone."""
    if not holds(backend, case):
        return None
    if backend.in_gap(case.call.path, *case.dtypes, text=case.call.text):
        return raise_fault(backend, case, NotImplementedError)
    expected = reference(case) if expected is None else expected
    is_metadata = case.call.function.result == "metadata"
    if not is_metadata and not holds(backend, case, expected := outputs(expected)):
        return None
    given = arguments(backend, case, make_array)
    try:
        result = case.call.run(backend.xp, *given)
        if is_metadata:
            got = metadata(backend, result)
            return None if got == expected else f"{case} gave {got}, not {expected}"
        if not all(map(backend.is_native, outputs(result))):
            return f"{case} gave {[type(x) for x in outputs(result)]}"
        got = [backend.to_numpy(x) for x in outputs(result)]
    except Exception as error:
        return f"{case} {describe(error)}"
    for (name, before), after in zip(case.inputs.items(), given, strict=True):
        if isinstance(before, np.ndarray):
            after = backend.to_numpy(after)
            if (after.shape, after.tobytes()) != (before.shape, before.tobytes()):
                return f"{case} modified {name}"
    problem = difference(case.call, got, expected, ulps=ulps)
    return problem and f"{case} {problem}"


def run_together(backend, transform, cases):
    """The cases' outputs in one flat list, from a single transformed function.

    `transform` is a decorator, or the name of one in `backend.transforms`.
    """
    given = [arguments(backend, case) for case in cases]
    arrays = [value for row in given for value in row if backend.is_native(value)]
    constants = [[None if backend.is_native(v) else v for v in row] for row in given]
    runs, xp = [case.call.run for case in cases], backend.xp

    def together(spare, *arrays):  # the spare gives vmap an axis even if no case has an array
        remaining, results = list(arrays), []
        for run, row in zip(runs, constants, strict=True):
            results += outputs(run(xp, *[remaining.pop(0) if v is None else v for v in row]))
        return results

    transformed = (transform if callable(transform) else backend.transforms[transform])(together)
    spare = backend.array(np.zeros(BATCH, "f4"))
    return [backend.to_numpy(x) for x in transformed(spare, *arrays)]


def transform_faults(backend, transform, expectations, judge):
    """Run (case, expected outputs) pairs under a transform, and ask `judge(case, got, expected)`.

    Compiling them together saves much time. If that fails, halving finds the cases at fault.
    """
    if not expectations:
        return []
    try:
        results = run_together(backend, transform, [case for case, _ in expectations])
    except Exception as error:
        half = len(expectations) // 2
        if not half:
            return [f"{expectations[0][0]} {describe(error)}"]
        faults = transform_faults(backend, transform, expectations[:half], judge)
        faults += transform_faults(backend, transform, expectations[half:], judge)
        return faults if any(faults) else [f"{len(expectations)} calls {describe(error)}"]
    assert len(results) == sum(len(expected) for _, expected in expectations)
    return [
        judge(case, [results.pop(0) for _ in expected], expected) for case, expected in expectations
    ]


def compare(case, got, expected, *, values=True):
    problem = difference(case.call, got, expected, values=values)
    return problem and f"{case} {problem}"


def vmap_faults(backend, batches):
    """Run each batch, `BATCH` cases of one call, as the rows of a vmap, and check every row."""

    def stacked(rows):
        inputs = {
            name: np.stack([row.inputs[name] for row in rows]) if type(v) is np.ndarray else v
            for name, v in rows[0].inputs.items()
        }
        expected = [np.stack(parts) for parts in zip(*map(reference, rows), strict=True)]
        return rows[0]._replace(inputs=inputs), expected

    def judge(case, got, expected):
        if problem := compare(case, got, expected, values=False):
            return problem
        rows = [[[x[i, ...] for x in xs] for xs in (got, expected)] for i in range(BATCH)]
        faults = (compare(case._replace(note=f"row {i}"), *row) for i, row in enumerate(rows))
        return next(filter(None, faults), None)

    return transform_faults(backend, backend.vmap, list(map(stacked, batches)), judge)


def execution_faults(backend, execution, expectations, judge, *, together=48):
    """Like `transform_faults`, for one of `backend.executions`. It leaves out what cannot run."""
    compiler = backend.compilers.get(execution)
    expectations = (
        (case._replace(note=f"{case.note} {execution}".strip()), expected)
        for case, expected in expectations
        if supports(backend, case, expected)
        and (not compiler or (case.call.traceable and backend.compiles(execution, case)))
    )
    faults = []
    if compiler:
        while batch := list(itertools.islice(expectations, together)):
            faults += transform_faults(backend, compiler, batch, judge)
        return faults
    make_array = backend.array if execution == "eager" else getattr(backend, execution)
    for case, expected in expectations:
        try:
            result = case.call.run(backend.xp, *arguments(backend, case, make_array))
            got = [backend.to_numpy(x) for x in outputs(result)]
        except Exception as error:
            faults.append(f"{case} {describe(error)}")
        else:
            faults.append(judge(case, got, expected))
    return faults


def assert_swept(backend, verdicts):
    """Like `assert_no_faults`, but a sweep in which nothing ran does not pass."""
    assert verdicts, f"No call ran on {backend}."
    assert_no_faults(verdicts)


def wide_reference(case):
    """Like `reference`, but computed in double precision, so that it does not drift itself."""
    wider = {"float32": "float64", "complex64": "complex128"}
    inputs = {
        name: v.astype(wider.get(v.dtype.name, v.dtype)) if isinstance(v, np.ndarray) else v
        for name, v in case.inputs.items()
    }
    expected = reference(case._replace(inputs=inputs))
    if not set(wider) & set(case.dtypes):
        return expected
    narrower = {wide: narrow for narrow, wide in wider.items()}
    return [x.astype(narrower.get(x.dtype.name, x.dtype)) for x in expected]


def sweep_faults(backend, expectations):
    """`fault` for many (case, expected or None) pairs, compiled together where that is cheaper."""
    faults, batch = [], []
    for case, expected in expectations:
        gives_arrays = case.call.function.result != "metadata"
        if backend.batching_transform and case.call.traceable and gives_arrays:
            expected = reference(case) if expected is None else outputs(expected)
            if supports(backend, case, expected):
                batch.append((case, expected))
                continue
        faults.append(fault(backend, case, expected))
    return faults + transform_faults(backend, backend.batching_transform, batch, compare)


def assert_agree(backend, cases):
    assert_no_faults(sweep_faults(backend, [(case, None) for case in cases]))
