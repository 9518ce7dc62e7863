"""The standard's special cases, as tables.

Each rule is `operands -> result`, and a complex number takes two columns. An operand is a
comma-separated list of numbers and of the sets below. A result is an expression in the operands
`a` and `b`, with `~` before it if its sign is free. Where rules overlap, the first holds.
"""

import itertools
import math
from math import inf, nan

SETS = {"pos": (0.5, 2.0), "neg": (-0.5, -2.0), "zero": (0.0, -0.0), "infs": (inf, -inf)}
SETS["nonzero"] = SETS["pos"] + SETS["neg"]
SETS["finite"] = SETS["zero"] + SETS["nonzero"]
SETS["number"] = SETS["finite"] + SETS["infs"]
SETS["any"] = (*SETS["number"], nan)

_ROUNDING = "zero,infs,nan,3,-4 -> a"
UNARY = {
    "abs": "nan -> nan; zero -> 0; infs -> inf",
    "acos": "nan,2,-2,infs -> nan; 1 -> 0",
    "acosh": "nan,0.5,zero,neg,-inf -> nan; 1 -> 0; inf -> inf",
    "asin": "nan,2,-2,infs -> nan; zero -> a",
    "asinh": "nan,zero,infs -> a",
    "atan": "nan,zero -> a; inf -> pi/2; -inf -> -pi/2",
    "atanh": "nan,2,-2,infs -> nan; 1,-1 -> a*inf; zero -> a",
    "ceil": _ROUNDING,
    "cos": "nan,infs -> nan; zero -> 1",
    "cosh": "nan -> nan; zero -> 1; infs -> inf",
    "exp": "nan,inf -> a; zero -> 1; -inf -> 0",
    "expm1": "nan,zero,inf -> a; -inf -> -1",
    "floor": _ROUNDING,
    "isfinite": "finite -> True; any -> False",
    "isinf": "infs -> True; any -> False",
    "isnan": "nan -> True; any -> False",
    **dict.fromkeys(
        ("log", "log2", "log10"), "nan,neg,-inf -> nan; zero -> -inf; 1 -> 0; inf -> inf"
    ),
    "log1p": "nan,-2,-inf -> nan; -1 -> -inf; zero,inf -> a",
    "negative": "any -> -a",
    "reciprocal": "nan -> nan; zero -> copysign(inf,a); infs -> copysign(0,a)",
    "round": f"{_ROUNDING}; 0.5 -> 0; 1.5,2.5 -> 2; -1.5,-2.5 -> -2",
    "sign": "nan -> nan; zero -> ~0; pos,inf -> 1; neg,-inf -> -1",
    "signbit": "-0,neg,-inf,-nan -> True; any -> False",
    "sin": "nan,infs -> nan; zero -> a",
    "sinh": "nan,zero,infs -> a",
    "sqrt": "nan,neg,-inf -> nan; zero,inf -> a",
    "square": "any -> a*a",
    "tan": "nan,infs -> nan; zero -> a",
    "tanh": "nan,zero -> a; inf -> 1; -inf -> -1",
    "trunc": _ROUNDING,
}

_NAN_SPREADS = "nan any -> nan; any nan -> nan"
_SIGN = "copysign(1,a)*copysign(1,b)"
_QUOTIENT = f"""{_NAN_SPREADS}; infs infs -> nan; zero zero -> nan
    zero number -> 0.0*{_SIGN}; finite infs -> 0.0*{_SIGN}
    number zero -> inf*{_SIGN}; infs finite -> inf*{_SIGN}"""
