"""The files in `tests/data/released`, read and written."""

import functools
import importlib
import json
import lzma
import re

import pytest

from tests.harness import DATA

from .expressions import LAYERS

FOLDER = DATA / "released"
CODES = {"numpy": "n", "torch": "p", "jax": "j", "tensorflow": "t"}
CODES |= {"mlx": "m", "dask": "d", "ndonnx": "o"}
_HEADER = f"""\
# Written by tests/released/record.py. Under each call, a line for each outcome gives the backends
# that had it, as {"/".join(LAYERS)}. A wrapped namespace's arrays are wrapped.
# {", ".join(f"{code}: {library}" for library, code in CODES.items())}
"""


def read_json(name):
    return json.loads((FOLDER / name).read_text())


def write_json(name, content):
    """One line for each entry of each section."""
    sections = [
        f"{json.dumps(section)}: {{\n"
        + ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        + "\n}"
        for section, entries in content.items()
    ]
    (FOLDER / name).write_text("{\n" + ",\n".join(sections) + "\n}\n")


@functools.cache
def read_outcomes(name):
    """(library, layer) -> call text -> outcome."""
    outcomes = {(library, layer): {} for library in CODES for layer in LAYERS}
    for line in (FOLDER / name).read_text().splitlines():
        if not line.startswith(" "):
            text = line
            continue
        where, outcome = line.split(maxsplit=1)
        for layer, codes in zip(LAYERS, where.split("/"), strict=True):
            for library in (library for library, code in CODES.items() if code in codes):
                outcomes[library, layer][text] = outcome
    return outcomes


def write_outcomes(name, outcomes):
    lines = []
    for text in sorted({text for by_text in outcomes.values() for text in by_text}):
        lines.append(text)
        here = {place: by_text[text] for place, by_text in outcomes.items() if text in by_text}
        for outcome in dict.fromkeys(here.values()):
            where = [
                "".join(code for lib, code in CODES.items() if here.get((lib, layer)) == outcome)
                for layer in LAYERS
            ]
            lines.append(f" {'/'.join(where)} {outcome}")
    (FOLDER / name).write_text(_HEADER + "\n".join(lines) + "\n")


def read_pickles(library):
    """Source text -> the pickle of its value, and that value's summary if it has one."""
    entries = json.loads(lzma.decompress((FOLDER / f"pickles-{library}.json.xz").read_bytes()))
    return {text: (data.encode("latin-1"), about) for text, (data, about) in entries.items()}


def write_pickles(library, pickles):
    entries = {text: (data.decode("latin-1"), about) for text, (data, about) in pickles.items()}
    packed = lzma.compress(json.dumps(entries).encode())
    (FOLDER / f"pickles-{library}.json.xz").write_bytes(packed)


def version_of(library):
    module = importlib.import_module("mlx.core" if library == "mlx" else library)
    return [int(part) for part in re.findall(r"\d+", module.__version__)[:2]]


def recorded_version_is_installed(library):
    """Or a newer one. An older one takes fewer keywords, and reads no newer pickle."""
    recorded = read_json("names.json")["versions"].get(library)
    return recorded is not None and version_of(library) >= recorded


def require_recorded_version(library):
    if not recorded_version_is_installed(library):
        pytest.skip(f"recorded with a newer {library}")
