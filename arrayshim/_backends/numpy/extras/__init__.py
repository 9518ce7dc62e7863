"""The kernels for the functions beyond the standard."""

import numpy as np

from ...._functions.extras_chapter import Function
from . import extra, random, special
from .declared import declare


def _quiet(function: Function) -> Function:
    """The formulas compute infinities and NaN that they then discard."""
    is_callers = function.__name__ == "apply_where"
    return function if is_callers else np.errstate(all="ignore")(function)


functions = declare.assemble(_quiet)
