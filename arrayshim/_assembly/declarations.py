"""How a backend says where it differs. What it leaves unsaid gets the portable default."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Collection, Sequence
from types import FunctionType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from .._core.accelerator import adapter, compiled
from .._core.backend import Backend
from .._core.errors import DeclarationError
from .._core.inspection import Info, info_function
from .._core.lattice import NAMES
from .._core.libraries import mark
from .._core.naming import named, with_methods_of
from .._core.standard import API_VERSION, CONSTANTS, EXTENSIONS
from .._core.traced import or_traced
from .._core.value_checks import with_check
from .._functions import CHAPTERS, DEFINITIONS, FUNCTIONS
from .._functions.data_type import OF_DTYPES
from .._functions.definition import Chapter, Definition
from . import elementwise
from .diagnosis import diagnosed, explain
from .elementwise import Alternatives, Kernel
from .fast_paths import Path
from .own_arguments import OwnArguments, with_conversions, with_own_arguments
from .validation import require_kernel_fits, require_known, require_override_fits

if TYPE_CHECKING:
    from .._core.namespace import Namespace

Function = Callable[..., Any]
Wrapper = Callable[[Function], Function]
F = TypeVar("F", bound=Function)


class Kernels:
    """The kernels of some chapters, as one backend replaces them."""

    def __init__(self, chapters: Sequence[Chapter]) -> None:
        self._chapter_of = {d.name: chapter for chapter in chapters for d in chapter.definitions}
        self._home_of = {name: chapter for chapter in chapters for name in chapter.kernels}

    def kernel(self, function: F) -> F:
        """Replace the kernel of this name. It gets checked, normalised arguments by position."""
        self.kernels(**{function.__name__: function})
        return function

    def kernels(self, **kernels: Function) -> None:
        for name, kernel in kernels.items():
            require_known(name, "kernel", self._home_of)
            chapter = self._home_of[name]
            if name in vars(chapter):
                raise DeclarationError(f"{name!r} is declared twice.")
            require_kernel_fits(name, kernel, chapter.kernels[name])
            setattr(chapter, name, kernel)

    def default(self, name: str) -> Function:
        """The portable default of a kernel, to use for some calls."""
        require_known(name, "function or kernel", self._home_of)
        chapter = self._home_of[name]
        if vars(chapter.kernels[name])["needed_by"]:
            raise DeclarationError(f"{name!r} has no portable default.")
        return MethodType(chapter.kernels[name], chapter)


class Declarations(Kernels):
    """One backend's, by the names of the definitions and of their kernels.

    `broadcasting` is applied to each elementwise kernel of two operands, and `around` to each
    function that gives arrays, with its name. A fast path goes past that. With `diagnoses`, errors
    are restated wherever a call may go past the definition's checks.
    """

    def __init__(
        self,
        backend: Backend,
        *,
        broadcasting: Callable[[Kernel], Kernel] | None = None,
        around: Callable[[str, Function], Function] | None = None,
        diagnoses: bool = True,
    ) -> None:
        self._backend, self._broadcasting, self._around = backend, broadcasting, around
        self._diagnoses = diagnoses
        super().__init__([cls(backend) for cls in CHAPTERS])
        self._natives: dict[str, Function] = {}
        self._overrides: dict[str, Function] = {}
        self._elementwise: dict[str, Function] = {}
        self._undiagnosed: set[str] = set()
        # By name, what is put round a function, the innermost first.
        self._entrances: dict[str, list[Wrapper]] = {name: [] for name in DEFINITIONS}
        self._fast_paths: dict[str, list[Wrapper]] = {name: [] for name in DEFINITIONS}
        self._compiled_paths: dict[str, Wrapper] = {}
        # Each function as defined, and as it would be without its fast paths.
        self.checked: Namespace = ModuleType(backend.xp.__name__)
        self.general: Namespace = ModuleType(backend.xp.__name__)

    # Whole functions

    def native(
        self,
        library: object,
        names: str,
        by_position: str = "",
        *,
        unless: Callable[..., Any] | None = None,
    ) -> None:
        """These functions of the library's conform. Calls for which `unless` holds do not."""
        for name in self._new(names):
            if unless is None:
                self._natives[name] = getattr(library, name)
            else:
                self._undiagnosed.add(name)
                own = functools.partial(getattr, library)
                self.own_arguments(name, by_position, own=own, only_if=unless)

    def override(self, function: F) -> F:
        """Replace the function of this name whole, where no other declaration will do."""
        self.overrides(**{function.__name__: function})
        return function

    def overrides(self, **functions: Function) -> None:
        for name in self._new(" ".join(functions)):
            require_override_fits(DEFINITIONS[name], functions[name])
            self._overrides[name] = functions[name]
            self._undiagnosed.add(name)

    def convert(self, names: str, *, result: Function | None = None, **arguments: Function) -> None:
        """Apply a function to each of these arguments first, and to the result afterwards."""
        for name in _known(names):
            entrance = functools.partial(with_conversions, DEFINITIONS[name], arguments, result)
            self._entrances[name].append(entrance)
            if name in self._natives:
                self._undiagnosed.add(name)

    def own_arguments(
        self,
        names: str,
        by_position: str = "",
        *,
        own: Callable[[str], Function | None] | None = None,
        **options: Any,
    ) -> None:
        """Let functions take the library's wider calls. `own` finds its function of a name."""
        for name in _known(names):
            taken = OwnArguments(by_position.split(), own=own and own(name), **options)
            entrance = functools.partial(with_own_arguments, DEFINITIONS[name], taken)
            self._entrances[name].append(entrance)

    def fast_path(
        self,
        name: str,
        template: Function,
        native: Function,
        dtypes: Collection[Any] | None = None,
        when: Callable[..., Any] | None = None,
        **options: Any,
    ) -> None:
        """Send the common calls straight to `native`, by a template of `fast_paths`."""
        require_known(name, "function", DEFINITIONS)
        types = self._backend.plain_types or frozenset(self._backend.array_types[:1])

        def built(general: Function) -> Function:
            function: Any = template(Path(native, general, types, dtypes, when), **options)
            function.__wrapped__ = general  # for its signature and its source
            return function

        self._fast_paths[name].append(built)

    def compiled_path(
        self, name: str, native: Function, count: int, *types: type, keywords: str = ""
    ) -> None:
        """With the accelerator, some calls skip Python whole: those of `count` arguments.

        The first is a plain array, or a sequence if the types include `list`. The others, and the
        items of a sequence, are of these types.
        """
        require_known(name, "function", DEFINITIONS)
        if compiled:
            guards = (count, count), keywords.split(), {*types} - {list, tuple}
            options: Any = {"takes_sequences": tuple in types}
            options["leading_type"] = None if list in types else self._backend.array_types[0]
            self._compiled_paths[name] = lambda general: adapter(
                general, native, *guards, **options
            )

    def explain(self, name: str, error: Exception, /, *args: Any, **kwargs: Any) -> None:
        """Restate a library's error, given the standard's arguments. If this returns, raise it."""
        explain(self._backend, DEFINITIONS[name], error, args, kwargs)

    def _new(self, names: str) -> list[str]:
        for name in _known(names):
            if name in self._natives or name in self._overrides:
                raise DeclarationError(f"{name!r} is declared twice.")
        return names.split()

    # Elementwise functions

    def elementwise(
        self,
        name: str,
        own: Kernel | None = None,
        instead: Alternatives | None = None,
        *,
        takes_integers: bool = False,
    ) -> None:
        """An elementwise function's kernel, or None for the default, and those for some dtypes.

        A function of floats gets only floats, unless its kernels say that it `takes_integers`.
        """
        require_known(
            name, "elementwise function", [n for n, d in DEFINITIONS.items() if d.elementwise]
        )
        if name in self._elementwise:
            raise DeclarationError(f"{name!r} is declared twice.")
        definition, chapter = DEFINITIONS[name], self._chapter_of[name]
        table = elementwise.kernel_table(
            chapter, definition, own or self.default(name), instead or {}
        )
        floating = definition.accepts in ("floating", "real floating") and not takes_integers
        if len(definition.operands) == 1:
            self._elementwise[name] = elementwise.unary(chapter, definition, table, floating)
            return
        if self._broadcasting:
            table = {dtype: self._broadcasting(kernel) for dtype, kernel in table.items()}
        self._elementwise[name] = elementwise.binary(chapter, definition, table, floating)

    def default(self, name: str) -> Function:
        """The portable default of a kernel or of an elementwise function, to use for some calls."""
        if name not in DEFINITIONS:
            return super().default(name)
        definition = DEFINITIONS[name]
        if not (definition.elementwise and definition.elementwise.has_default):
            raise DeclarationError(f"{name!r} has no portable default.")
        return MethodType(definition.body, self._chapter_of[name])

    # Assembly

    def assemble(self, other_names: dict[str | None, ModuleType] | None = None) -> Namespace:
        """Fill `backend.xp`. Each public module also gets the `other_names` of one of these."""
        backend = self._backend
        gaps = {
            path for gap in backend.gaps if not (gap.dtypes or gap.orders) for path in gap.functions
        }
        for gap in backend.gaps:
            for path in gap.functions:
                require_known(path, "function", [function.path for function in FUNCTIONS])
        lacking = {name for name, definition in DEFINITIONS.items() if definition.path in gaps}
        self._require_primitives({*self._natives, *self._overrides, *lacking})

        backend.other_names = other_names or {}
        checked: dict[str, Any] = {}
        general, public = {}, {}
        for name, definition in DEFINITIONS.items():
            checked[name] = (
                self._refusal(definition) if name in lacking else self._checked(definition)
            )
            general[name] = self._general(definition, checked[name])
            public[name] = self._finished(definition, general[name])
            for_callers = backend.for_callers(name, with_check(backend, name, general[name]))
            if for_callers is not general[name]:
                general[name] = for_callers
                backend.for_users[name] = self._finished(definition, for_callers)
        _fill(self.checked, checked)
        _fill(self.general, general)
        _fill(backend.xp, public)
        vars(backend.xp).update(self._other_members(), __backend__=backend)
        return backend.xp

    def _general(self, definition: Definition, defined: Any) -> Function:
        name = definition.name
        function = self._natives.get(name) or self._overrides.get(name) or defined
        for entrance in self._entrances[name]:
            function = entrance(function)
        if self._diagnoses and name in self._undiagnosed:
            function = diagnosed(self._backend, definition, function)
        if self._around and definition.result != "metadata":
            function = self._around(name, function)
        if self._backend.is_traceable and definition.result != "metadata":
            # NumPy's own functions find the tracer by `__array_ufunc__` or `__array_function__`.
            is_own = function is self._natives.get(name)
            return function if is_own else or_traced(self._backend, name, function)
        return function

    def _finished(self, definition: Definition, function: Function) -> Function:
        name = definition.name
        for fast_path in self._fast_paths[name]:
            function = fast_path(function)
        if function is self._natives.get(name):
            return function
        ufunc = getattr(self._backend.other_names.get(None), name, None)
        function = with_methods_of(ufunc, self._presented(definition, function))
        return self._compiled_paths[name](function) if name in self._compiled_paths else function

    def _require_primitives(self, declared: set[str]) -> None:
        missing = [
            f"the kernel {name}"
            for name, chapter in self._home_of.items()
            if name not in vars(chapter)
            and set(vars(chapter.kernels[name])["needed_by"]) - declared
        ]
        missing += [
            name
            for name, definition in DEFINITIONS.items()
            if definition.elementwise and not definition.elementwise.has_default
            if name not in declared and name not in self._elementwise
        ]
        if missing:
            raise DeclarationError(
                f"{self._backend.library} must declare what has no default: {', '.join(missing)}."
            )

    def _checked(self, definition: Definition) -> Function | None:
        backend, name = self._backend, definition.name
        if name in OF_DTYPES:
            return getattr(backend.dtypes, name)
        if definition.elementwise:
            if (
                name not in self._elementwise
                and name not in self._natives
                and name not in self._overrides
            ):
                self.elementwise(name)
            return self._elementwise.get(name)
        return diagnosed(backend, definition, MethodType(definition.body, self._chapter_of[name]))

    def _refusal(self, definition: Definition) -> Function:
        def function(*args: Any, **kwargs: Any) -> NoReturn:
            raise self._backend.gap_error(definition.path)

        vars(function)["__wrapped__"] = MethodType(
            definition.body, self._chapter_of[definition.name]
        )
        return function

    def _presented(self, definition: Definition, function: Any) -> Function:
        """With its name, its text, and the public module under which it pickles."""
        if not isinstance(function, FunctionType):  # a method of `DTypes`
            function.__func__.__doc__ = definition.text
            mark(function.__func__)
            return function
        function.__doc__ = definition.text
        function.__module__ = f"{self._backend.xp.__name__}.{definition.path}".rpartition(".")[0]
        return named(definition.name, function)

    def _other_members(self) -> dict[str, Any]:
        dtypes, info = self._backend.dtypes, info_function(lambda: Info(self._backend))
        info.__module__ = self._backend.xp.__name__
        return {
            **{name: dtypes.exposed(name) for name in NAMES if name in dtypes.by_name},
            **{name: getattr(math, name, None) for name in CONSTANTS},
            "__array_api_version__": API_VERSION,
            "__array_namespace_info__": info,
        }


def _known(names: str) -> list[str]:
    for name in names.split():
        require_known(name, "function", DEFINITIONS)
    return names.split()


def _fill(namespace: Any, functions: dict[str, Any]) -> None:
    for extension in EXTENSIONS:
        setattr(namespace, extension, ModuleType(f"{namespace.__name__}.{extension}"))
    for function in FUNCTIONS:
        home = getattr(namespace, function.chapter) if function.chapter in EXTENSIONS else namespace
        setattr(home, function.name, functions[function.name])
