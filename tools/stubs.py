"""Write the static types of the functions from their definitions: `python tools/stubs.py`."""

from __future__ import annotations

import ast
import inspect
import re
import subprocess
import sys
import textwrap
from pathlib import Path

from arrayshim._core.lattice import NAMES
from arrayshim._core.standard import CONSTANTS, EXTENSIONS
from arrayshim._functions import functions_in
from arrayshim._functions.definition import Definition
from arrayshim._functions.modules import MODULES, functions_of

CORE = Path(__file__).parents[1] / "arrayshim" / "_core"
NOTICE = "# Generated from the definitions by `python tools/stubs.py`. Do not edit.\n"

HEAD = '''\
"""The static type of `xp`."""

from __future__ import annotations

from builtins import bool as Bool
from collections.abc import Sequence
from typing import Literal, Protocol

from .dtypes import FloatInfo, IntInfo
from .inspection import Info
from .types import ({types})
'''
FACE = """
from collections.abc import Sequence
from typing import Any, Literal

from ._core.types import Axes, Device, DType, Native
from ._functions.extras_chapter import Function
from ._functions.extra.edges import Range
from ._functions.extra.padding import Mode
from ._functions.random.keys import Shape
"""
MAIN = '''
class Namespace(Protocol):
    """The static type of `xp`: the Array API standard, plus `float16` and `bfloat16`."""

    __name__: str
    __array_api_version__: str
{attributes}

    @property
    def linalg(self) -> Linalg: ...
    @property
    def fft(self) -> FFT: ...
    def __array_namespace_info__(self) -> Info: ...
'''


def method(definition: Definition) -> str:
    """Its signature, and the first line of its text for editors to show."""
    (node,) = ast.parse(textwrap.dedent(inspect.getsource(definition.body))).body
    assert isinstance(node, ast.FunctionDef) and node.returns
    signature = f"({ast.unparse(node.args)}) -> {ast.unparse(node.returns)}"
    signature = re.sub(r"\bbool\b", "Bool", signature)  # `bool` is also one of the dtypes
    summary = definition.text.partition("\n")[0]
    return f'    def {node.name}{signature}:\n        """{summary}"""\n'


def protocols() -> str:
    def methods(extension: str | None) -> str:
        return "".join(map(method, sorted(functions_in(extension), key=lambda one: one.name)))

    attributes = [f"    {n}: {'None' if n == 'newaxis' else 'float'}" for n in CONSTANTS]
    attributes += [f"    {name}: DType" for name in NAMES]
    body = f"class Linalg(Protocol):\n{methods('linalg')}\nclass FFT(Protocol):\n{methods('fft')}"
    body += MAIN.format(attributes="\n".join(attributes)) + methods(None)
    declared = re.findall(
        r"^(?:class )?(\w+)(?:: TypeAlias|\()", (CORE / "types.py").read_text(), re.M
    )
    used = [name for name in declared if re.search(rf"(: |\| |\[|-> ){name}\b", body)]
    return HEAD.format(types=", ".join(sorted(used, key=str.lower))) + body


def members() -> str:
    names = ["__array_api_version__", "__array_namespace_info__", *EXTENSIONS, *CONSTANTS, *NAMES]
    names += sorted(function.name for function in functions_in(None))
    head = "# The members of `Namespace`, for the stub of each backend's public module.\n\n"
    head += "from .namespace import Namespace\n\n_xp: Namespace\n\n"
    return head + "".join(f"{name} = _xp.{name}\n" for name in names)


def face(module: str) -> str:
    """The stub of a public module of free functions. Ruff removes the imports it does not use."""
    definitions = sorted(functions_of(module), key=lambda one: one.name)
    head = FACE + "".join(
        f"from {one.body.__module__.removeprefix('arrayshim')} import {name} as {name}\n"
        for one in definitions
        if one.fields and (name := one.fields.__name__)
    )
    head += "from ._tools.at import at as at\n" * (module == "extra")
    functions = [textwrap.dedent(method(one)).replace("(self, ", "(") for one in definitions]
    return head + "".join(functions).replace("Bool", "bool")


def files() -> dict[Path, str]:
    def formatted(path: Path, text: str) -> str:
        text = NOTICE + text
        for step in (["check", "--fix-only", "--quiet", "--select", "F401,I"], ["format"]):
            command = [sys.executable, "-m", "ruff", *step, "--stdin-filename", str(path)]
            text = subprocess.check_output(command, input=text, encoding="utf-8")
        return text

    texts = {CORE / "namespace.py": protocols(), CORE / "members.pyi": members()}
    texts |= {CORE.parent / f"{module}.pyi": face(module) for module in MODULES}
    return {path: formatted(path, text) for path, text in texts.items()}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
