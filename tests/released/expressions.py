"""Evaluate source text such as `xp.sum(x_int32, 0)` on a backend, and summarise the result.

A free name is one of `INPUTS`, as an array of the namespace. A suffix gives it another dtype
(`x_int32`) or form (`x_list`). The records depend on these values: add inputs, but change none.
"""

import functools
import importlib
import math
import operator
import re
import warnings

import numpy as np

import arrayshim

LAYERS = {
    "native": lambda xp: xp,
    "wrapped": lambda xp: arrayshim.wrapped(xp),
    "narrowed": lambda xp: arrayshim.narrow(xp),
}

INPUTS = {
    "x": [[1.5, -2.25, 3.75], [4.25, 0.5, -6.5]],
    "y": [[1.5, 3.5, -1.25], [2.5, -4.75, 5.5]],
    "ties": [[3.0, 1.0, 3.0], [0.0, 4.0, 1.0]],
    "small": [[0.0, 1.0, 2.0], [3.0, 2.0, 1.0]],
    "unit": [[0.25, -0.5, 0.75], [0.125, 0.625, -0.375]],
    "large": [[1.5, 2.25, 3.75], [4.25, 1.25, 6.5]],
    "point": 2.5,
    "empty": np.zeros((0, 3)),
    "row": [2.5, -1.5, 4.25],
    "column": [[1.25], [-3.5]],
    "vector": [3.5, -1.25, 4.75, 2.25],
    "ordered": [0.0, 1.0, 1.0, 3.0, 3.0, 4.0],
    "tall": [[1.5, 2.5], [-3.25, 1.75], [5.5, -2.75]],
    "cube": (np.arange(24).reshape(2, 3, 4) ** 2 * 7 % 29 - 13) / 4,
    "square": [[6.5, 1.25, -2.5], [1.5, -9.25, 1.75], [2.25, 1.5, 12.5]],
    "hermitian": [[9.5, 1.25, -2.5], [1.25, 7.25, 1.75], [-2.5, 1.75, 12.5]],
    "mask": [[True, False, True], [False, False, True]],
    "indices": [2, 0, 1, 2],
    "grid": [[2, 0], [1, 1]],
    "order": [1, 3, 0, 2],  # sorts vector
    "counts": [2, 0, 1],
    "two": 2,
}


_ARRAY = r"\bArray\(([^()]*)\)|\w+\[[\d,]*\]"


class Inapplicable(Exception):
    """The text needs a dtype or a form of array that this backend lacks."""


class Subarray(np.ndarray):
    pass


def values_of(name):
    """The NumPy array behind a free name, or None if the name is not an input."""
    base, _, suffix = name.partition("_")
    if base not in INPUTS:
        return None
    values = np.array(INPUTS[base])
    if suffix not in np.sctypeDict:
        return values.astype({"f": "float32", "i": "int32", "b": "bool"}[values.dtype.kind])
    if suffix.startswith("complex"):
        values = values + 0.5j * np.flip(values) * (base != "hermitian")
    return (np.abs(values) if suffix.startswith("uint") else values).astype(suffix)


def _argument(backend, layer, name):
    values, form = values_of(name), name.partition("_")[2]
    if values.dtype.name not in (*backend.dtypes, "float16"):
        raise Inapplicable(name)
    match form, backend.library:
        case "list", _:
            return values.tolist()
        case "numpy", _:
            return values[()]
        case "masked", "numpy":
            array = np.ma.array(values, mask=np.arange(values.size).reshape(values.shape) == 1)
        case "subclass", "numpy":
            array = values.view(Subarray)
        case "subclass", "torch":
            parameter = importlib.import_module("torch").nn.Parameter
            array = parameter(backend.array(values), requires_grad=False)
        case "subclass", "tensorflow":
            array = importlib.import_module("tensorflow").Variable(values)
        case "masked" | "subclass", _:
            raise Inapplicable(name)
        case _:
            array = backend.array(values)
    return arrayshim.wrap(array) if layer == "wrapped" else array


def _assign(x, key, value):
    x[key] = value
    return x


