"""The standard's type promotion tables, written out so as not to depend on our lattice."""

_TABLE = """
     b    i1   i2   i4   i8   u1   u2   u4   u8   f4   f8   c8   c16
b    b    .    .    .    .    .    .    .    .    .    .    .    .
i1   .    i1   i2   i4   i8   i2   i4   i8   .    .    .    .    .
i2   .    i2   i2   i4   i8   i2   i4   i8   .    .    .    .    .
i4   .    i4   i4   i4   i8   i4   i4   i8   .    .    .    .    .
i8   .    i8   i8   i8   i8   i8   i8   i8   .    .    .    .    .
u1   .    i2   i2   i4   i8   u1   u2   u4   u8   .    .    .    .
u2   .    i4   i4   i4   i8   u2   u2   u4   u8   .    .    .    .
u4   .    i8   i8   i8   i8   u4   u4   u4   u8   .    .    .    .
u8   .    .    .    .    .    u8   u8   u8   u8   .    .    .    .
f4   .    .    .    .    .    .    .    .    .    f4   f8   c8   c16
f8   .    .    .    .    .    .    .    .    .    f8   f8   c16  c16
c8   .    .    .    .    .    .    .    .    .    c8   c16  c8   c16
c16  .    .    .    .    .    .    .    .    .    c16  c16  c16  c16
"""
_KINDS = {"i": "int", "u": "uint", "f": "float", "c": "complex"}


def _name(code):
    return "bool" if code == "b" else f"{_KINDS[code[0]]}{8 * int(code[1:])}"


_HEADER, *_ROWS = (line.split() for line in _TABLE.strip().splitlines())
PROMOTIONS = {
    (_name(left), _name(right)): _name(result)
    for left, *results in _ROWS
    for right, result in zip(_HEADER, results, strict=True)
    if result != "."
}
