"""A wrapped namespace's functions: arguments are unwrapped on the way in, and results wrapped."""

from __future__ import annotations

import math
from typing import Any

from ..._assembly.diagnosis import explain
from ..._core.accelerator import adapter
from ..._core.host import is_numpy_scalar
from ..._core.lattice import SCALAR_RANK
from ..._functions.definition import PAIR, Definition, X
from ..layer import Implementation, refuse_keywords
from . import views
from .array import Array, hold
from .dispatcher import Dispatcher
from .indexing import from_host
from .selection import taking_selections

_CONVERSIONS = ("asarray", "from_dlpack")  # these take any library's arrays
_new = object.__new__


def adapt(dispatcher: Dispatcher, function: Definition, own: Implementation) -> Implementation:
    general = _general(dispatcher, function, own)
    if function.elementwise or function.name in ("clip", "where"):
        general = taking_selections(general)
    if function.name in views.KINDS:
        return _of_a_view(
            dispatcher, function, own, views.linking(dispatcher, function.name, general)
        )
    if not _gives_one_array(function) or function.name == "astype":
        return general
    if function.operands == function.positional == PAIR:
        return _of_two_operands(dispatcher, function, own, general)
    if function.operands == X:
        return _of_one_array(dispatcher, function, own, general)
    if function.name == "asarray":
        return _of_itself(dispatcher, own, general)
    if function.chapter == "creation" and not function.operands:
        return _of_numbers(dispatcher, function, own, general)
    return general


def _gives_one_array(function: Definition) -> bool:
    is_several = function.fields or function.body.__annotations__["return"].startswith("tuple")
    return function.result != "metadata" and not is_several


def with_accelerator(
    dispatcher: Dispatcher, function: Definition, own: Implementation, adapted: Implementation
) -> Implementation:
    kind = views.KINDS.get(function.name)
    if not _gives_one_array(function) or function.name in ("astype", "from_dlpack"):
        return adapted
    if kind and kind not in dispatcher.backend.own_views:
        return adapted
    most = len(function.positional)
    return adapter(
        adapted,
        own,
        (most - len(function.body.__defaults__ or ()), most),
        function.keywords,
        dispatcher.plain_arguments,
        dispatcher=dispatcher,
        takes_sequences=function.chapter != "indexing",
        gives_view=bool(kind),
        gives_argument=function.name == "asarray",
    )


def _refuse_call(dispatcher: Dispatcher, function: Definition) -> None:
    """Some libraries would take a call outside the standard, which then fails on another."""
    if not dispatcher.is_like_numpy:
        raise TypeError(
            f"{function.name}() takes {', '.join(function.positional)} by position, and the rest "
            "by keyword."
        )


def _general(dispatcher: Dispatcher, function: Definition, own: Implementation) -> Implementation:
    allowed, plain, fields = (
        frozenset(function.keywords),
        dispatcher.plain_arguments,
        function.fields,
    )
    convert = dispatcher.source if function.name in _CONVERSIONS else dispatcher.argument
    gives_array, takes_indices = function.result != "metadata", function.chapter == "indexing"
    may_return_input = function.name in (*_CONVERSIONS, "astype")
    copies_by_default = function.name == "astype"

    most = math.inf if function.is_variadic else len(function.positional)
    least = len(function.positional) - len(function.body.__defaults__ or ())

    def adapted(*args: Any, **kwargs: Any) -> Any:
        if len(args) > most or (
            len(args) < least and not kwargs.keys() >= {*function.positional[len(args) : least]}
        ):
            _refuse_call(dispatcher, function)
        natives = []
        for x in args:
            if type(x) is Array and x._dispatcher is dispatcher:
                natives.append(x._native if x._own is None else x._own)
            elif type(x) in plain:
                natives.append(x)
            else:
                natives.append(
                    convert(
                        from_host(dispatcher, natives[0], x) if takes_indices and natives else x
                    )
                )
        for name in kwargs:
            if name not in allowed or type(kwargs[name]) not in plain:
                refuse_keywords(function, kwargs, allowed)
                kwargs = {name: dispatcher.argument(value) for name, value in kwargs.items()}
                break
        try:
            result = own(*natives, **kwargs)
        except Exception as error:
            explain(dispatcher.backend.plain, function, error, tuple(natives), kwargs)
            raise
        if not gives_array:
            return result
        if isinstance(result, (tuple, list)):
            items = [hold(dispatcher, item) for item in result]
            return fields(*items) if fields else tuple(items)
        may_share = may_return_input and not kwargs.get("copy", copies_by_default)
        if (
            may_share
            and isinstance(args[0], Array)
            and dispatcher.is_unchanged(natives[0], result)
            # NumPy's `asarray` drops a subclass, and its result is a view by itself.
            and (
                type(result) is type(natives[0])
                or is_numpy_scalar(natives[0])
                or "reversed" not in dispatcher.own_views
            )
        ):
            return views.alias(dispatcher, args[0])
        array = _new(Array)
        array._dispatcher = dispatcher
        array._own = result
        return array

    return adapted


