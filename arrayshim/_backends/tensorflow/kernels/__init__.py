"""Where the standard's functions differ, by chapter."""

from . import binary, creation, fft, linalg, manipulation, powers, sorting, statistics, unary