BINARY = {
    # Python's own arithmetic follows IEEE 754 wherever it does not raise.
    "add": "any any -> a+b",
    "subtract": "any any -> a-b",
    "multiply": "any any -> a*b",
    "equal": "any any -> a==b",
    "not_equal": "any any -> a!=b",
    "less": "any any -> a<b",
    "greater_equal": "any any -> a>=b",
    "divide": _QUOTIENT,
    "floor_divide": f"{_QUOTIENT}; nonzero nonzero -> floor(a/b)",
    "remainder": f"""{_NAN_SPREADS}; infs any -> nan; any zero -> nan; zero any -> copysign(0,b)
        pos inf -> a; neg -inf -> a; nonzero infs -> b; nonzero nonzero -> a%b""",
    "atan2": f"""{_NAN_SPREADS}; zero 0,pos,inf -> a; zero any -> copysign(pi,a)
        nonzero zero -> copysign(pi/2,a); nonzero inf -> copysign(0,a)
        nonzero -inf -> copysign(pi,a); infs finite -> copysign(pi/2,a)
        infs inf -> copysign(pi/4,a); infs -inf -> copysign(3*pi/4,a)""",
    "copysign": "any any,-nan -> copysign(a,b)",
    "hypot": f"""infs any -> inf; any infs -> inf; {_NAN_SPREADS}
        zero any -> abs(b); any zero -> abs(a)""",
    "logaddexp": f"{_NAN_SPREADS}; inf any -> inf; any inf -> inf; -inf nonzero,-inf -> b",
    "maximum": f"{_NAN_SPREADS}; zero zero -> ~0; any any -> max(a,b)",
    "minimum": f"{_NAN_SPREADS}; zero zero -> ~0; any any -> min(a,b)",
    "nextafter": f"{_NAN_SPREADS}; zero zero -> b",
    "pow": """any zero -> 1; nan any -> nan; any nan -> nan; 1 number -> 1; -1 infs -> 1
        2,-2,infs inf -> inf; 2,-2,infs -inf -> 0; any inf -> 0; any -inf -> inf
        -inf,-0 1,3 -> a; -inf,-0 -1,-3 -> -0.0 if a else -inf
        infs pos -> inf; infs neg -> 0; zero pos -> 0; zero neg -> inf; neg 0.5,-0.5 -> nan""",
}

_LOG_AT_INFINITY = """finite inf -> inf pi/2; -inf pos -> inf pi; inf pos -> inf 0
    -inf inf -> inf 3*pi/4; inf inf -> inf pi/4; infs nan -> inf nan; nan inf -> inf nan
    nan finite,nan -> nan nan"""
_EXP_NOT_FINITE = """finite inf,nan -> nan nan; inf 0 -> inf 0; inf inf,nan -> ~inf nan
    inf nonzero -> inf*cos(b) inf*sin(b); nan 0 -> nan 0; nan nonzero,infs,nan -> nan nan"""