# These are the same for the common calls, without the lists.


def _of_itself(
    dispatcher: Dispatcher, own: Implementation, general: Implementation
) -> Implementation:
    def adapted(obj: Any, /, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs or type(obj) is not Array or obj._dispatcher is not dispatcher:
            return general(obj, *args, **kwargs)
        if (native := obj._own) is None or own(native) is not native:
            return general(obj)
        return obj

    return adapted


def _of_numbers(
    dispatcher: Dispatcher, function: Definition, own: Implementation, general: Implementation
) -> Implementation:
    allowed, plain = frozenset(function.keywords), dispatcher.plain_arguments

    def adapted(*args: Any, **kwargs: Any) -> Any:
        if len(args) != 1 or type(args[0]) is not int:
            return general(*args, **kwargs)
        result = _new(Array)
        result._dispatcher = dispatcher
        if kwargs:
            for name in kwargs:
                if name not in allowed or type(kwargs[name]) not in plain:
                    return general(*args, **kwargs)
        try:
            result._own = own(args[0], **kwargs) if kwargs else own(args[0])
        except Exception as error:
            explain(dispatcher.backend.plain, function, error, args, kwargs)
            raise
        return result

    return adapted


def _of_one_array(
    dispatcher: Dispatcher, function: Definition, own: Implementation, general: Implementation
) -> Implementation:
    allowed, plain = frozenset(function.keywords), dispatcher.plain_arguments

    def adapted(x: Any, /, *args: Any, **kwargs: Any) -> Any:
        if args or type(x) is not Array or x._dispatcher is not dispatcher:
            return general(x, *args, **kwargs)
        for name in kwargs:
            if name not in allowed or type(kwargs[name]) not in plain:
                return general(x, **kwargs)
        if (native := x._own) is None:
            native = x._native
        result = _new(Array)
        result._dispatcher = dispatcher
        try:
            result._own = own(native, **kwargs) if kwargs else own(native)
        except Exception as error:
            explain(dispatcher.backend.plain, function, error, (native,), kwargs)
            raise
        return result

    return general if len(function.positional) > 1 else adapted


def _of_a_view(
    dispatcher: Dispatcher, function: Definition, own: Implementation, general: Implementation
) -> Implementation:
    """Where the backend's own result is the view."""
    takes_sizes = function.positional[1:] in (("shape",), ("axes",))

    def adapted(x: Any, /, *args: Any, **kwargs: Any) -> Any:
        if (
            kwargs
            or len(args) != takes_sizes
            or type(x) is not Array
            or x._dispatcher is not dispatcher
        ):
            return general(x, *args, **kwargs)
        if type(native := x._own) is not dispatcher.plain_type:
            return general(x, *args)
        if args:
            if type(sizes := args[0]) is not tuple:
                return general(x, sizes)
            for size in sizes:
                if type(size) is not int:
                    return general(x, sizes)
        result = _new(Array)
        result._dispatcher = dispatcher
        try:
            result._own = own(native, sizes) if args else own(native)
        except Exception as error:
            explain(dispatcher.backend.plain, function, error, (native, *args), {})
            raise
        return result

    is_own = views.KINDS[function.name] in dispatcher.backend.own_views
    is_own = is_own and len(function.positional) == 1 + takes_sizes
    return adapted if is_own and function.name not in ("broadcast_arrays", "unstack") else general


def _of_two_operands(
    dispatcher: Dispatcher, function: Definition, own: Implementation, general: Implementation
) -> Implementation:
    def adapted(x1: Any, x2: Any, /, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs or type(x1) is not Array or x1._dispatcher is not dispatcher:
            return general(x1, x2, *args, **kwargs)
        if type(x2) is Array and x2._dispatcher is dispatcher:
            x2 = x2._native if x2._own is None else x2._own
        elif type(x2) not in SCALAR_RANK:
            return general(x1, x2)
        x1 = x1._native if x1._own is None else x1._own
        result = _new(Array)
        result._dispatcher = dispatcher
        try:
            result._own = own(x1, x2)
        except Exception as error:
            explain(dispatcher.backend.plain, function, error, (x1, x2), {})
            raise
        return result

    return adapted
