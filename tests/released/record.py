"""Write `tests/data/released` from a release. Run it when a release is made, and at no other time.

In a checkout of the release that holds this package, with every backend installed:

    python -m tests.released.record [names] [pickles] [calls] [mistakes]

Without arguments it writes all four. Read the diff: a line that goes is a promise broken.
"""

import importlib
import sys

import numpy as np

import arrayshim
from tests.harness.backends import discover
from tests.harness.mistakes import MISTAKES

from . import names, pickling, records
from .expressions import LAYERS, Inapplicable, attempt, public_classes
from .wide_calls import is_promised, wide_calls


def backends():
    for backend in map(discover().get, records.CODES):
        with backend.settings(), np.errstate(all="ignore"):
            yield backend


def record_names():
    modules = {k: v for library in names.NAMESPACES for k, v in names.modules_of(library).items()}
    listings = list(dict.fromkeys(" ".join(sorted(m.__all__)) for m in modules.values()))
    content = {
        "versions": {library: records.version_of(library) for library in names.NAMESPACES},
        "exports": {"arrayshim": " ".join(arrayshim.__all__)},
        "objects": names.public_objects(),
        "listings": dict(zip(map(str, range(len(listings))), listings, strict=True)),
        "modules": {
            label: [module.__name__, str(listings.index(" ".join(sorted(module.__all__))))]
            for label, module in modules.items()
        },
        "cupy": names.cupy_parameters(),
    }
    records.write_json("names.json", content)


def record_pickles():
    records.write_pickles("arrayshim", pickling.top_level_pickles())
    cupy = importlib.import_module("arrayshim.cupy")
    records.write_pickles("cupy", pickling.object_pickles(cupy))
    for backend in backends():
        pickles = pickling.object_pickles(backend.xp) | pickling.value_pickles(backend)
        records.write_pickles(backend.library, pickles)


def record_calls():
    outcomes, calls = {}, wide_calls()
    for backend in backends():
        for layer in LAYERS:
            texts = [text for text, on_layers in calls.items() if on_layers or layer == "native"]
            tried = {text: attempt(text, backend, layer) for text in texts}
            outcomes[backend.library, layer] = {
                text: outcome
                for text, outcome in tried.items()
                if isinstance(outcome, str) and is_promised(text, outcome, backend.library, layer)
            }
    records.write_outcomes("calls.txt", outcomes)


def verdict(found):
    if isinstance(found, str):
        return "accepted"
    is_gap = isinstance(found, NotImplementedError) and "is not available on" in str(found)
    return "gap" if is_gap else " ".join(public_classes(found))


def record_mistakes():
    outcomes = {}
    for backend in backends():
        for layer in ("native", "wrapped"):
            texts = [mistake.text for mistake in MISTAKES if layer in mistake.layers]
            tried = {text: attempt(text, backend, layer) for text in texts}
            outcomes[backend.library, layer] = {
                text: verdict(found)
                for text, found in tried.items()
                if not isinstance(found, Inapplicable)
            }
    records.write_outcomes("mistakes.txt", outcomes)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["names", "pickles", "calls", "mistakes"]:
        globals()[f"record_{part}"]()
