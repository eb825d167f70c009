"""What the analysis knows about a value."""

from collections.abc import Callable
from typing import Final, Literal

from msgspec import Struct

from testcritic.source import Span

Constant = bool | int | float | str | None


class Varies:
    """The type of `VARIES`, which stands for "no constant", since None is one."""


VARIES: Final = Varies()

# How a condition's truth is known.
Proof = Literal["", "constant", "kind", "alternative", "range", "contradiction", "fresh", "self", "stale"]

ALWAYS_TRUE_KINDS = frozenset({"function", "generator", "iterator", "coroutine", "promise", "error", "object"})
SCALAR_KINDS = frozenset({"bool", "int", "uint", "str"})
# A float may be NaN, which is how tests look for it.
REFLEXIVE_KINDS = SCALAR_KINDS | {"nil", "list", "tuple"}

_KIND_OF_CONSTANT = {bool: "bool", int: "int", float: "float", str: "str", type(None): "nil"}


class Value(Struct, eq=False):
    """Two variables that hold one `Value` object are aliases."""

    kind: str = ""
    constant: Constant | Varies = VARIES
    # Known truth, and how it is known. `subject` is the kind that the proof is about.
    truth: bool | None = None
    proof: Proof = ""
    subject: str = ""
    # What an earlier check or branch, at `origin`, has proven it to equal.
    proven: Constant | Varies = VARIES
    origin: Span | None = None
    # It has been proven not to be nil.
    present: bool = False
    size: int | None = None
    # The parts that it was built from, and whether they are exactly its elements.
    parts: "list[Value] | None" = None
    literal: bool = False
    # It is the answer to a question, so that dropping it is a flaw.
    verdict: bool = False
    # The analysis has seen every use of it so far.
    tracked: bool = False
    # For a closure, a helper, or a coroutine that is yet to run: records its checks. True means a direct call.
    run: "Callable[[Span | None, list[Value], bool], Value] | None" = None
    fields: "dict[str, Value] | None" = None
    # For a mock and its attributes: the mock that the test built, and what the test told this one to return.
    root: "Value | None" = None
    stub: "Value | None" = None
    # It only repeats this value, which the test gave to a mock.
    echo: "Value | None" = None


# Shared, to save allocations. They are never changed and never bound to a variable.
UNKNOWN: Final = Value()
ANSWER: Final = Value(verdict=True)


def of_constant(constant: Constant) -> Value:
    return Value(_KIND_OF_CONSTANT[type(constant)], constant, bool(constant), "constant")


def of_kind(kind: str) -> Value:
    if not kind:
        return UNKNOWN
    return Value(kind, VARIES, True, "kind", kind) if kind in ALWAYS_TRUE_KINDS else Value(kind)


def settled(truth: bool, proof: Proof, subject: str = "", origin: Span | None = None) -> Value:
    return Value("bool", truth=truth, proof=proof, subject=subject, origin=origin, verdict=True)


def known_size(value: Value) -> int | None:
    if isinstance(value.constant, str):
        # Languages count the characters of other strings differently.
        return len(value.constant) if value.constant.isascii() else None
    return value.size


def is_empty(value: Value) -> bool:
    """Whether a loop over it has no round. Go ranges over a nil slice, and over a count."""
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
