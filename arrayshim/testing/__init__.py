"""Test array code on every backend. As a pytest plugin: `pytest_plugins = ["arrayshim.testing"]`.

The functions here need NumPy, but not pytest.

PYTEST_DONT_REWRITE: pytest would otherwise warn if this was imported before it loads the plugin.
"""

from ._asserts import assert_close, assert_equal
from ._portability import check_portable

__all__ = ["assert_close", "assert_equal", "check_portable"]

pytest_plugins = [f"{__name__}._plugin"]
