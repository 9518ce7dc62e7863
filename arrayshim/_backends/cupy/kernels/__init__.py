"""Where the standard's functions differ, by chapter."""

from . import creation, elementwise, fft, linalg, manipulation, statistics
