"""Decides from its form that a check would accept nearly any value, and which value that is."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from testcritic.analysis.outline.outliner import Outline, PlacedCheck
from testcritic.excuses.execution import is_about_a_crash, may_only_have_to_exist
from testcritic.excuses.names import is_about_trouble
from testcritic.ir import form
from testcritic.ir.form import Node
from testcritic.ir.walk import children, operands_of, without_negation

# presence: it is there.  size: it is not empty, or above 0.  bound: it is above or below something.
# choice: it is one of many.  key: it has a key.  name: it has a member, or can be called.
Kind = Literal["presence", "size", "bound", "type", "choice", "key", "name"]

_TYPE_TESTS = frozenset({"isinstance", "assertIsInstance", "toBeInstanceOf", "instanceOf", "instanceof"})
_KEY_TESTS = frozenset({"toHaveProperty", "property", "ownProperty", "hasOwn"})
_KIND_TESTS = frozenset({"isArray", "toBeTypeOf", "typeOf", "a", "an", "isString", "isNumber", "isObject"})
_NAME_TESTS = frozenset({"hasattr", "callable", "isFunction"})
# A class of the project's may be just what a factory is tested for.
_COMMON_TYPES = frozenset(
    {"str", "int", "float", "bool", "list", "dict", "tuple", "set", "bytes", "Array", "Object", "Map", "Set", "String"}
    | {"Number", "Boolean", "Date"}
)
# To rule out only this status is to rule out only a crash.
_SERVER_ERROR = form.Const(500)


class Loose(Struct, frozen=True):
    kind: Kind
    value: Node
    # The constant of a bound.
    limit: object = None


def claim_of(check: PlacedCheck) -> tuple[Node, bool] | None:
    """The check's condition, and the outcome with which it passes."""
    if check.guard:
        return check.guard[0].condition, not check.guard[1]
    return (node.holds, True) if check.nodes and type(node := check.nodes[-1]) is form.Check else None


def denies(condition: Node, holds: bool) -> bool:
    """It says what a value is not."""
    node, negated = without_negation(condition)
    is_unequal = type(node) is form.Compare and node.op in ("!=", "is not", "not in")
    is_ordering = type(node) is form.Compare and node.op in _MIRRORED
    return not is_ordering and is_unequal == (holds != negated)


