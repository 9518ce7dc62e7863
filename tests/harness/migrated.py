"""Import array-api-compat's tests and array-api-extra as if they had migrated to arrayshim.

The installed files are read where they are, and the import is changed in memory. Load this with
`pytest -p tests.harness.migrated --assert=plain`, in a process of its own.
"""

import re
import sys
from importlib.machinery import PathFinder, SourceFileLoader

import pytest

MIGRATED = (
    "array_api_compat.tests.",
    "array_api_compat.vendor_tests.",
    "array_api_extra._lib._compat",
)
# The tests' tools from array-api-compat's private modules stay as they are.
PUBLIC_NAME = re.compile(r"(?:(?<=from )\.|\b)array_api_compat\b(?!\.common|\._internal)")


class Loader(SourceFileLoader):
    def get_code(self, fullname):
        return compile(PUBLIC_NAME.sub("arrayshim", self.get_source(fullname)), self.path, "exec")


class Finder:
    @staticmethod
    def find_spec(name, path, target=None):
        spec = PathFinder.find_spec(name, path) if name.startswith(MIGRATED) else None
        if spec is not None:
            spec.loader = Loader(name, spec.origin)
        return spec


sys.meta_path.insert(0, Finder)


def pytest_collection_modifyitems(items):
    """Their tests take an importable CuPy to mean a GPU."""
    from arrayshim.testing._libraries import obstacle  # here, since it imports NumPy

    if reason := obstacle("cupy"):
        for item in items:
            if re.search(r"cupy(?!_)", item.nodeid):
                item.add_marker(pytest.mark.skip(reason=reason))
