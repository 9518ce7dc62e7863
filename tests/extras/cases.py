"""Sample calls of `extra` and `special`, each beside the same thing in NumPy or SciPy."""

import functools
import math
import re
import warnings
from typing import NamedTuple

import numpy as np
import scipy.special
from scipy import linalg, ndimage, signal

from arrayshim import extra, special, unwrap
from tests.harness.checks import describe, outputs

_UFUNCS = {"min": np.minimum, "max": np.maximum}
FLOATS, NUMBERS, REAL, ALL = "f", "iufc", "biuf", "biufc"  # NumPy's kinds


def at(x, key, operation, value):
    result = x.astype(np.result_type(x, "float64") if x.dtype.kind in "fc" else x.dtype)
    if operation == "set":
        result[key] = value
    else:
        value = np.broadcast_to(np.asarray(value, result.dtype), x[key].shape)
        (_UFUNCS.get(operation) or getattr(np, operation)).at(result, key, value)
    return result


def segments(x, ids, count, operation):
    is_float = x.dtype.kind == "f"
    ends = (False, True) if x.dtype == bool else (-np.inf, np.inf) if is_float else None
    if operation == "add":
        start, x = 0, x.astype(int) if x.dtype == bool else x
    else:
        start = (ends or (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max))[operation == "min"]
    rows = np.full((count, *x.shape[1:]), start, x.dtype)
    return at(rows, ids[ids >= 0], operation, x[ids >= 0])


def top_k(x, k, axis=-1, mode="largest"):
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    order = np.argsort(-ranks if mode == "largest" else ranks, axis, stable=True)
    order = order.take(np.arange(k), axis)
    return np.take_along_axis(x, order, axis), order


def triangular(a, b, upper):
    return np.linalg.solve(np.triu(a) if upper else np.tril(a), b)


class Case(NamedTuple):
    text: str
    reference: str
    kinds: str = FLOATS
    dtype: str = "same"  # of the first result: "same", "floating", "real", or NumPy's "reference"
    is_smooth: bool = True  # whether it has a gradient

    @property
    def names(self):
        return [
            n for n in inputs("float32", 5) if re.search(rf"(?<![\w.']){n}\b(?![='])", self.text)
        ]

    @property
    def function(self):
        return self.text.partition("(")[0]

    def expected(self, n, *arrays):
        scope = {**globals(), "k": groups(n), "nan": math.nan, "sp": scipy.special}
        scope.update(linalg=linalg, ndimage=ndimage, signal=signal)
        wide = [
            x.astype(np.result_type(x, "float64"))
            if x.dtype.kind in "fc" or self.reference.startswith("sp.")
            else x
            for x in arrays
        ]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            found = eval(self.reference, {**scope, **dict(zip(self.names, wide, strict=True))})
        return list(map(np.asarray, outputs(found)))

    def bound(self, xp, n):
        """A plain function of the arrays, which a compiler can read."""
        scope = {**vars(extra), **vars(special), "xp": xp, "k": groups(n), "nan": math.nan}
        del scope["__name__"]  # or torch.compile looks for the others in that module
        function = eval(f"lambda {', '.join(self.names)}: {self.text}", scope)
        return lambda *arrays: outputs(function(*arrays))


