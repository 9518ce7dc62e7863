"""The files in `tests/data/released`, read and written."""

import importlib
import json
import lzma
import re

import pytest

from tests.harness import DATA

FOLDER = DATA / "released"
LIBRARIES = ("numpy", "torch", "jax", "tensorflow", "mlx", "dask", "ndonnx")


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
