"""Tells what kind a value is, and makes wrong values of the right type. Neither may depend on chance."""

from __future__ import annotations

import collections
import copy
import datetime
import dis
import enum
import functools
import inspect
import itertools
import numbers
import pathlib
import re
import reprlib
import sys
import types
from collections.abc import Iterator
from typing import Any

# The ways in which a value can be wrong, from coarse to subtle.
NEAR, EMPTY, FAR, LARGE, NOTHING = range(5)

_CONTAINERS = (
    list, dict, set, bytearray,
    collections.deque, collections.OrderedDict, collections.defaultdict, collections.Counter,
)  # fmt: skip
_WRAPPERS = (types.FunctionType, type(functools.cache(len)))
_MAX_DEPTH = 3


def kind_of(value: Any) -> str:
    """Looks only at the type, so that none of the value's own code runs."""
    kind = type(value)
    if value is None:
        return "none"
    if kind is types.CoroutineType:
        return "awaitable"
    if kind in (types.MethodType, types.BuiltinMethodType) and not _is_namespace(value.__self__):
        return "method"
    if any(kind is container for container in _CONTAINERS):
        return "container"
    if _is_mock(value):
        return "mock"
    if issubclass(kind, tuple) and tuple.__len__(value) and not _defines(kind, "__bool__"):
        return "tuple"
    if _defines(kind, "__bool__") or _defines(kind, "__len__"):
        return "other"
    settings = vars(kind).get("__dataclass_params__")
    return "record" if settings and settings.eq and not settings.frozen else "plain"


def attribute_kind(owner: object, name: str) -> tuple[str, str]:
    """The kind, and the file that defines the owner."""
    if _is_mock(owner):
        return "mock", ""
    found = inspect.getattr_static(owner, name, None)
    is_namespace = _is_namespace(owner)
    declared = found if is_namespace else inspect.getattr_static(type(owner), name, None)
    holder = owner if is_namespace else type(owner)
    module = holder if isinstance(holder, types.ModuleType) else sys.modules.get(getattr(holder, "__module__", ""))
    file = getattr(module, "__dict__", {}).get("__file__") or ""
    return "stand-in" if declared is not None and _is_stand_in(found) else "other", file


def _is_namespace(owner: object) -> bool:
    return owner is None or issubclass(type(owner), (type, types.ModuleType))


def place_of(callee: Any) -> str:
    """The file and a line of the function or the constructor, if it is written in Python."""
    if issubclass(type(callee), type):
        # A generated constructor has no file, but the class's other methods have.
        methods = (inspect.getattr_static(callee, "__init__", None), *vars(callee).values())
        callee = next((one for one in methods if type(one) is types.FunctionType and _is_written(one)), None)
    elif type(callee) is types.MethodType:
        callee = callee.__func__
    while type(callee) in _WRAPPERS and "__wrapped__" in vars(callee):
        callee = callee.__wrapped__
    return _place(callee.__code__) if type(callee) is types.FunctionType else ""


def _is_written(function: types.FunctionType) -> bool:
    return not function.__code__.co_filename.startswith("<")


@functools.cache
def _place(code: types.CodeType) -> str:
    return f"{code.co_filename}:{max(line or 0 for _, line in dis.findlinestarts(code))}"


def _defines(kind: type, name: str) -> bool:
    return any(name in vars(base) for base in kind.__mro__)


def _is_mock(value: object) -> bool:
    return any(base.__name__ == "NonCallableMock" for base in type(value).__mro__)


def _is_stand_in(value: Any) -> bool:
    """A mock with a canned result, or a function that a test wrote and that calls nothing."""
    if type(value) is types.FunctionType:
        code = value.__code__
        if "mock" not in vars(value):
            is_from_test = pathlib.PurePath(code.co_filename).match("*test*.py")
            return is_from_test and not code.co_names and not code.co_freevars
        value = vars(value)["mock"]
    return _is_mock(value) and value._mock_wraps is None and value.side_effect is None


def wrong(value: Any, variant: int, depth: int = 0) -> Any:
    """Returns `value` itself where it has no wrong twin."""
    try:
        return _wrong(value, variant, depth) if depth <= _MAX_DEPTH else value
    except Exception:  # The project's own types may refuse to be copied or built in any way.
        return value


