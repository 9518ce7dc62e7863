# The module is assembled at import time, where type checkers cannot follow.

from typing import Any

from .._core.members import *  # noqa: F403
from .._core.members import __array_api_version__ as __array_api_version__
from .._core.members import __array_namespace_info__ as __array_namespace_info__

__backend__: Any

def __getattr__(name: str) -> Any: ...  # the library's names beyond the standard
