"""Write `tests/data/released` from a release. Run it when a release is made, and at no other time.

In a checkout of the release that holds this package, with every backend installed:

    python -m tests.released.record [names] [pickles] [calls]

Without arguments it writes all three. Read the diff: a line that goes is a promise broken.
"""

import importlib
import sys

import numpy as np

import arrayshim
from tests.harness.backends import discover

from . import names, pickling, records
from .expressions import attempt
from .wide_calls import CALLS


def backends():
    for backend in map(discover().get, records.LIBRARIES):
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
    cupy = importlib.import_module("arrayshim.cupy")
    records.write_pickles("cupy", pickling.object_pickles(cupy))
    for backend in backends():
        pickles = pickling.object_pickles(backend.xp) | pickling.value_pickles(backend)
        records.write_pickles(backend.library, pickles)


def record_calls():
    outcomes = {}
    for backend in backends():
        tried = {text: attempt(text, backend) for text in CALLS}
        outcomes[backend.library] = {k: v for k, v in tried.items() if isinstance(v, str)}
    records.write_json("calls.json", outcomes)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["names", "pickles", "calls"]:
        globals()[f"record_{part}"]()