COMPLEX = {
    "abs": """infs any -> inf; any infs -> inf; nan any -> nan; any nan -> nan
        zero any -> abs(b); any zero -> abs(a)""",
    "acos": """zero 0 -> pi/2 -0; zero nan -> pi/2 nan; finite inf -> pi/2 -inf
        nonzero nan -> nan nan; -inf pos -> pi -inf; inf pos -> 0 -inf; -inf inf -> 3*pi/4 -inf
        inf inf -> pi/4 -inf; infs nan -> nan ~inf; nan inf -> nan -inf
        nan finite,nan -> nan nan""",
    "acosh": f"zero 0 -> 0 pi/2; 0 nan -> nan ~pi/2; nonzero nan -> nan nan; {_LOG_AT_INFINITY}",
    "asinh": """0 0 -> 0 0; pos inf -> inf pi/2; finite nan -> nan nan; inf pos -> inf 0
        inf inf -> inf pi/4; nan 0 -> nan 0; nan inf -> ~inf nan; nan nonzero,nan -> nan nan""",
    "atanh": """0 0 -> 0 0; 0 nan -> 0 nan; 1 0 -> inf 0; pos inf -> 0 pi/2
        nonzero nan -> nan nan; inf pos,inf -> 0 pi/2; inf nan -> 0 nan; nan inf -> ~0 pi/2
        nan finite,nan -> nan nan""",
    "conj": "any any -> a -b",
    "cosh": """0 0 -> 1 0; 0 inf,nan -> nan ~0; nonzero inf,nan -> nan nan; inf 0 -> inf 0
        inf nonzero -> inf*cos(b) inf*sin(b); inf inf -> ~inf nan; inf nan -> inf nan
        nan zero -> nan ~0; nan nonzero,nan -> nan nan""",
    "exp": f"""zero 0 -> 1 0; -inf finite -> 0.0*cos(b) 0.0*sin(b); -inf inf,nan -> ~0 ~0
        {_EXP_NOT_FINITE}""",
    "expm1": f"""zero 0 -> ~0 0; -inf finite -> -1 0.0*sin(b); -inf inf,nan -> -1 ~0
        {_EXP_NOT_FINITE}""",
    "imag": "any any -> b",
    "isfinite": "finite finite -> True; any any -> False",
    "isinf": "infs any -> True; any infs -> True; any any -> False",
    "isnan": "nan any -> True; any nan -> True; any any -> False",
    "log": f"-0 0 -> -inf pi; 0 0 -> -inf 0; finite nan -> nan nan; {_LOG_AT_INFINITY}",
    "log1p": f"-1 0 -> -inf 0; finite nan -> nan nan; {_LOG_AT_INFINITY}",
    "negative": "any any -> -a -b",
    "real": "any any -> a",
    "round": "zero,infs,nan,3 zero,infs,nan,-4 -> a b; 2.5 infs,nan -> 2 b; infs,nan -1.5 -> a -2",
    "sign": "zero zero -> ~0 ~0; nan any -> nan nan; any nan -> nan nan",
    "sinh": """0 0 -> 0 0; 0 inf,nan -> ~0 nan; pos inf,nan -> nan nan; inf 0 -> inf 0
        inf pos -> inf*cos(b) inf*sin(b); inf inf,nan -> ~inf nan; nan 0 -> nan 0
        nan nonzero,nan -> nan nan""",
    "sqrt": """zero 0 -> 0 0; any inf -> inf inf; finite nan -> nan nan; -inf pos -> 0 inf
        inf pos -> inf 0; -inf nan -> nan ~inf; inf nan -> inf nan; nan finite,nan -> nan nan""",
    "tanh": """0 0 -> 0 0; nonzero inf,nan -> nan nan; 0 inf,nan -> 0 nan; inf pos -> 1 0
        inf inf,nan -> 1 ~0; nan 0 -> nan 0; nan nonzero,inf,nan -> nan nan""",
}
COMMUTES_WITH_CONJ = "acos acosh asinh atanh cosh exp expm1 log log1p sinh sqrt tanh"
PARITY = {"asinh": -1, "atanh": -1, "sinh": -1, "tanh": -1, "cosh": 1}
ROTATED = {"asin": "asinh", "atan": "atanh", "sin": "sinh", "tan": "tanh", "cos": "cosh"}
LOG_BASES = {"log2": 2, "log10": 10}


def _operand_values(column):
    return [v for word in column.split(",") for v in SETS.get(word) or [float(word)]]


def _result(text, operands):
    """A (value, whether its sign is free) pair."""
    expression = text.removeprefix("~")
    names = dict(zip("ab", operands, strict=False))
    return -0.0 if expression == "-0" else eval(expression, vars(math) | names), "~" in text


def rows(table, *, parts=1):
    """A table as (operands, results) pairs. A result has one or, if complex, two parts."""
    found = {}
    for rule in table.replace("\n", ";").split(";"):
        left, right = rule.split("->")
        results = right.split() if parts == 2 else [right.strip()]
        for operands in itertools.product(*map(_operand_values, left.split())):
            key = repr(operands), tuple(math.copysign(1, x) for x in operands)
            if key not in found:
                found[key] = operands, [_result(text, operands) for text in results]
    return list(found.values())


def _times(factor, part):
    return factor * float(part[0]), part[1]


def complex_rows(name):
    """A function's complex rules, with all that follow from them by symmetry."""
    if name in LOG_BASES:
        scale = 1 / math.log(LOG_BASES[name])
        return [(z, [_times(scale, part) for part in parts]) for z, parts in complex_rows("log")]
    if name in ROTATED:  # cos(z) = cosh(iz), and the others are f(z) = -i g(iz)
        return [
            ((b, -a), [real, imag] if name == "cos" else [imag, _times(-1, real)])
            for (a, b), (real, imag) in complex_rows(ROTATED[name])
        ]
    found = rows(COMPLEX[name], parts=2)
    if name in COMMUTES_WITH_CONJ.split():
        found += [((a, -b), [real, _times(-1, imag)]) for (a, b), (real, imag) in found]
    if name in PARITY:
        found += [((-a, -b), [_times(PARITY[name], p) for p in parts]) for (a, b), parts in found]
    return list({repr(z): (z, parts) for z, parts in reversed(found)}.values())