def _written(function, *args, out, **kwargs):
    """What `function` leaves in `out`."""
    function(*args, out=out, **kwargs)
    return out


_compiled = functools.cache(lambda text: compile(text, "<call>", "eval"))


def input_names(text):
    words = re.findall(r"(?<![\w.'])[a-z]\w*\b(?![=('])", text)
    return [word for word in dict.fromkeys(words) if values_of(word) is not None]


def evaluate(text, backend, layer="native", **more_names):
    scope = {name: _argument(backend, layer, name) for name in input_names(text)}
    scope.update(xp=LAYERS[layer](backend.xp), lib=importlib.import_module(backend.library))
    scope.update(np=np, arrayshim=arrayshim, inf=math.inf, nan=math.nan)
    scope.update(assign=_assign, written=_written, operator=operator)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return eval(_compiled(text), scope | more_names)


def _digest(values, text):
    """One positive number that depends on each value and its place, with nothing to cancel."""
    if "empty(" in text or "empty_like(" in text:
        return 0
    values = np.nan_to_num(values.astype(complex).ravel(), nan=7, posinf=11, neginf=-13)
    terms = np.abs(values)
    if not re.search(r"\b(eigh?|qr|svd)\(", text):  # whose signs are LAPACK's choice
        terms = terms + values.real / 2 + values.imag / 4
    return terms @ np.sqrt(np.arange(1, values.size + 1))


def _array_summary(result, backend, text):
    if isinstance(result, np.ndarray | np.generic):
        kind = "" if backend.library == "numpy" else "numpy "
        if type(result) is not np.ndarray and isinstance(result, np.ndarray):
            kind = f"{type(result).__name__} "
        values = np.asarray(np.ma.filled(result, 9))
    elif backend.library == "dask":  # the harness cannot assemble blocks of every kind
        kind, values = "", np.asarray(result.compute())
    elif "bfloat16" in str(result.dtype):  # which NumPy lacks
        kind, values = (
            "bfloat16 as ",
            arrayshim.to_numpy(backend.xp.astype(result, backend.xp.float32)),
        )
    else:
        kind, values = "", np.asarray(backend.to_numpy(result))
    shape = ",".join(map(str, values.shape))
    return f"{kind}{values.dtype.name}[{shape}]~{_digest(values, text):.4g}"


def summary(result, backend, text=""):
    """The types, dtypes and shapes in a result, with a digest of the values after each `~`."""
    if isinstance(result, arrayshim.Array):
        inner = summary(arrayshim.unwrap(result), backend, text)
        return f"{type(result).__name__}({inner})"
    if backend.is_native(result) or isinstance(result, np.ndarray | np.generic):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _array_summary(result, backend, text)
    if isinstance(result, tuple | list):
        parts = " ".join(summary(part, backend, text) for part in result)
        kind = "list" if isinstance(result, list) else ""
        fields = getattr(result, "_fields", None)
        return f"{kind}({','.join(fields) + ': ' if fields else ''}{parts})"
    if isinstance(result, float):
        return f"float~{result:.4g}"
    if result is None or isinstance(result, int | complex | str | arrayshim.Spec):
        return repr(result)
    for name in (*backend.dtypes, "float16"):
        dtype = getattr(backend.xp, name)
        if (isinstance(result, np.dtype) or type(result) is type(dtype)) and result == dtype:
            return name
    return type(result).__name__


def agree(got, recorded):
    """Whether two summaries are the same, up to rounding in their digests."""
    ours, theirs = (re.split(r"~([-+.\de]+)", text) for text in (got, recorded))
    tolerance = 1e-2 if "float16" in recorded else 1.5e-3  # a digest has four digits
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(a), float(b), rel_tol=tolerance, abs_tol=1e-4)
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )


def attempt(text, backend, layer="native", **more_names):
    """The summary of the result, or the error that making or computing it raised."""
    try:
        found = summary(evaluate(text, backend, layer, **more_names), backend, text)
    except Exception as error:
        return error
    if layer != "wrapped":
        return found
    # Mark the arrays that are not wrapped, so that the layers' usual outcomes read the same.
    return re.sub(_ARRAY, lambda match: match[1] or f"bare {match[0]}", found)
