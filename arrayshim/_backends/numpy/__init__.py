"""NumPy."""

import sys
from typing import Any

from ..._core.libraries import PACKAGE, Library


class NumPyLibrary(Library):
    name = "numpy"
    title = "NumPy"
    module = "numpy"
    array_types = ("ndarray", "generic")
    own_namespace = "numpy"
    our_namespace = f"{PACKAGE}.numpy"
    oldest_version = "2.1"
    lends_array_type = has_quick_lookups = True

    def is_array(self, x: Any) -> bool:
        return not isinstance(x, sys.modules["numpy"].matrix)  # always 2-d, and `*` is matmul


LIBRARY = NumPyLibrary()
