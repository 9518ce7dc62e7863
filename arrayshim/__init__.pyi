# The module loads these on first use, where type checkers cannot follow.

from ._public import *  # noqa: F403

__version__: str
