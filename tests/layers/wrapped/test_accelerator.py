"""The C extension means what the Python does, and keeps no reference."""

import gc
import operator
import os
import pickle
import shutil
import subprocess
import sys
import sysconfig
import weakref
from pathlib import Path

import numpy as np
import pytest

import arrayshim
import arrayshim.numpy
from arrayshim import Array, unwrap, wrap
from arrayshim._core.accelerator import compiled

pytestmark = pytest.mark.skipif(not compiled, reason="the accelerator is not in use")
ROOT = Path(arrayshim.__file__).parents[1]
STATEMENTS = """
    x + y; 2 * x; x ** 2; x < 0.5; -x; x @ y; x.__iadd__(y); x[1]; x[1:]; m[0, 1]; x[mask]; m.T
    x.shape; x.ndim; x.dtype; float(x[0]); bool(x[0]); x + native; native * x; x - m[0, ::-1]
    operator.setitem(x, 1, number); operator.setitem(x, mask, x[mask]); operator.iadd(x, y)
    xp.sum(m, axis=0); xp.concat([x, y]); xp.reshape(x, (1, 3)); own.reshape(native, (3, 1))
    x + m.T; x + None; x[7]; x[y]; operator.setitem(x, 1, 1j); xp.sum(x, axis=3); bool(x); x.T
    xp.concat([x, 1]); operator.iadd(mask, y); pow(x, y, y); operator.delitem(x, 0)
    xp.asarray(x); operator.setitem(m, 0, y); operator.setitem(m, 0, m[1, ::-1]); xp.asarray(x, 1)
    operator.setitem(m, 0, m); operator.setitem(x, mask, 0.5); operator.setitem(x, mask, m[0, :2])
"""
DRAWS = """
import numpy, arrayshim.numpy as xp
from arrayshim import random
key = random.key(2**63 + 5, xp=xp)
words = xp.__backend__.layers["extras"].chapters
found = [random.split(key, 300), random.uniform(key), random.bernoulli(key, 0.3, 700)]
found += [random.uniform(key, (3, 201), dtype=one) for one in (xp.float32, xp.float64)]
found += [random.bits(key, 999, dtype=one) for one in (xp.uint32, xp.uint64)]
found += [one._words(key, 2**32 - 300, 600, 64) for one in words if hasattr(one, "_words")]
digest = [x.tobytes().hex() + repr(type(x)) for x in found]
"""


def test_no_call_leaks_a_reference(long):
    native, number, own = np.ones(3), 0.123, arrayshim.numpy
    x, y, m, mask = map(wrap, (np.ones(3), np.zeros(3), np.ones((2, 3)), native > 0))
    xp = arrayshim.array_namespace(x)
    names = {**locals(), "operator": operator}
    arrays = [x, y, m, mask]
    watched = [*arrays, *map(unwrap, arrays), native, number, xp.__backend__, native.dtype, Array]
    statements = [one for line in STATEMENTS.splitlines() for one in line.split(";") if one.strip()]
    codes = [compile(one.strip(), "<statement>", "eval") for one in statements]

    def counts(rounds):
        for code in codes * rounds:
            try:  # noqa: SIM105
                eval(code, names)
            except (IndexError, TypeError, ValueError, AttributeError):
                pass
        sys._clear_type_cache()  # it holds the names that C code has looked up
        gc.collect()
        return [*map(sys.getrefcount, watched)], sys.getallocatedblocks()

    before, after = counts(20), counts(25_000 if long else 500)
    assert after[0] == before[0]
    assert after[1] - before[1] < 250


@pytest.mark.parametrize("target", [np.s_[1:4], np.s_[::2], np.s_[4:1:-1], np.array([5, 0, 1])])
def test_a_write_sees_any_overlap(target):
    for source in (np.s_[:3], np.s_[3:], np.s_[::-2], np.s_[2::-1], np.s_[1:2]):
        x, right = wrap(np.arange(6)), np.arange(6)
        x[wrap(target) if isinstance(target, np.ndarray) else target] = x[source]
        right[target] = right[source].copy()
        np.testing.assert_array_equal(unwrap(x), right)
    x = wrap(np.array([2, 0, 1]))
    x[x] = wrap(np.array([0, 2, 1]))
    assert x.tolist() == [2, 1, 0]


def test_the_bits_are_those_of_python():
    code, here = DRAWS + "print(digest)", {}
    exec(DRAWS, here)
    environment = {**os.environ, "ARRAYSHIM_PURE_PYTHON": "1"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == str(here["digest"])


def test_a_subclass_comes_first_only_with_a_method_of_its_own():
    class Inheriting(Array):
        __slots__ = ()

        def __sub__(self, other):
            return "sub"

    class Overriding(Array):
        __slots__ = ()

        def __radd__(self, other):
            return "radd"

    x = wrap(np.ones(2))
    first, second = [object.__new__(cls) for cls in (Inheriting, Overriding)]
    for one in (first, second):
        one._own, one._dispatcher = x._own, x._dispatcher
    like_numpy = wrap(np.ones(2), like_numpy=True)
    assert (x + second, 1 + second, first - x) == ("radd", "radd", "sub")
    assert arrayshim.array_namespace(like_numpy + first) is arrayshim.array_namespace(like_numpy)
    np.testing.assert_array_equal(unwrap(second + x), 2)


def test_an_array_without_contents_raises():
    empty = object.__new__(Array)
    for use in (operator.neg, bool, operator.itemgetter(0), operator.attrgetter("shape")):
        with pytest.raises(AttributeError):
            use(empty)


def test_results_are_collected_and_functions_pickle():
    xp = arrayshim.wrapped(arrayshim.numpy)
    result = xp.ones(2) + 1
    result._link, watcher = [result], weakref.ref(result)
    del result
    gc.collect()
    assert watcher() is None
    nested = None
    for _ in range(100_000):  # which is freed without a recursion as deep
        nested, inner = xp.ones(2), nested
        nested._link = inner
    del nested, inner
    for function in (xp.sum, xp.linalg.inv, arrayshim.numpy.reshape):
        assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.long
def test_under_address_sanitizer(tmp_path):
    copy = shutil.copytree(ROOT / "arrayshim", tmp_path / "arrayshim") / "_core" / "accelerator"
    flags = ["-fsanitize=address", "-g", "-shared", "-fPIC", f"-I{sysconfig.get_path('include')}"]
    target = copy / f"_compiled{sysconfig.get_config_var('EXT_SUFFIX')}"
    subprocess.run(["gcc", *flags, *copy.glob("*.c"), "-o", target], check=True)
    shutil.copytree(ROOT / "tests", tmp_path / "tests")
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    options = {"LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0", "PYTHONMALLOC": "malloc"}
    files = [f"tests/layers/wrapped/test_{name}.py" for name in ("accelerator", "array", "writes")]
    command = [sys.executable, "-m", "pytest", "-q", "-x", "--backend", "numpy", *files]
    subprocess.run(command, cwd=tmp_path, env={**os.environ, **options}, check=True)
