"""Where the standard's functions differ, by chapter."""

from . import creation, elementwise, linalg, manipulation, sorting, statistics
