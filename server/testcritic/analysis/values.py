"""What the analysis knows about a value."""

from collections.abc import Callable
from typing import Final, Literal

from msgspec import Struct

from testcritic.base.source import Span
from testcritic.ir.form import Column

Constant = bool | int | float | str | None


class Varies:
    """The type of `VARIES`, which stands for "no constant", since None is one."""


VARIES: Final = Varies()

# How a condition's truth is known.
Reason = Literal[
    "", "constant", "kind", "alternative", "range", "contradiction", "fresh", "self", "stale",
    "fresh literal", "never nil", "other type", "never undefined", "never null", "never throws",
]  # fmt: skip

ALWAYS_TRUE_KINDS = frozenset({"function", "generator", "iterator", "coroutine", "promise", "error", "object"})
SCALAR_KINDS = frozenset({"bool", "int", "uint", "str"})
# A float may be NaN, which is how tests look for it.
REFLEXIVE_KINDS = SCALAR_KINDS | {"nil", "list", "tuple"}

_KIND_OF_CONSTANT = {bool: "bool", int: "int", float: "float", str: "str", type(None): "nil"}


class Value(Struct, eq=False):
    """Two variables that hold one `Value` object are aliases."""

    kind: str = ""
    constant: Constant | Varies = VARIES
    # Known truth, and how it is known. `subject` is the kind, the type or the matcher that it rests on.
    truth: bool | None = None
    known_because: Reason = ""
    subject: str = ""
    # What an earlier check or branch, at `origin`, has proven it to equal.
    proven: Constant | Varies = VARIES
    origin: Span | None = None
    # It has been proven not to be nil.
    present: bool = False
    # The check, branch or loop after which it had no elements.
    empty_since: Span | None = None
    # It is a stream that was read to its end.
    is_drained: bool = False
    # It is an error that a handler has caught, and may be the test's own "should have thrown".
    is_own_failure: bool = False
    size: int | None = None
    # The parts that it was built from, and whether they are exactly its elements.
    parts: "list[Value] | None" = None
    literal: bool = False
    # It is the answer to a question, so that dropping it is a flaw.
    is_predicate_result: bool = False
    # The analysis has seen every use of it so far.
    tracked: bool = False
    # For a closure, a helper, or a coroutine that is yet to run: records its checks. True means a direct call.
    run: "Callable[[Span | None, list[Value], bool], Value] | None" = None
    fields: "dict[str, Value] | None" = None
    # For a row of the test's table, its columns by name. For a cell, its own column under "".
    columns: dict[str, Column] | None = None
    # For a mock and its attributes: the mock that the test built, and what the test told this one to return.
    root: "Value | None" = None
    stub: "Value | None" = None
    # It only repeats this value, which the test gave to a mock.
    stubbed_value: "Value | None" = None


# Shared, to save allocations. They are never changed and never bound to a variable.
UNKNOWN: Final = Value()
PREDICATE_RESULT: Final = Value(is_predicate_result=True)


def of_constant(constant: Constant) -> Value:
    return Value(_KIND_OF_CONSTANT[type(constant)], constant, bool(constant), "constant")


def of_kind(kind: str) -> Value:
    if not kind:
        return UNKNOWN
    return Value(kind, VARIES, True, "kind", kind) if kind in ALWAYS_TRUE_KINDS else Value(kind)


def settled(truth: bool, known_because: Reason, subject: str = "", origin: Span | None = None) -> Value:
    return Value(
        "bool", truth=truth, known_because=known_because, subject=subject, origin=origin, is_predicate_result=True
    )


def known_size(value: Value) -> int | None:
    if isinstance(value.constant, str):
        # Languages count the characters of other strings differently.
        return len(value.constant) if value.constant.isascii() else None
    return value.size


def is_empty(value: Value) -> bool:
    """Whether a loop over it has no round. A loop may run over nil, and over a count."""
    return known_size(value) == 0 or value.constant is None or (value.kind == "int" and value.constant == 0)


def constants_in(value: Value) -> set[Constant] | None:
    """Every constant that it is made of, or None if it holds anything else."""
    if not isinstance(value.constant, Varies):
        return {value.constant}
    if value.parts is None:
        return None
    found: set[Constant] = set()
    for part in value.parts:
        inner = constants_in(part)
        if inner is None:
            return None
        found |= inner
    return found
