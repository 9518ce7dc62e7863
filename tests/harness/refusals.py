"""Calls that have no right answer, as text in the names of `operands`."""

import functools

import numpy as np

from .samples import each
from .verdicts import evaluate, refusal_verdict

SHAPE_MISTAKES = [
    *each("add divide hypot less maximum pow remainder", "three, two", "wide, tall"),
    *each("matmul", "three, two", "wide, wide", "three, one", "wide, two", "column, wide"),
    *each("vecdot linalg.cross", "three, two", "three, one", "wide, column"),
    *each("tensordot", "wide, tall", "three, two, axes=1", "three, one, axes=1"),
    *each("tensordot", "wide, tall, axes=([0, 1], [0, 1])"),
    *each("linalg.det linalg.slogdet linalg.inv linalg.cholesky linalg.eigvalsh", "wide"),
    *each("linalg.eigh linalg.eig linalg.eigvals", "wide"),
    *each("linalg.matrix_power", "wide, 0", "wide, 1", "wide, 2"),
    *each("linalg.solve", "wide, two", "square, three", "square, one", "square, tall"),
    *each("concat stack", "[wide, tall]", "[wide, column]"),
    *each("broadcast_to", "three, (2,)", "three, (1,)", "wide, (1, 3)", "three, (6,)"),
    *each("reshape", "wide, (4, -1)", "wide, (5,)"),
    *each("max min argmax argmin", "nothing"),
    *["linalg.cross(two, two)", "broadcast_arrays(three, two)", "squeeze(wide, axis=0)"],
    *["where(mask, two, two)", "clip(three, two)", "repeat(three, pair)", "stack([three, one])"],
    *["diff(wide, prepend=tall)", "take_along_axis(tall, grid, axis=1)"],
    *each("searchsorted", "three, three, sorter=pair", "one, three, sorter=pair"),
]


def operands(convert):
    shapes = {"one": 1, "two": 2, "three": 3, "nothing": 0, "wide": (2, 3), "tall": (3, 2)}
    shapes |= {"column": (2, 1), "cube": (2, 3, 4)}
    arrays = {name: np.ones(shape, "float32") for name, shape in shapes.items()}
    arrays |= {
        "square": np.eye(2, dtype="float32"),
        "mask": np.asarray([True, False, True]),
        "pair": np.asarray([0, 0]),
        "grid": np.zeros((2, 2), "int64"),
        "fractions": np.float32([1.9, 0.5, 2.0]),
        "whole": np.float32([2, 1, 0]),
    }
    return {name: convert(x) for name, x in arrays.items()}


def refusal_verdicts(backend, texts, exception=Exception, *, convert=None, **names):
    """Check that each text raises, on operands that are native unless `convert` makes others."""
    for text in texts:
        given = {"xp": backend.xp} | operands(convert or backend.array) | names
        yield refusal_verdict(backend, text, functools.partial(evaluate, text, **given), exception)
