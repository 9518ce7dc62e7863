"""A Hypothesis strategy for whole programs, with views, writes, aliases and mistakes.

Each statement is run on NumPy as it is drawn, so that the next can depend on the shapes so far.
Values are small whole numbers, on which every backend's arithmetic is exact.
"""

import copy
import math
import operator
import pickle
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

from arrayshim import extra, portable

SHAPES = [(4,), (2, 3), (3, 3), (2, 3, 2), (1, 4), (), (0, 2)]
DTYPES = ["float32", "int32", "complex64"]
ERRORS = (IndexError, ValueError)


class Program(NamedTuple):
    inputs: dict
    lines: tuple

    def __repr__(self):
        given = [f"{name} = np.{x.dtype}({x.tolist()})" for name, x in self.inputs.items()]
        return "\n".join(["", *given, *self.lines])


def accumulate(total, step):
    total += step
    return total


def set_first(arrays, value):
    arrays["target"][...] = value


class NumPyExtra:
    class at:
        def __init__(self, x, key):
            self.x, self.key = x, key

        def set(self, value):
            result = self.x.copy()
            result[self.key] = value
            return result


def run(program, xp, convert):
    """The variables that are left, and the numbers of the lines that raised, with the class."""
    tools = {"xp": xp, "np": np, "copy": copy, "operator": operator, "pickle": pickle}
    decorate = (lambda f: f) if xp is np else portable
    tools |= {f.__name__: decorate(f) for f in (accumulate, set_first)}
    tools["extra"] = NumPyExtra if xp is np else extra
    variables, refused = {name: convert(copy.copy(x)) for name, x in program.inputs.items()}, []
    for number, line in enumerate(program.lines):
        try:
            exec(line, tools, variables)
        except ERRORS as error:
            refused.append((number, IndexError if isinstance(error, IndexError) else ValueError))
        if xp is np:  # a wrapped array of no axes can be written to, unlike NumPy's scalars
            variables |= {name: np.asarray(x) for name, x in variables.items()}
    return variables, refused


