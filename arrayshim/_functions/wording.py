"""The parts of a function's text that follow from its signature and its roles."""

from __future__ import annotations

from types import FunctionType

# Arguments that mean the same everywhere. A definition's own text covers the others.
_ARGUMENTS = {
    "x": "An array.",
    "x1": "The first operand.",
    "x2": "The second operand.",
    "axis": "Counted from the last if negative.",
    "keepdims": "Whether each reduced axis stays, with size 1.",
    "dtype": "The dtype of the result.",
    "device": "Where the result is put. None means beside the input, or the default device.",
    "descending": "Whether the largest comes first.",
    "stable": "Whether equal elements must keep their order.",
    "include_initial": "Whether the result starts with the value for no elements.",
    "correction": "Subtracted from the count in the divisor: 1 gives the sample estimate.",
    "offset": "Which diagonal: 0 is the main one, and those above it are positive.",
    "norm": 'Which direction divides by the number of points: "backward", "forward", or\n'
    '        "ortho" for its square root in both.',
}
_ACCEPTS = {
    "all": "any dtype",
    "bool": "booleans",
    "integral": "integers",
    "integral or bool": "integers and booleans",
    "numeric": "numbers",
    "real": "real numbers",
    "floating": "real and complex floats",
    "real floating": "real floats",
    "complex floating": "complex numbers",
}
_RESULTS = {
    "same": "The result keeps the dtype.",
    "floating": "The result keeps the dtype, with integers made floating first.",
    "real": "The result is real, of the same precision.",
    "complex": "The result is complex, of the same precision.",
    "component": "The result is real for complex input, and otherwise keeps the dtype.",
    "accumulated": "Without `dtype`, the result keeps the dtype, except that booleans and small\n"
    "integers widen to the default integer's size. Half precision accumulates in float32.",
    "bool": "The result is boolean.",
    "index": "The result has the default index dtype.",
    "requested": "The result has the dtype described above.",
    "several": "Each part of the result has the dtype described above.",
    "metadata": "The result is not an array.",
}


def full_text(body: FunctionType, operands: tuple[str, ...], accepts: str, result: str) -> str:
    code = body.__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    parts = [(body.__doc__ or "").replace("\n        ", "\n").strip()]
    if lines := [f"    {name}: {_ARGUMENTS[name]}" for name in names if name in _ARGUMENTS]:
        parts.append("\n".join(["Args:", *lines]))
    takes = f"It takes {_ACCEPTS[accepts]}. " if operands else ""
    if operands in (("x1", "x2"), ("arrays",)):
        takes += "The operands are promoted to one dtype.\n"
    return "\n\n".join([*parts, takes + _RESULTS[result]])
