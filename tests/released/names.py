"""The public names and signatures of the arrayshim that is imported, as data."""

import importlib
import inspect

import arrayshim
from tests.harness.samples import BY_PATH

from .expressions import LAYERS

NAMESPACES = {"cupy": "arrayshim.cupy", "dask": "arrayshim.dask.array"}
NAMESPACES |= {
    library: f"arrayshim.{library}"
    for library in ("numpy", "torch", "jax", "tensorflow", "mlx", "ndonnx")
}
CLASSES = ("Array", "AutoCastVariable", "Spec")
_BOOKKEEPING = {"__annotations__", "__dict__", "__module__", "__slots__", "__slotnames__"}


def parameters(function):
    """A signature without its annotations, as source text. None if there is no signature."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return None

    def plain(p):
        is_literal = p.default is p.empty or isinstance(p.default, int | float | str | None)
        return p.replace(annotation=p.empty, default=p.default if is_literal else ...)

    text = str(inspect.Signature([plain(p) for p in signature.parameters.values()]))
    return text.replace("Ellipsis", "...")


def broken_bindings(recorded, function):
    """The ways of calling that the recorded parameters allowed, and `function` does not."""
    old = inspect.signature(eval(f"lambda {recorded[1:-1]}: 0"))
    new = inspect.signature(function, follow_wrapped=parameters(function) is not None)
    listed = list(old.parameters.values())
    named = [p for p in listed if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    positional = [p for p in named if p.kind is not p.KEYWORD_ONLY]
    calls = []
    for count in range(len(positional) + 1):
        args = [p.name for p in positional[:count]]
        required = [p.name for p in named[count:] if p.default is p.empty]
        optional = [p.name for p in named[count:] if p.default is not p.empty]
        calls += [(args, [*required, *more]) for more in ([], *zip(optional), optional)]
    args, keywords = calls[-1]
    calls += [([*args, "another"], keywords), (args, [*keywords, "another"])]

    def binds(signature, args, keywords):
        try:
            signature.bind(*args, **dict.fromkeys(keywords))
        except TypeError:
            return False
        return True

    return [
        f"({', '.join([*args, *[f'{keyword}=' for keyword in keywords]])})"
        for args, keywords in calls
        if binds(old, args, keywords) and not binds(new, args, keywords)
    ]


def public_objects():
    """Dotted name -> parameters, for the top level, `arrayshim.testing` and the classes."""
    testing = importlib.import_module("arrayshim.testing")
    tuples = [name for name in dir(arrayshim) if name.endswith("Result")]
    found = {name: parameters(getattr(arrayshim, name)) for name in [*arrayshim.__all__, *tuples]}
    found |= {f"testing.{name}": parameters(getattr(testing, name)) for name in testing.__all__}
    for title in CLASSES:
        cls = getattr(arrayshim, title)
        for name in sorted(set(vars(cls)) - _BOOKKEEPING):
            is_hook = name.startswith("__tf_")  # there only once TensorFlow is in use
            if (name.endswith("__") and not is_hook) or not name.startswith("_"):
                is_method = inspect.isfunction(getattr(cls, name)) and not name.startswith("_")
                found[f"{title}.{name}"] = parameters(getattr(cls, name)) if is_method else None
    return found | {"Array": None, "Namespace": None}  # which cannot be called


def modules_of(library):
    """A namespace, its layers and their extensions, each by a label."""
    xp = importlib.import_module(NAMESPACES[library])
    layers = {layer: make(xp) for layer, make in LAYERS.items()}
    layers["wrapped narrowed"] = arrayshim.wrapped(arrayshim.narrow(xp))
    return {
        f"{library} {layer} {part}".strip(): getattr(module, part) if part else module
        for layer, module in layers.items()
        for part in ("", "linalg", "fft")
    }


def cupy_parameters():
    """For each function that has parameters of ours, behind the wrapper that picks the device."""
    xp = importlib.import_module("arrayshim.cupy")
    functions = {path: eval(f"xp.{path}", {"xp": xp}) for path in BY_PATH}
    return {
        path: parameters(function)
        for path, function in functions.items()
        if inspect.unwrap(function).__class__.__name__ in ("function", "method")
        and inspect.unwrap(function).__module__.startswith(("arrayshim", "array_api_compat"))
    }
