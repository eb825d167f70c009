"""What each matcher of Jest, Vitest, chai and `assert` demands, as a condition of the neutral form."""

import re
from collections.abc import Callable
from typing import Literal

from testcritic.analysis import form

# From the subject and the expected value.
Condition = Callable[[form.Node, form.Node], form.Node]
_Operator = Literal["==", "is", "<", "<=", ">", ">="]


def _compares(operator: _Operator) -> Condition:
    def condition(subject: form.Node, expected: form.Node) -> form.Node:
        if operator not in ("==", "is"):
            return form.Compare(operator, subject, expected)
        if type(expected) is form.Const and isinstance(expected.value, bool) and _is_boolean(subject):
            return subject if expected.value else form.Not(subject)
        if expected == form.Const(None) and _is_boolean(subject):
            subject = form.Other([subject], "bool")
        if type(subject) is form.Length and expected == form.Const(None):
            # A `length` can be missing.
            subject = form.Other([subject])
        return form.Compare(operator, subject, expected, reflexive=True)

    return condition


def _is_boolean(node: form.Node) -> bool:
    if type(node) is form.Logic:
        return all(map(_is_boolean, node.operands))
    return type(node) in (form.Compare, form.Not) or (type(node) is form.Const and isinstance(node.value, bool))


def _is(constant: bool | None) -> Condition:
    return lambda subject, _: same(subject, form.Const(constant))


def _opposite(condition: Condition) -> Condition:
    return lambda subject, expected: form.Not(condition(subject, expected))


def _table(*rows: tuple[str, Condition]) -> dict[str, Condition]:
    return {name: condition for names, condition in rows for name in names.split()}


def truthy(subject: form.Node, _: form.Node) -> form.Node:
    return subject


def contains(subject: form.Node, expected: form.Node) -> form.Node:
    return form.Compare("in", expected, subject)


def _has_length(subject: form.Node, expected: form.Node) -> form.Node:
    return form.Compare("==", form.Length(subject), expected)


same = _compares("is")
different = _opposite(same)
alike = _compares("==")

# These look at the subject alone.
UNARY = _table(
    ("toBeTruthy ok isOk", truthy),
    ("toBeFalsy notOk isNotOk", _opposite(truthy)),
    ("toBeTrue true isTrue", _is(True)),
    ("toBeFalse false isFalse", _is(False)),
    ("toBeNull toBeUndefined null undefined isNull isUndefined notExists ifError", _is(None)),
    ("toBeDefined exist exists isDefined isNotNull", _opposite(_is(None))),
    ("empty isEmpty", lambda subject, _: _has_length(subject, form.Const(0))),
)
BINARY = _table(
    ("toBe equal equals eq strictEqual exactly", same),
    ("notEqual notStrictEqual", different),
    ("toEqual toStrictEqual toMatchObject toBeCloseTo eql eqls deepEqual deepStrictEqual", alike),
    ("notDeepEqual notDeepStrictEqual", _opposite(alike)),
    ("toBeGreaterThan above gt greaterThan isAbove", _compares(">")),
    ("toBeGreaterThanOrEqual least gte greaterThanOrEqual isAtLeast", _compares(">=")),
    ("toBeLessThan below lt lessThan isBelow", _compares("<")),
    ("toBeLessThanOrEqual most lte lessThanOrEqual isAtMost", _compares("<=")),
    ("toContain include includes contain contains", contains),
    ("notInclude", _opposite(contains)),
    ("toHaveLength length lengthOf", _has_length),
)


def _words(names: str) -> frozenset[str]:
    return frozenset(names.split())


ABOUT_CALLS = re.compile(r"(?:to(?:HaveBeen|Be)(?:Last|Nth)?C|(?:last|nth|not|always)C|c)all(?:ed|Count)")
OF_TYPE = _words("toBeInstanceOf toBeTypeOf instanceof instanceOf typeOf a an")
# They take null for undefined, so they settle nothing for a later check that tells the two apart.
LOOSE = _words("equal notEqual ifError exist exists notExists")
THROWING = _words("toThrow toThrowError throw throws Throw rejects isRejected")
# chai's words that only join others, or change what a later one means.
CONNECTIVES = _words(
    "to be been is that which and has have with at of same but does still also a an "
    "not deep nested own ordered any all itself always eventually resolves rejects"
)
# chai's and its plugins' assertions that do nothing unless they are called.
CHAI_METHODS = (BINARY.keys() - {"exactly"}) | _words(
    "throw throws Throw match matches property ownProperty haveOwnProperty keys key members oneOf string within "
    "instanceof instanceOf respondTo satisfy closeTo approximately change increase decrease status header "
    "calledWith calledWithExactly calledWithMatch calledOnceWith calledOnceWithExactly calledOn calledBefore "
    "calledAfter callCount returned thrown rejectedWith become"
)
# These make a check return a promise, which has to be waited for.
ASYNCHRONOUS = _words(
    "resolves rejects doesNotReject eventually rejected rejectedWith fulfilled become "
    "isRejected isFulfilled becomes doesNotBecome"
)