def _wrong(value: Any, variant: int, depth: int) -> Any:
    if variant == NOTHING:
        return None
    if variant == LARGE and not isinstance(value, (int, float)) and not hasattr(value, "__dict__"):
        return value
    if value is None:
        return 1 if variant == NEAR and depth == 0 else value
    if isinstance(value, bool):
        return not value if variant == NEAR else value
    if isinstance(value, enum.Enum):
        others = [member for member in type(value) if member is not value]
        return others[variant] if variant < len(others) else value
    if isinstance(value, numbers.Number):
        return _wrong_number(value, variant)
    if isinstance(value, (str, bytes, bytearray)):
        mark: Any = "?" if isinstance(value, str) else b"?"
        return (mark + value.swapcase(), value[:0] if value else value, value + mark + value)[variant]
    if isinstance(value, (datetime.date, datetime.timedelta)):
        return value + datetime.timedelta(days=(1, -1, 400)[variant], seconds=1)
    if isinstance(value, (list, tuple, set, frozenset, collections.deque, range, dict)):
        return _wrong_container(value, variant, depth)
    if isinstance(value, Iterator) and not hasattr(value, "read"):
        return _wrong_iterator(value, variant, depth)
    if isinstance(value, pathlib.PurePath):
        # Stays in the same folder, since the code may go on to write or delete there.
        return value.with_name(value.name + "_") if variant == NEAR else value
    if isinstance(value, re.Pattern):
        pattern = ("(?!)", "", ".*")[variant]
        return re.compile(pattern if isinstance(value.pattern, str) else pattern.encode())
    if variant == EMPTY and (emptied := _emptied(value)) is not None:
        return emptied
    return _wrong_object(value, variant, depth)


def _emptied(value: Any) -> Any:
    """A query set, a data frame or any other collection, with nothing in it."""
    kind = type(value)
    if not hasattr(kind, "__iter__") or issubclass(kind, type) or _is_mock(value):
        return None
    if hasattr(kind, "none"):
        return value.none()
    if hasattr(kind, "clear"):
        emptied = copy.deepcopy(value)
        emptied.clear()
        return emptied
    return value[:0] if hasattr(kind, "__getitem__") and type(value[:0]) is kind else None


def _wrong_number(value: Any, variant: int) -> Any:
    if variant == NEAR:
        return value + 1
    if variant == LARGE:
        return abs(value) * 100 + 1000
    if variant == EMPTY:
        return type(value)(0) if value else value
    return -abs(value) - 1 if value >= 0 else abs(value) + 1


def _wrong_container(value: Any, variant: int, depth: int) -> Any:
    if isinstance(value, dict):
        changed = copy.copy(value)
        if variant == NEAR:
            changed.update({key: wrong(item, variant, depth + 1) for key, item in value.items()})
        elif variant == EMPTY:
            changed.clear()
        else:
            changed["?"] = next(iter(value.values()), 1)
        return changed if value or variant == FAR else value
    if isinstance(value, range):
        return (range(value.start + 1, value.stop + 1), range(0), range(value.start - 1, value.stop + 1))[variant]
    items = list(value)
    # A tuple is mostly a record, which keeps its length.
    if variant == NEAR or (isinstance(value, tuple) and items and variant == EMPTY):
        items = [wrong(item, variant, depth + 1) for item in items]
    else:
        items = [] if variant == EMPTY else [*items[::-1], *(items[:1] or [1])]
    if len(items) == len(value) and all(new is old for new, old in zip(items, value)):  # noqa: B905 - Python 3.9
        return value
    return getattr(type(value), "_make", type(value))(items)


def _wrong_iterator(value: Iterator[Any], variant: int, depth: int) -> Iterator[Any]:
    if variant == NEAR:
        return (wrong(item, variant, depth + 1) for item in value)
    return iter(()) if variant == EMPTY else itertools.islice(value, 1, None)


def _wrong_object(value: Any, variant: int, depth: int) -> Any:
    if type(value) in (types.FunctionType, types.MethodType) and depth == 0 and variant == NEAR:
        return lambda *arguments, **options: wrong(value(*arguments, **options), NEAR)
    is_definition = inspect.isroutine(value) or isinstance(value, (type, types.ModuleType))
    if is_definition or (callable(value) and _is_mock(value)) or hasattr(type(value), "__del__") or depth > 1:
        return value
    if hasattr(type(value), "__array_ufunc__"):
        return value + 1 if variant == NEAR else value
    fields = fields_of(value)
    changes = {name: wrong(field, variant, depth + 1) for name, field in fields.items()}
    if all(changes[name] is field for name, field in fields.items()):
        return value
    changed = copy.copy(value)
    for name, field in changes.items():
        object.__setattr__(changed, name, field)
    return changed


def fields_of(value: object) -> dict[str, Any]:
    slots = [name for base in type(value).__mro__ for name in vars(base).get("__slots__", ()) if name[0] != "_"]
    return {name: getattr(value, name) for name in (*getattr(value, "__dict__", ()), *slots)}


def show(value: object) -> str:
    if _is_plain_data(value, 0):
        return reprlib.repr(value)
    return "wrong items" if isinstance(value, Iterator) else f"a wrong {type(value).__name__}"


def _is_plain_data(value: Any, depth: int) -> bool:
    if type(value) in (list, tuple, set, dict):
        items = value.items() if type(value) is dict else value
        return depth <= _MAX_DEPTH and all(_is_plain_data(item, depth + 1) for item in items)
    return value is None or type(value) in (bool, int, float, str, bytes)
