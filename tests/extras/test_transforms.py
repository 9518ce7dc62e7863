"""The one meaning of each transform, where the backends' own differ."""

import collections
import dataclasses
import functools
import math
import pickle

import numpy as np
import pytest

from arrayshim import Array, AutoCastVariable, autocast, random, unwrap, wrap
from arrayshim.transforms import (
    cond,
    grad,
    jit,
    scan,
    stop_gradient,
    value_and_grad,
    vmap,
    while_loop,
)
from tests.harness.derivatives import compiling, differentiating

pytestmark = pytest.mark.usefixtures("without_inductor")
Pair = collections.namedtuple("Pair", "first second")


@dataclasses.dataclass(frozen=True)
class Model:
    weight: object
    name: str = "linear"


@pytest.fixture
def f(backend):
    return lambda values, dtype="float32": backend.array(np.asarray(values, dtype))


@pytest.fixture
def values(backend):
    def read(x):
        return (
            [read(one) for one in x]
            if isinstance(x, (tuple, list))
            else backend.to_numpy(unwrap(x)).tolist()
        )

    return read


def _through_cond(f):
    return lambda x: cond(x["z"][0] > 0, f, f, x)


def _through_loop(f):
    return lambda x: while_loop(lambda x: x["z"][0] < 0, f, x, max_steps=1)


@pytest.mark.parametrize("around", [jit, vmap, _through_cond, _through_loop])
def test_containers_and_wrapping_are_kept(f, values, around):
    def check(x):
        assert list(x) == ["z", "a", "m"] and type(x["a"]) is Pair and x["a"].second is None
        assert not isinstance(x["z"], Array) and isinstance(x["a"].first, Array)
        assert type(x["m"]) is collections.OrderedDict and x["m"]["k"].name == "linear"
        return x

    given = {
        "z": f([1]),
        "a": Pair(wrap(f([2])), None),
        "m": collections.OrderedDict(k=Model(f([3]))),
    }
    found = check(around(check)(given))
    assert values([found["z"], found["a"].first, found["m"]["k"].weight]) == [[1], [2], [3]]


@compiling
def test_jit_traces_once_for_each_kind_of_call(f, values):
    seen = []

    @jit
    def scaled(x, factor, *, mode="same"):
        seen.append(factor)
        return [x * factor] * (x.shape[0] if mode == "each" else 1), mode

    for x, factor in [([1], 2), ([5], 2), ([1], 2.0), ([1, 1], 2), ([7], 2)]:
        assert values(scaled(f(x), factor)[0]) == [[one * factor for one in x]]
    assert list(map(repr, seen)) == ["2", "2.0", "2"]
    assert [len(scaled(f([1] * n), 1, mode="each")[0]) for n in (1, 2, 1)] == [1, 2, 1]
    assert [scaled(f([1]), 1, mode=str(n))[1] for n in range(10)] == list("0123456789")
    with pytest.raises(TypeError, match="hashable"):
        scaled(f([1]), {1})


@compiling
def test_jit_refuses_a_branch_on_a_value(f):
    with pytest.raises(Exception, match=r"(?i)tracer|symbolic|data-dependent|transformations"):
        jit(lambda x: x if x > 0 else -x)(f(1))


@compiling
def test_jit_tells_an_array_given_twice_from_two(f, values):
    subtract, x = jit(lambda a, b: a - b), f(5)
    assert values([subtract(x, x), subtract(x, f(1))]) == [0, 4]


@compiling
def test_jit_keeps_the_mends_for_compilers(backend, f, values):
    assert values(jit(backend.xp.remainder)(f([1]), f([math.inf]))) == [1]


@compiling
def test_jit_follows_autocast(backend, f):
    read = jit(lambda x: backend.xp.asarray(unwrap(AutoCastVariable(x) + 0)))
    with autocast("float16"):
        inside = read(f([1])).dtype
    assert (inside, read(f([1])).dtype) == (backend.xp.float16, backend.xp.float32)


def test_a_jitted_function_serves_several_backends(f, values):
    double = jit(lambda x: x + x)
    assert double(np.ones(1)).tolist() == values(double(f([1]))) == double(np.ones(1)).tolist()
    assert double(2) == 4


