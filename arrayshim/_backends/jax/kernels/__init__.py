"""Where the standard's functions differ, by chapter."""

from . import (
    creation,
    determinants,
    elementwise,
    fft,
    linalg,
    manipulation,
    products,
    statistics,
    unary,
)
