"""A function gives the same with its fast paths as without."""

import importlib
import types

import pytest

from tests.harness.checks import arguments, compare, outputs, reference, supports
from tests.harness.mistakes import CLASSES, MISTAKES
from tests.harness.samples import BY_PATH, sample_cases
from tests.harness.verdicts import assert_all_hold
from tests.released.expressions import Inapplicable, attempt

pytestmark = pytest.mark.library("numpy", "torch", "jax", "mlx", "tensorflow")  # the rest have none


def without_fast_paths(backend):
    """That namespace, and the paths of the functions that have one."""
    declare = importlib.import_module(f"arrayshim._backends.{backend.library}.backend").declare
    general = types.SimpleNamespace(**vars(backend.xp) | vars(declare.general))
    paths = [path for path, function in BY_PATH.items() if declare._fast_paths[function.name]]
    assert paths
    return general, paths


def test_values_and_dtypes(backend, xp, long):
    general, paths = without_fast_paths(backend)
    is_slow = backend.library == "jax" and not long

    def verdict(case):
        got, right = [
            [backend.to_numpy(x) for x in outputs(case.call.run(one, *arguments(backend, case)))]
            for one in (xp, general)
        ]
        return compare(case, got, right)

    cases = [
        case
        for path in paths
        if not path.startswith("empty")
        for case in sample_cases(path, ("float32", "int16", "uint8", "complex64"), thin=True)
    ][:: 8 if is_slow else 1]
    assert_all_hold(verdict(case) for case in cases if supports(backend, case, reference(case)))


def test_errors(backend):
    general, paths = without_fast_paths(backend)

    def verdict(mistake):
        errors = [attempt(mistake.text, backend, **names) for names in ({}, {"xp": general})]
        kinds = [[isinstance(error, cls) for cls in CLASSES[mistake.kind]] for error in errors]
        is_alike = isinstance(errors[0], Inapplicable) or kinds[0] == kinds[1]
        return (
            None if is_alike else f"{mistake.text} gives {errors[0]!r:.80}, not {errors[1]!r:.80}"
        )

    assert_all_hold(
        verdict(one)
        for one in MISTAKES
        if one.path in paths and "native" in one.layers and not one.may_be_extension
    )