@differentiating
def test_gradients(backend, f, values):
    x, xp = f(1), backend.xp
    assert values(grad(lambda pair: pair[0] * 3)([x, f([1, 1])])) == [3, [0, 0]]
    assert values(grad(lambda a, b: a * 3 + b, argnums=(0, -1))(x, x)) == [3, 1]
    assert values(grad(lambda a: a * 3 + x)(x)) == 3
    assert values(grad(lambda a: f(2))(x)) == 0
    assert values(grad(lambda a, b: a * b)(2.0, f(5))) == 5
    assert values(grad(lambda a: a * stop_gradient({"a": a})["a"])(f(3))) == 3
    assert values(grad(lambda a: xp.sum(xp.take(a, f([0, 0], "int32"))))(f([1, 1]))) == [2, 0]
    assert values(grad(lambda a: jit(lambda b: a * b)(f(4)))(x)) == 4
    assert values(grad(lambda z: xp.real(z) * 2 + xp.imag(z) * 3)(f(1j, "complex64"))) == 2 + 3j
    model = grad(lambda m: m.weight * m.weight)(Model(wrap(f(3))))
    assert (type(model.weight), values(model.weight), model.name) == (Array, 6, "linear")


@differentiating
def test_other_results_pass_a_gradient_by(f, values):
    def loss(x, *, shift):
        return x * x, {"count": f(1, "int32"), "shifted": x + shift, "label": "a"}

    (value, aux), slope = value_and_grad(loss, has_aux=True)(f(3), shift=1)
    assert values([value, slope, aux["count"], aux["shifted"]]) == [9, 6, 1, 4]
    assert grad(loss, has_aux=True)(f(3), shift=1)[1]["label"] == "a"


@pytest.mark.library("torch")
def test_pytorchs_own_backward_goes_through_jit(backend, f):
    import torch

    class StraightThrough(torch.autograd.Function):
        forward = staticmethod(lambda _, x: x.round())
        backward = staticmethod(lambda _, cotangent: cotangent)

    x, held = f([0.25]).requires_grad_(), f([2.0]).requires_grad_()
    jit(lambda x: backend.xp.sum(StraightThrough.apply(x)))(x).backward()
    jit(lambda y: backend.xp.sum(y * held))(f([3.0])).backward()
    assert (x.grad.tolist(), held.grad.tolist()) == ([1], [3])


@differentiating
def test_captures_of_a_branch_not_taken_keep_their_gradient(backend, f, values):
    def root(scale, x):
        return backend.xp.sqrt(scale["of"]) * x

    def function(w):
        return cond(w > 0, functools.partial(root, {"of": w}), lambda x, w=w: w * x, f(2))

    assert values(vmap(grad(function))(f([4, -1]))) == [0.5, 2]


@differentiating
@pytest.mark.parametrize("inner", [lambda f: f, jit], ids=["eager", "jit"])
def test_a_gradient_round_vmap_keeps_our_mends(backend, f, values, inner):
    mapped = inner(vmap(lambda y: backend.xp.atan2(y, 1e25)))
    assert values(grad(lambda y: backend.xp.sum(mapped(y)) * 1e25)(f([1e25]))) == pytest.approx(
        [0.5]
    )


def test_vmap(backend, f, values):
    table = f([[1, 2, 3], [4, 5, 6]])
    scaled = vmap(lambda row, by, *, more: (row * by + more, 7), in_axes=(1, None), out_axes=-1)
    assert values(scaled(table, f(2), more=1)) == [[[3, 5, 7], [9, 11, 13]], [7, 7, 7]]
    assert tuple(vmap(lambda row: row[:2])(f(np.ones((0, 3)))).shape) == (0, 2)
    assert values(vmap(backend.xp.sort)(f([[2, 1], [3, 4]]))) == [[1, 2], [3, 4]]


def test_keys_go_through_loops_and_vmap(backend, values, long):
    if backend.slow_at_size and not long:
        pytest.skip("each draw takes a second")

    def draws(key):
        return scan(lambda key, _: (random.split(key)[0, :], random.bits(key)), key, length=2)[1]

    right = [draws(key).tolist() for key in random.split(random.key(1, xp=np))]
    assert values(vmap(draws)(random.split(random.key(1, xp=backend.xp)))) == right


def test_loops(backend, f, values):
    def step(state):
        return state[0] + 1, state[1] * 2

    assert values(while_loop(lambda s: s[1] < 9, step, (0, f(1)))) == [4, 16]
    assert values(while_loop(lambda s: True, step, (0, f(1)), max_steps=2)) == [2, 4]
    assert values(while_loop(lambda s: True, step, (0, f(1)), max_steps=0)) == [0, 1]
    assert values(while_loop(lambda x: x > 0, lambda x: 0, f(5))) == 0
    end, ys = scan(lambda c, x: (c + x, backend.xp.stack([c, x])), f(1), f([]))
    assert (values(end), tuple(ys.shape)) == (1, (0, 2))
    assert values(scan(lambda c, _: (c * 2, c), f(1), length=3)) == [8, [1, 2, 4]]


