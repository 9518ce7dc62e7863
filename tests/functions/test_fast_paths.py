"""A function gives the same with its fast path or override as it does as defined."""

import importlib
import operator
import types

import pytest

from tests.harness.checks import arguments, compare, outputs, reference, supports
from tests.harness.mistakes import CLASSES, MISTAKES
from tests.harness.samples import BY_PATH, sample_cases
from tests.harness.verdicts import assert_all_hold
from tests.released.expressions import Inapplicable, attempt

# The others have kernels that are too few for the definitions to run by themselves.
pytestmark = pytest.mark.library("torch", "mlx", "tensorflow")


def as_defined(backend):
    """The namespace without any, and the paths of the functions that have one."""
    declare = importlib.import_module(f"arrayshim._backends.{backend.library}.backend").declare
    names = {*declare._overrides, *declare._entrances}
    lacking = {
        definition.name
        for definition in BY_PATH.values()
        for name, chapter in declare._home_of.items()
        if name not in vars(chapter) and definition.name in vars(chapter.kernels[name])["needed_by"]
    }
    defined = types.SimpleNamespace(**vars(backend.xp) | vars(declare.checked))
    return defined, [
        path
        for path, definition in BY_PATH.items()
        if definition.name in names - lacking and operator.attrgetter(path)(declare.checked)
    ]


def test_values_and_dtypes(backend, xp):
    defined, paths = as_defined(backend)

    def verdict(case):
        got, right = [
            [backend.to_numpy(x) for x in outputs(case.call.run(one, *arguments(backend, case)))]
            for one in (xp, defined)
        ]
        return compare(case, got, right)

    cases = [
        case
        for path in paths
        if BY_PATH[path].result != "metadata" and not path.startswith("empty")
        for case in sample_cases(path, ("float32", "int16", "uint8"), thin=True)
    ]
    assert_all_hold(verdict(case) for case in cases if supports(backend, case, reference(case)))


def test_errors(backend):
    defined, paths = as_defined(backend)

    def verdict(mistake):
        errors = [attempt(mistake.text, backend, **names) for names in ({}, {"xp": defined})]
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