def groups(n):
    return max(3, n // 4)


@functools.lru_cache(4)
def inputs(dtype, n, seed=0):
    """Arrays of `4 * n` elements or fewer. Floats have no ties, and so finite differences work."""
    rng, kind, m = np.random.default_rng(seed), np.dtype(dtype).kind, 4 * n

    def values(*shape):
        if kind in "biu":
            return rng.integers(-9 * (kind == "i"), 2 if kind == "b" else 10, shape).astype(dtype)
        parts = rng.uniform(0.5, 2, (2, *shape)) * rng.choice([-1, 1], (2, *shape))
        return (parts[0] + 1j * parts[1] if kind == "c" else parts[0]).astype(dtype)

    def positive(*shape):
        return (rng.uniform(0.1, 0.9, shape) if kind in "fc" else rng.integers(1, 4, shape)).astype(
            dtype
        )

    holes = values(n, 4)
    if kind in "fc":
        holes[rng.random((n, 4)) < 0.3] = holes[:1] = np.nan
    return {
        **{name: values(n, 4) for name in ("x", "y")},
        **{name: values(m) for name in ("u", "v")},
        "w": positive(n, 4),
        "p": positive(m),
        "holes": holes,
        "row": values(4),
        "taps": values(11),
        "knots": np.arange(-5, 6).astype(dtype)
        if kind != "f"
        else np.linspace(-1.7, 1.6, 11, dtype=dtype),
        "a": (values(2, 5, 5) + 20 * np.eye(5)).astype(dtype),
        "b": values(5, 3),
        "i": rng.integers(-m, m, m),
        "rows": rng.integers(-n, n, n),
        "columns": rng.integers(-4, 4, n),
        "ids": rng.integers(-1, groups(n) - 1, n),
        "bins": rng.integers(0, groups(n), m),
        "mask": rng.random((n, 4)) < 0.5,
        "q": np.array([0.33, 0.875], dtype if kind == "f" else "float32"),
    }


def _updates():
    kinds = {"set": ALL, "add": ALL, "subtract": NUMBERS, "multiply": ALL, "divide": "fc"}
    for name in (*kinds, "min", "max"):
        pairs = [("v", "i", "u"), ("x", "mask", "y[0, 0]")]
        if name in ("set", "add", "max"):
            pairs += [
                ("x", "rows", "y"),
                ("x", "rows, columns", "y[:, 0]"),
                ("x", "1:, ::2", "y[0, :2]"),
            ]
        for x, key, value in pairs:
            reference = f"at({x}, np.s_[{key}], {name!r}, {value})"
            yield Case(f"at({x})[{key}].{name}({value})", reference, kinds.get(name, REAL))


def _special(text, **options):
    return Case(text, f"sp.{text}", **{"kinds": "iuf", "dtype": "floating", **options})


def _numpy(text, kinds=FLOATS, dtype="same"):
    return Case(text, f"np.{text.replace('correction', 'ddof')}", kinds, dtype)


EXTRA = [
    *_updates(),
    Case("segment_sum(x, ids, num_segments=k)", "segments(x, ids, k, 'add')", NUMBERS),
    Case("segment_min(x, ids, num_segments=k)", "segments(x, ids, k, 'min')", REAL),
    Case("segment_max(x, ids, num_segments=k)", "segments(x, ids, k, 'max')", REAL),
    Case("bincount(bins, length=k + 1)", "np.bincount(bins, minlength=k + 1)", "i", "reference"),
    Case("bincount(bins, v, length=k - 1)", "np.bincount(bins, v, k)[: k - 1]"),
    Case(
        "histogram(v, 8, range=(-2, 2))", "np.histogram(v, 8, (-2, 2))", "iuf", "reference", False
    ),
    Case("histogram(v, 1)", "np.histogram(v, 1)", "iuf", "reference", False),
    Case("histogram(v, knots, weights=u)[0]", "np.histogram(v, knots, weights=u)[0]"),
    Case("top_k(v, 2)", "top_k(v, 2)", REAL),
    Case("top_k(x, 3, axis=0, mode='smallest')", "top_k(x, 3, 0, 'smallest')", REAL),
    _numpy("quantile(v, [0.25, 0.9])", "iuf", "floating"),
    _numpy("quantile(x, q, axis=0, method='hazen', keepdims=True)"),
    _numpy("quantile(x, 0.7, axis=1, method='lower')", "iuf"),
    _numpy("quantile(x, 0.41, axis=1, method='inverted_cdf', weights=w)", "iuf"),
    _numpy("median(x, axis=1)", "iuf", "floating"),
    _numpy("median(v)", "iuf", "floating"),
    _numpy("average(x, axis=0, weights=w)", "ifc", "floating"),
    _numpy("nansum(holes, axis=1)", "fc"),
    _numpy("nanmean(holes, axis=1)", "ifc", "floating"),
    _numpy("nanvar(holes, axis=1, correction=1)", "ifc", "real"),
    _numpy("nanstd(holes)", "ifc", "real"),
    _numpy("nanmin(holes, axis=1, keepdims=True)", REAL),
    _numpy("nanmax(holes)", REAL),
    Case("cumulative_max(v)", "np.maximum.accumulate(v)", REAL),
    Case("cumulative_min(x, axis=0)", "np.minimum.accumulate(x)", REAL),
    Case("apply_where(x > 0, x, xp.log, fill_value=-7.0)", "np.where(x > 0, np.log(x), -7)"),
    Case("apply_where(mask, (x, y), xp.add, xp.multiply)", "np.where(mask, x + y, x * y)", NUMBERS),
    Case(
        "isclose(x, y, rtol=0.25, atol=0.5)",
        "np.isclose(x * 1.0, y * 1.0, 0.25, 0.5)",
        ALL,
        "reference",
        False,
    ),
    _numpy("einsum('ij,kj->ik', x, y[:3, :])", ALL),
    _numpy("einsum('ij,ij,j', x, y, row)", "fc"),
    _numpy("einsum('...ii->...i', a)", ALL),
    _numpy("pad(x, ((1, 2), (0, 3)), constant_values=1)", ALL),
    *[
        _numpy(f"pad(x, ((2, 1), ({wide}, 1)), mode={mode!r})", ALL)
        for mode, wide in [
            ("edge", 2),
            ("reflect", 2),
            ("reflect", 9),
            ("symmetric", 9),
            ("wrap", 9),
        ]
    ],
    _numpy("interp(x, knots, taps)", "if", "floating"),
    _numpy("interp(v, knots, taps, left=-3.0, right=4.0)"),
    _numpy("convolve(v, taps)", ALL),
    _numpy("convolve(row, v, mode='same')", NUMBERS),
    Case("solve_triangular(a, b, upper=True)", "triangular(a, b, True)", "ifc", "floating"),
    Case(
        "solve_triangular(a[0, ...], b[:, 0], upper=False)",
        "triangular(a[0], b[:, 0], False)",
        "fc",
    ),
    _numpy("diag(row, k=-1)", ALL),
    _numpy("diag(x, k=1)", ALL),
    Case("allclose(x, y, atol=20)", "np.True_", NUMBERS, "reference", False),
    Case("materialize(x)", "x", ALL),
    Case("put_along_axis(x, rows[:, None], y, axis=0)", "at(x, rows, 'set', y)", ALL),
    _numpy("nanmedian(holes, axis=1)", "iuf", "floating"),
    _numpy("nanquantile(holes, q, axis=0)"),
    _numpy("nanquantile(holes, 0.7, axis=1, method='higher')", "iuf"),
    _numpy("trapezoid(x, row)", "fc"),
    _numpy("trapezoid(x, dx=0.5, axis=0)", "ifc", "floating"),
    Case("convolve(x, b[:2, :])", "signal.convolve(x, b[:2], method='direct')", "ifc"),
    Case("convolve(x, b, mode='same')", "signal.convolve(x, b, 'same', 'direct')"),
    Case(
        "map_coordinates(x, (p * 5, p[:1] * 3), order=1)",
        "ndimage.map_coordinates(x, np.broadcast_arrays(p * 5, p[:1] * 3), order=1)",
    ),
    Case("lstsq(b, a[0, ...]).solution", "np.linalg.lstsq(b, a[0])[0]", "fc"),
    Case("lu_factor(a)[0]", "linalg.lu_factor(a * 1.0)[0]", "ifc", "floating"),
    Case("lu_factor(b)[0]", "linalg.lu_factor(b)[0]", "fc"),
    Case("lu_solve(lu_factor(a), b)", "np.linalg.solve(a, b)", "fc"),
    Case("expm(a / 16)", "linalg.expm(a / 16)", "fc"),
    Case(
        "matrix_function(xp.matmul(xp.conj(xp.matrix_transpose(b)), b), xp.sqrt)",
        "linalg.sqrtm(b.conj().T @ b)",
        "fc",
    ),
    Case("cho_solve(a, b)", "np.linalg.solve(np.tril(a) @ np.tril(a).conj().mT, b)", "fc"),
]
SPECIAL = [
    *[_special(f"{name}(x, axis=1)") for name in ("logsumexp", "softmax", "log_softmax")],
    _special("logsumexp(x, axis=0, b=w, keepdims=True)"),
    *[_special(f"{name}(x)") for name in ("expit", "log_expit", "i0", "i0e", "i1", "i1e")],
    *[_special(f"{name}(x)", kinds="iufc") for name in ("erf", "erfc", "ndtr", "log_ndtr")],
    *[_special(f"{name}(p)", kinds="f") for name in ("logit", "erfinv", "ndtri", "entr")],
    _special("gammaln(p * 24 - 2)", kinds="f"),
    _special("digamma(p * 12)", kinds="fc"),
    _special("betaln(p * 20, p[:1])", kinds="f"),
    *[_special(f"{name}(v, p)", kinds="iufc") for name in ("xlogy", "xlog1py")],
    _special("rel_entr(p, p[:1])"),
    _special("erfcx(x)", kinds="fc"),
    _special("gamma(p * 6)", kinds="f"),
    _special("polygamma(2, p * 6)", kinds="f"),
    *[_special(f"{name}(p * 6, v * v)", kinds="f") for name in ("gammainc", "gammaincc")],
    *[_special(f"{name}(p * 6, v * v)", kinds="f") for name in ("chdtr", "chdtrc")],
    _special("betainc(u * u, v * v, p)", kinds="f"),
    _special("stdtr(p * 6, v)", kinds="f"),
]
CASES = EXTRA + SPECIAL


def cases_for(dtype, cases=CASES):
    return [case for case in cases if np.dtype(dtype).kind in case.kinds]


def fault(label, got, expected, dtype=None, ulps=64):
    """How lists of NumPy arrays differ. Floats may be off by some ULP of the largest."""
    if isinstance(got, Exception):
        return f"{label} {describe(got)}"
    if dtype is not None and got[0].dtype != dtype:
        return f"{label} has the dtype {got[0].dtype}, not {dtype}"
    for one, right in zip(got, expected, strict=True):
        if one.shape != right.shape:
            return f"{label} has the shape {one.shape}, not {right.shape}"
        same = (one == right) | ((one != one) & (right != right))
        if one.dtype.kind in "fc":
            scale = np.max(abs(right), initial=1, where=np.isfinite(right))
            same = same | (abs(one - right) <= ulps * np.finfo(one.dtype).eps * scale)
        if not same.all():
            return (
                f"{label} has {one[~same][:4]}, not {right[~same][:4]}, at {np.argwhere(~same)[0]}"
            )
    return None


def result_dtypes(case, dtype, expected):
    kind = np.dtype(dtype).kind
    if case.dtype == "reference":
        return [expected[0].dtype]
    if case.dtype == "same" or kind == "f" or (kind == "c" and case.dtype == "floating"):
        return [dtype]
    return [np.finfo(dtype).dtype] if kind == "c" else ["float32", "float64"]


def verdict(backend, case, dtype, n, through=lambda function: function, given=None, **options):
    """Also checks that the arguments are as they were."""
    values = [(given or inputs(dtype, n))[name] for name in case.names]
    label, expected = f"{case.text} [{dtype}]", case.expected(n, *values)
    try:
        arrays = [options.get("array", backend.array)(x) for x in values]
        results = through(case.bound(options.get("xp", backend.xp), n))(*arrays)
        assert {type(unwrap(x)) is type(x) for x in [*results, *arrays]} in ({True}, {False})
        got = [np.asarray(backend.to_numpy(unwrap(x))) for x in results]
    except Exception as error:
        is_gap = backend.library == "ndonnx" and case.function in ("lstsq", "matrix_function")
        if is_gap and isinstance(error, NotImplementedError):  # it has no decompositions
            return None
        return fault(label, error, expected)
    if got[0].dtype not in (dtypes := result_dtypes(case, dtype, expected)):
        return fault(label, got, expected, dtypes[0])
    if options.get("shapes_only"):
        expected = [np.zeros_like(x) for x in expected]
    after = [np.asarray(backend.to_numpy(unwrap(x))) for x in arrays]
    return fault(label, got, expected) or fault(f"An argument of {label}", after, values, ulps=0)