@pytest.mark.parametrize("around", [lambda f: f, jit], ids=["eager", "jit"])
def test_a_step_may_write_into_its_state(f, values, around):
    def step(total, x):
        total[0] += x
        return total, total

    start = wrap(f([0]))
    found = around(lambda start, xs: scan(step, start, xs))(start, wrap(f([1, 2])))
    assert values([*found, start]) == [[3], [[1], [3]], [0]]


@pytest.mark.library("torch", "jax", "tensorflow")
def test_a_compiled_loop_stops_early(f, values):
    def doubled(x, **options):
        return while_loop(lambda x: x < 9, lambda x: x * 2, x, **options)

    assert values([jit(doubled)(f(1)), jit(doubled)(f(1), max_steps=2**30)]) == [16, 16]


@pytest.mark.library("tensorflow")
def test_scan_of_unknown_length(backend, f, values):
    function = backend.transforms["batch"](lambda xs: scan(lambda c, x: (c + x, c), 0.0, xs))
    assert values(function(f([1, 2, 3]))) == [6, [0, 1, 3]]


def test_inside_the_backends_own_transforms(backend, transform, f, values):
    def function(x):
        end = while_loop(lambda s: s[0] < 4, lambda s: s * 2, x, max_steps=3)
        return [
            cond(x[0] > 0, abs, lambda x: -x, end),
            scan(lambda c, one: (c + one, c), x[0], x)[1],
        ]

    if transform in backend.shape_only_transforms or (backend.library, transform) == (
        "dask",
        "lazy",
    ):
        pytest.skip("it has no values, or the loop needs them")
    assert values(backend.transforms[transform](function)(f([1, 3]))) == [[4, 12], [1, 2]]


def test_gaps_say_how_to_go_on(backend, f):
    def doubled(x):
        return while_loop(lambda x: x < 9, lambda x: x * 2, x)

    if backend.library not in ("jax", "ndonnx"):
        assert backend.to_numpy(grad(jit(doubled))(f(1))) == 16
        return
    with pytest.raises(NotImplementedError, match=r"max_steps" if backend.gradient else "move_to"):
        grad(jit(doubled))(f(1))


def test_mistakes(backend, f):
    x, xp = f([1, 2]), backend.xp
    mistakes = [
        (TypeError, "dtype", lambda: while_loop(lambda s: True, lambda s: s > 0, x, max_steps=1)),
        (ValueError, "shape", lambda: scan(lambda c, _: (c[:1], None), x, length=1)),
        (TypeError, "structure", lambda: scan(lambda c, _: ([c], None), x, length=1)),
        (TypeError, "pair", lambda: scan(lambda c, _: c, x, length=1)),
        (ValueError, "length", lambda: scan(lambda c, _: (c, c), x)),
        (ValueError, "one size", lambda: vmap(xp.add)(x, x[:1])),
        (ValueError, "in_axes", lambda: vmap(xp.add, in_axes=(0,))(x, x)),
        (ValueError, "negative", lambda: while_loop(bool, abs, x, max_steps=-1)),
        (ValueError, "one boolean", lambda: cond(x > 0, abs, abs, x)),
        (TypeError, "boolean", lambda: cond(x[0], abs, abs, x)),
        (TypeError, "none is an array", lambda: while_loop(bool, abs, 0)),
        (TypeError, "floating arrays", lambda: grad(xp.sum)(f([1], "int32"))),
        (ValueError, "argnums", lambda: grad(xp.sum, argnums=1)(x)),
        (TypeError, "function", lambda: jit(3)),
    ]
    if backend.gradient:
        mistakes += [
            (ValueError, "scalar", lambda: grad(lambda x: x)(x)),
            (TypeError, "real floating", lambda: grad(xp.argmax)(x)),
            (ValueError, "shape", lambda: vmap(lambda c: cond(c, abs, xp.sum, x))(x > 1)),
        ]
    for kind, text, mistake in mistakes:
        with pytest.raises(kind, match=text):
            mistake()


@pytest.mark.library("dask")
def test_dask_runs_each_trip_once(backend, f, values):
    calls = []

    def counted(x):
        return x.map_blocks(
            lambda block: calls.append(1) or block + 1, meta=np.zeros((), "float32")
        )

    assert values(while_loop(lambda x: x < 20, counted, f(0))) == len(calls) == 20
    lazy = backend.transforms["lazy"](
        lambda x: scan(lambda c, _: (cond(c < 0, abs, counted, c), c), x, length=20)
    )(f(0))
    assert (values(lazy[0]), len(calls)) == (20, 40)


def test_pickles_name_the_public_module():
    assert b"arrayshim._" not in (data := pickle.dumps([scan, jit]))
    assert pickle.loads(data) == [scan, jit]