class Looseness:
    def __init__(self, outline: Outline) -> None:
        self._test, self._origins = outline.test, outline.origins

    def of(self, check: PlacedCheck) -> list[Loose] | None:
        """None for a check that pins something down. Empty for one that only asks that there be no error."""
        claim = claim_of(check)
        if not claim and check.nodes and isinstance(check.nodes[0], form.Assign | form.Unpack):
            # A helper that makes something for the test only checks that it could.
            return []
        name = self._test.described(check.nodes[-1]).name if claim and not check.guard else ""
        found = list(self._parts(*claim, name)) if claim else [None]
        return None if None in found else [one for one in found if one]

    def _parts(self, condition: Node, holds: bool, matcher: str = "") -> Iterator[Loose | None]:
        node, negated = without_negation(condition)
        holds, name = holds != negated, self._test.described(node).name
        given = [one for one in children(node) if not isinstance(one, form.Handler)]
        match node:
            case form.Logic() if chosen := self._chosen(node, holds):
                yield self._loose("choice", chosen)
            case form.Logic(operands=operands):
                yield from (part for operand in operands for part in self._parts(operand, holds))
            case form.Compare("like", _, value) if matcher == "IsType":
                yield self._loose("type", value) if type(self._test.operand(node.left)) is form.Const else None
            case form.Compare():
                yield from self._compared(node, holds)
            case form.Call(arguments=[value]) if name == "IsZero" and not holds:
                yield self._loose("size", value)
            case form.OpaqueValue([value]) if matcher == "toBeNaN" and not holds:
                yield self._loose("type", value)
            case _ if not holds:
                yield None
            case form.OpaqueValue([whole, part]) if matcher == "Contains":
                yield from self._compared(form.Compare("in", part, whole), holds)
            case form.OpaqueValue([owner, form.Const()]) if matcher in _KEY_TESTS:
                yield self._loose("key", owner)
            case form.Call(arguments=[_, form.Function(body=[form.Exit(value=each)])]) if name == "every" and each:
                yield from self._parts(each, holds)
            case form.Name() if type(found := self._lookup_behind(node)) is form.Item:
                yield self._loose("key", found.base)
            case form.IsA(value, wanted):
                yield self._loose("name", value) if wanted == "function" else None
            case _ if {name, matcher} & (_TYPE_TESTS | _KIND_TESTS | _NAME_TESTS):
                arguments = self._test.arguments(node) if name and name != matcher else given
                yield self._typed(name if name and name != matcher else matcher, arguments)
            case _ if self._test.expression(node) and (type(node) is not form.Call or may_only_have_to_exist(name)):
                yield self._loose("presence", node)
            case _:
                yield None

    def _lookup_behind(self, flag: form.Name) -> Node | None:
        """`rows[key]`, for the `ok` of `_, ok := rows[key]`."""
        pairs = (one for one in self._test.nodes if type(one) is form.Unpack and one.names[1:] == [flag.id])
        values = (pair.value.parts for pair in pairs if type(pair.value) is form.OpaqueValue)
        return next((parts[0] for parts in values if len(parts) == 1), None)

    def _chosen(self, node: form.Logic, holds: bool) -> Node | None:
        """`status`, in `status == 200 or status == 401`."""
        op, matching = ("or", ("==", "is")) if holds else ("and", ("!=", "is not"))
        operands = operands_of(node, op)
        compared = [one.left for one in operands if type(one) is form.Compare and one.op in matching]
        values = [one if self._test.span(one) else self._origins.resolved(one) for one in compared]
        texts = {self._test.source.excerpt(span) if (span := self._test.span(one)) else "" for one in values}
        return values[0] if len(values) == len(operands) and len(texts) == 1 else None

    def _compared(self, node: form.Compare, holds: bool) -> Iterator[Loose | None]:
        left, right, test = node.left, node.right, self._test
        op = node.op if holds else _OPPOSITES.get(node.op, "")
        if self._is_literal(left) and not self._is_literal(right) and op not in ("in", "not in"):
            left, right, op = right, left, _MIRRORED.get(op, op)
        is_nil, operand = right == form.Const(None), test.operand(left)
        measured = operand.of if type(operand) is form.Length else left
        if test.described(left).is_error:
            yield from () if is_nil and op in ("is", "==") else [None]
        elif is_nil and op in _UNEQUAL:
            yield self._loose("presence", left)
        elif (test.is_nothing(right) and op in (*_UNEQUAL, ">", ">=")) or (op, right) == (">=", form.Const(1)):
            yield self._loose("size", measured)
        elif op in _MIRRORED or (op in _UNEQUAL and right == _SERVER_ERROR):
            # To order two results, or to keep within a named limit, is a claim of its own.
            if type(limit := test.operand(right)) is form.Const:
                yield self._loose("bound", measured, limit.value if op in _MIRRORED else None)
            else:
                yield None
        elif op == "in" and self._is_literal(self._origins.resolved(right)) and type(operand) is not form.Const:
            yield self._loose("choice", left)
        elif op == "in" and self._is_own_text(operand):
            yield self._loose("key", right)
        elif op == "==" and test.described(right).name == "any":
            yield self._typed("isinstance", [left, right])
        elif op in ("is", "==") and type(operand) is form.NewValue and operand.truth and len(operand.parts) == 1:
            # `typeof value`, or a text that is built around it.
            is_type = test.source.excerpt(test.described(left).span).startswith("typeof")
            yield (
                self._loose("name" if right == form.Const("function") else "type", operand.parts[0])
                if is_type
                else None
            )
        elif op in ("is", "==") and test.described(left).symbol == "type":
            yield self._typed("isinstance", [*test.arguments(operand), right])
        elif op in ("is", "==") and right == form.Const(True) and test.described(left).name in {*_KIND_TESTS, "every"}:
            yield from self._parts(operand, True)
        else:
            yield None

    def _is_literal(self, node: Node) -> bool:
        is_written_out = self._test.described(node).shape == "literal" and not self._origins.calls_behind(node)
        return is_written_out or type(self._test.operand(node)) is form.Const

    def _is_own_text(self, node: Node) -> bool:
        """It is written there, or in a list that the test loops over."""
        if type(node) is form.Const:
            return isinstance(node.value, str)
        loops = (one for one in self._test.nodes if type(one) is form.Loop and one.over)
        return type(node) is form.Name and not self._origins.of(node) and any(node.id in one.names for one in loops)

    def _typed(self, name: str, arguments: list[Node]) -> Loose | None:
        if not arguments:
            return None
        if name in _NAME_TESTS:
            return Loose("name", arguments[0])
        types = {one for argument in arguments[1:2] for one in self._test.names_in(argument)} - {"", "any"}
        maker = self._test.described(self._origins.resolved(arguments[0])).name
        if types == {maker}:
            return Loose("name", arguments[0])
        return self._loose("type", arguments[0]) if name in _KIND_TESTS or (types and types <= _COMMON_TYPES) else None

    def _loose(self, kind: Kind, value: Node, limit: object = None) -> Loose | None:
        """That there is an error, or a problem, is a claim of its own."""
        value = self._test.operand(value)
        names = {self._test.described(one).name for one in (value, self._origins.resolved(value))}
        is_trouble = kind != "type" and (is_about_trouble(names) or any(map(is_about_a_crash, names)))
        return Loose(kind, value, limit) if self._test.span(value) and not is_trouble else None


_OPPOSITES = {
    "==": "!=",
    "!=": "==",
    "is": "is not",
    "is not": "is",
    "<": ">=",
    "<=": ">",
    ">": "<=",
    ">=": "<",
    "not in": "in",
}
_UNEQUAL = ("!=", "is not")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