class Writer:
    def __init__(self, draw, dtypes, with_mistakes, may_be_traced):
        self.draw, self.with_mistakes, self.may_be_traced = draw, with_mistakes, may_be_traced
        self.dtype = self.pick(*dtypes)
        inputs = {name: self.values(self.pick(*SHAPES)) for name in "ab"}
        self.program = Program(inputs, ())
        self.variables = run(self.program, np, np.asarray)[0]
        # Whether `reshape` copies depends on a new array's layout, which each library chooses.
        self.of_known_layout = set(inputs)

    def pick(self, *options):
        return self.draw(st.sampled_from(options))

    def number(self, low, high):
        return self.draw(st.integers(low, high))

    def values(self, shape):
        numbers = (np.arange(math.prod(shape)) * 3 + self.number(0, 6)) % 7 - 2
        return np.asarray(
            numbers.reshape(shape) * (1 + 2j if "complex" in self.dtype else 1), self.dtype
        )

    def operand(self, shape):
        """One that broadcasts to the shape. It may overlap whatever it is combined with."""
        fitting = [
            f"{name}{key}"
            for name, x in self.variables.items()
            for key in ("", "[::-1]", "[1:]", "[0]")[: 4 if x.ndim and len(x) else 1]
            if x.dtype == self.dtype
            and (own := eval(f"x{key}").shape) == shape[len(shape) - len(own) :]
        ]
        return self.pick(
            str(self.number(-2, 3)),
            *[f"xp.asarray({one}, copy=True)" for one in fitting[:1]],
            *fitting,
        )

    def basic_part(self, size):
        if size and self.number(0, 2) == 0:
            index = self.number(-size, size - 1)
            return self.pick(str(index), f"np.int64({index})", f"xp.sum(xp.asarray([{index}]))")
        ends = [self.pick("", "", str(self.number(-4, 4))) for _ in range(2)]
        return f"{ends[0]}:{ends[1]}:{self.pick('', '', -1, 2, -2)}"

    def array_part(self, size):
        """Without a repeated index, so that the order of the writes does not count."""
        indices = self.draw(st.permutations(range(size)))[:2]
        indices = [index - size * self.number(0, 1) for index in indices]
        if self.with_mistakes and self.number(0, 5) == 0:
            indices[0] = self.pick(size, -size - 1)
        return self.pick(
            "{}", "np.asarray({})", "xp.asarray({})", "xp.asarray({}, dtype=xp.int8)"
        ).format(indices)

    def key(self, x, with_arrays):
        parts = [
            self.array_part(size)
            if with_arrays and size > 1 and self.number(0, 2)
            else self.basic_part(size)
            for size in x.shape[: self.number(0, x.ndim)]
        ]
        for filler in ("None", "..."):
            if self.number(0, 4) == 0:
                parts.insert(self.number(0, len(parts)), filler)
        return ", ".join(parts) or "..."

    def shape_of(self, name, key):
        try:
            return np.shape(eval(f"{name}[{key}]", {"xp": np, "np": np}, self.variables))
        except IndexError:
            return ()

    def view(self, name, x):
        axis, order = (
            self.number(0, max(x.ndim - 1, 0)),
            tuple(self.draw(st.permutations(range(x.ndim)))),
        )
        options = [f"{name}[{self.key(x, False)}]"] * 4
        options += [name, f"xp.asarray({name})", f"xp.expand_dims({name}, axis={axis})"]
        options += [f"xp.permute_dims({name}, {order})", f"xp.real({name})"]
        options += [f"xp.astype({name}, {name}.dtype, copy=False)"]
        if x.dtype.kind == "c":
            options += [f"xp.imag({name})"]
        if name in self.of_known_layout:
            shape = self.pick((x.size,), (1, x.size), x.shape[::-1])
            options += [f"xp.reshape({name}, {shape})"] * 3
        if x.ndim:
            options += [f"xp.flip({name}, axis={axis})", f"xp.moveaxis({name}, {axis}, -1)"]
            options += [f"xp.broadcast_to({name}, {(2, *x.shape)})"] * self.with_mistakes
        if x.ndim and x.size:
            options += [f"list({name})[-1]", f"xp.unstack({name}, axis={axis})[0]"]
        if x.ndim > 1:
            options += [f"{name}.mT", *[f"xp.linalg.diagonal({name})"] * self.with_mistakes]
        if 1 in x.shape:
            options += [f"xp.squeeze({name}, axis={x.shape.index(1)})"]
        return self.pick(*options)

    def new_array(self, name, x):
        key = self.key(x, True)
        return self.pick(
            f"{name} {self.pick('+', '-')} {self.operand(x.shape)}",
            f"{name}[{key}]",
            f"extra.at({name}, np.s_[{key}]).set({self.number(-2, 3)})",
            *[f"copy.copy({name})", f"copy.deepcopy({name})", f"+{name}", f"xp.stack([{name}])"],
            *[f"xp.reshape({name}, {x.shape}, copy=True)", f"xp.sum({name}, dtype={name}.dtype)"],
            f"xp.asarray(pickle.loads(pickle.dumps({name})), copy=True)",
        )

    def write(self, name, x):
        key, inner = self.key(x, self.pick(False, True)), self.key(x, False)
        selected, is_own = self.shape_of(name, key), x.dtype == self.dtype
        value = self.operand(selected) if is_own else "1"
        whole = self.operand(x.shape) if is_own else "1"
        options = [f"{name}[{key}] {self.pick('', '', '+', '-')}= {value}"] * 4
        options += [f"{name} {self.pick('+', '-')}= {whole}", f"operator.iadd({name}, {whole})"]
        options += [f"accumulate({name}, {whole})", f"set_first({{'target': {name}}}, {whole})"]
        options += [f"{name}[xp.real({name}) > 0] = {self.number(-2, 3)}"]
        if self.shape_of(name, inner):
            options += [f"{name}[{inner}][...] = 5", f"{name}[{inner}][::-1] *= -1"] * 2
        if x.size:
            first, last = (0,) * x.ndim, (-1,) * x.ndim
            options += [f"{name}[{first}], {name}[{last}] = {name}[{last}], {name}[{first}]"]
        return self.pick(*options)

    def add_statement(self):
        name = self.pick(*reversed(self.variables))
        x, new = self.variables[name], f"v{len(self.program.lines)}"
        kind = self.pick(self.view, self.write, self.view, self.write, self.new_array)
        line = kind(name, x) if kind == self.write else f"{new} = {kind(name, x)}"
        if self.may_be_traced and "pickle" in line:
            return
        longer = self.program._replace(lines=(*self.program.lines, line))
        variables, refused = run(longer, np, np.asarray)
        if refused and refused[-1][0] == len(self.program.lines):
            # Only an index out of range, or a write to what is read-only, has one meaning.
            is_read_only = not x.flags.writeable and kind == self.write
            if not self.with_mistakes or not (is_read_only or refused[-1][1] is IndexError):
                return
        if any(y.size > 200 or y.ndim > 5 for y in variables.values()):
            return
        is_view = new in variables and np.shares_memory(variables[new], variables[name])
        if is_view and name in self.of_known_layout and variables[new].flags.writeable:
            self.of_known_layout.add(new)
        self.program, self.variables = longer, variables


@st.composite
def programs(draw, dtypes=DTYPES, *, with_mistakes=True, may_be_traced=False):
    writer = Writer(draw, dtypes, with_mistakes, may_be_traced)
    for _ in range(draw(st.integers(4, 14))):
        writer.add_statement()
    return writer.program
