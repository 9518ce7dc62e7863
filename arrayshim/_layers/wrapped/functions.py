"""A wrapped namespace's functions: arguments are unwrapped on the way in, and results wrapped."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..._assembly.diagnosis import explain
from ..._core.lattice import SCALAR_RANK
from ..._functions.definition import PAIR, Definition, X
from ..closed import Implementation, refuse_keywords
from .array import hold
from .indexing import from_host
from .selection import taking_selections

if TYPE_CHECKING:
    from .space import Space

_CONVERSIONS = ("asarray", "from_dlpack")  # these take any library's arrays
_new = object.__new__


def adapt(space: Space, function: Definition, own: Implementation) -> Implementation:
    general = _general(space, function, own)
    if function.elementwise or function.name in ("clip", "where"):
        general = taking_selections(general)
    gives_one_array = function.result != "metadata" and not function.body.__annotations__[
        "return"
    ].startswith("tuple")
    if not gives_one_array or function.fields or function.name == "astype":
        return general
    if function.operands == function.positional == PAIR:
        return _of_two_operands(space, function, own, general)
    if function.operands == X and function.positional[1:] in (("shape",), ("axes",)):
        return _of_an_array_and_sizes(space, function, own, general)
    if function.operands == X:
        return _of_one_array(space, function, own, general)
    if function.name == "asarray":
        return _of_itself(space, own, general)
    if function.chapter == "creation" and not function.operands:
        return _of_numbers(space, function, own, general)
    return general


def _general(space: Space, function: Definition, own: Implementation) -> Implementation:
    allowed, plain, fields = frozenset(function.keywords), space.plain_arguments, function.fields
    convert = space.source if function.name in _CONVERSIONS else space.argument
    gives_array, takes_indices = function.result != "metadata", function.chapter == "indexing"
    may_return_input = function.name in (*_CONVERSIONS, "astype")
    copies_by_default = function.name == "astype"

    def adapted(*args: Any, **kwargs: Any) -> Any:
        natives = []
        for x in args:
            if type(x) is space.array_type and x._space is space:
                natives.append(x._native)
            elif type(x) in plain:
                natives.append(x)
            else:
                natives.append(
                    convert(from_host(space, natives[0], x) if takes_indices and natives else x)
                )
        for name in kwargs:
            if name not in allowed or type(kwargs[name]) not in plain:
                refuse_keywords(function, kwargs, allowed)
                kwargs = {name: space.argument(value) for name, value in kwargs.items()}
                break
        try:
            result = own(*natives, **kwargs)
        except Exception as error:
            explain(space.backend.plain, function, error, tuple(natives), kwargs)
            raise
        if not gives_array:
            return result
        if isinstance(result, (tuple, list)):
            items = [hold(space, item) for item in result]
            return fields(*items) if fields else tuple(items)
        if (
            may_return_input
            and result is natives[0]
            and not kwargs.get("copy", copies_by_default)
            and type(args[0]) is space.array_type
            and args[0]._space is space
        ):
            return args[0]  # so that an assignment that rebinds shows through both names
        array = _new(space.array_type)
        array._space = space
        array._native = result
        return array

    return adapted


# These are the same for the common calls, without the lists.


def _of_itself(space: Space, own: Implementation, general: Implementation) -> Implementation:
    def adapted(obj: Any, /, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs or type(obj) is not space.array_type or obj._space is not space:
            return general(obj, *args, **kwargs)
        result = own(native := obj._native)
        return obj if result is native else hold(space, result)

    return adapted


def _of_numbers(
    space: Space, function: Definition, own: Implementation, general: Implementation
) -> Implementation:
    allowed, plain = frozenset(function.keywords), space.plain_arguments

    def adapted(*args: Any, **kwargs: Any) -> Any:
        if len(args) != 1 or type(args[0]) is not int:
            return general(*args, **kwargs)
        result = _new(space.array_type)
        result._space = space
        if kwargs:
            for name in kwargs:
                if name not in allowed or type(kwargs[name]) not in plain:
                    return general(*args, **kwargs)
        try:
            result._native = own(args[0], **kwargs) if kwargs else own(args[0])
        except Exception as error:
            explain(space.backend.plain, function, error, args, kwargs)
            raise
        return result

    return adapted


def _of_one_array(
    space: Space, function: Definition, own: Implementation, general: Implementation
) -> Implementation:
    allowed, plain = frozenset(function.keywords), space.plain_arguments

    def adapted(x: Any, /, *args: Any, **kwargs: Any) -> Any:
        if args or type(x) is not space.array_type or x._space is not space:
            return general(x, *args, **kwargs)
        for name in kwargs:
            if name not in allowed or type(kwargs[name]) not in plain:
                return general(x, **kwargs)
        result = _new(space.array_type)
        result._space = space
        try:
            result._native = own(x._native, **kwargs) if kwargs else own(x._native)
        except Exception as error:
            explain(space.backend.plain, function, error, (x._native,), kwargs)
            raise
        return result

    return general if len(function.positional) > 1 else adapted


def _of_an_array_and_sizes(
    space: Space, function: Definition, own: Implementation, general: Implementation
) -> Implementation:
    def adapted(x: Any, /, *args: Any, **kwargs: Any) -> Any:
        if kwargs or len(args) != 1 or type(x) is not space.array_type or x._space is not space:
            return general(x, *args, **kwargs)
        if type(sizes := args[0]) is not tuple:
            return general(x, sizes)
        for size in sizes:
            if type(size) is not int:
                return general(x, sizes)
        result = _new(space.array_type)
        result._space = space
        try:
            result._native = own(x._native, sizes)
        except Exception as error:
            explain(space.backend.plain, function, error, (x._native, sizes), {})
            raise
        return result

    return adapted


def _of_two_operands(
    space: Space, function: Definition, own: Implementation, general: Implementation
) -> Implementation:
    def adapted(x1: Any, x2: Any, /, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs or type(x1) is not space.array_type or x1._space is not space:
            return general(x1, x2, *args, **kwargs)
        if type(x2) is space.array_type and x2._space is space:
            x2 = x2._native
        elif type(x2) not in SCALAR_RANK:
            return general(x1, x2)
        result = _new(space.array_type)
        result._space = space
        try:
            result._native = own(x1._native, x2)
        except Exception as error:
            explain(space.backend.plain, function, error, (x1._native, x2), {})
            raise
        return result

    return adapted
