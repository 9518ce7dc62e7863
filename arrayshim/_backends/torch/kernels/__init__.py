"""Where the standard's functions differ, by chapter."""

from . import (
    binary,
    creation,
    determinants,
    fft,
    linalg,
    manipulation,
    norms,
    searching,
    statistics,
    unary,
)
