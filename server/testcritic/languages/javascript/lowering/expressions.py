"""Lowers expressions."""

import re
from collections.abc import Callable
from typing import Any

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.analysis.walk import contains
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering import builtins, calls, expectations, mocks, subjects, variables
from testcritic.languages.javascript.lowering.chains import is_dropped
from testcritic.languages.javascript.lowering.unit import Unit
from testcritic.languages.javascript.resolver import CONTEXT, External
from testcritic.languages.javascript.syntax import children, field, text

_COMPARISONS: dict[str, Any] = {"===": "is", "!==": "is not", **{op: op for op in ("==", "!=", "<", "<=", ">", ">=")}}
_ARITHMETIC: dict[str, Any] = {op: op for op in "+-*"}
_DECIMAL = re.compile(r"(0|[1-9]\d{0,14})(\.\d+)?$")
_PLATFORM = re.compile(
    rb"(?i)\bprocess\.|\bos\.|import\.meta|navigator|semver|version|platform|__DEV__|globalThis|\benv\b"
    rb"|typeof (?-i:window|document|[A-Z])|\bis_?(?:win|mac|linux|node|browser|bun|deno|ci\b|dev|prod)|\bsupports"
)
_OPTIONAL = re.compile(rb"\?\.")
_SPY_ANSWERS = frozenset({"called", "calledOnce", "calledTwice", "calledThrice", "notCalled"})


def lower(unit: Unit, node: Node) -> form.Node:
    return _LOWERINGS.get(node.type, _other)(unit, node)


def branch(
    unit: Unit, condition: Node, test: form.Node, then: list[form.Node], otherwise: list[form.Node]
) -> form.Node:
    return form.Branch(syntax.span(condition), test, then, otherwise, unit.module.mentions(_PLATFORM, condition))


def _other(unit: Unit, node: Node) -> form.Node:
    return form.Other([lower(unit, child) for child in children(node) if "type" not in child.type])


def _object_of_parts(unit: Unit, node: Node) -> form.Node:
    return form.Other([_other(unit, node)], "object")


def _number(unit: Unit, node: Node) -> form.Node:
    match = _DECIMAL.match(text(node).replace("_", ""))
    return form.Const(float(match[0]) if match[2] else int(match[0])) if match else form.Other()


def _template(unit: Unit, node: Node) -> form.Node:
    if (value := syntax.string_value(node)) is not None:
        return form.Const(value)
    parts = [_other(unit, part) for part in node.named_children if part.type == "template_substitution"]
    return form.Built("str", parts, truth=len(parts) < node.named_child_count or None)


def _array(unit: Unit, node: Node) -> form.Node:
    items = children(node)
    if any(item.type == "spread_element" for item in items) or node.child_count > 2 * node.named_child_count + 2:
        return form.Built("object", unit.values(items))
    return form.Built("object", unit.values(items), len(items), literal=True)


def _object(unit: Unit, node: Node) -> form.Node:
    items = children(node)
    keys = [
        syntax.member_name(item) if item.type in ("pair", "shorthand_property_identifier") else None for item in items
    ]
    if None in keys or "length" in keys:
        return form.Built("object", unit.values(items))
    parts = unit.values(item.child_by_field_name("value") or item for item in items)
    return form.Built("object", parts, len(parts), literal=True, keys=[key or "" for key in keys])


def _member(unit: Unit, node: Node) -> form.Node:
    target = unit.resolve(node)
    name = text(field(node, "property"))
    if isinstance(target, External) and target.path[:1] == ("expect",) and len(target.path) > 1:
        return expectations.expectation(unit, node, target)
    if isinstance(target, External) and "assert" in target.path[:2] and name != "assert":
        if syntax.holder(node).type == "expression_statement":
            return unit.misuse(node, "uncalled-matcher", [name], [])
        if syntax.receiving_call(node) or syntax.holder(node).type == "pair":
            return unit.opaque_check(node, [], form.RECORDED)
    if name == "fail" and isinstance(target, External) and target.module == CONTEXT:
        unit.signals.append(node)
    if check := expectations.should(unit, node):
        return check
    if name in _SPY_ANSWERS and syntax.holder(node).type == "expression_statement":
        return form.Call(syntax.span(node), None, [unit.value(field(node, "object"))], "bool", pure=True)
    if name in mocks.RECORDS and (record := mocks.record(unit, node)):
        return record
    base = unit.value(field(node, "object"))
    return form.Length(base) if name == "length" and not _may_stop_short(unit, node) else form.Attr(base, name)


def _item(unit: Unit, node: Node) -> form.Node:
    base = unit.value(field(node, "object"))
    # The key may name a method that changes the object.
    is_called = unit.module.data.startswith((b"(", b"?.("), node.end_byte)
    return form.Item(form.Other([base]) if is_called else base, unit.value(field(node, "index")))


def _call(unit: Unit, node: Node) -> form.Node:
    lowered = calls.call(unit, node)
    if getattr(lowered, "kind", "") and _may_stop_short(unit, node):
        lowered = form.Other([lowered])
    return form.Await(lowered) if syntax.is_await(node) else lowered


def _may_stop_short(unit: Unit, node: Node) -> bool:
    """A chain with `?.` can be undefined, whatever its last link gives."""
    return unit.module.mentions(_OPTIONAL, node)


def _unary(unit: Unit, node: Node) -> form.Node:
    operator, argument = field(node, "operator").type, field(node, "argument")
    if operator == "void":
        return form.Other([unit.effect(argument)]) if argument.type == "call_expression" else _other(unit, node)
    if operator == "delete":
        return variables.assign(unit, argument, form.Other())
    operand = unit.value(argument)
    if operator == "!":
        return form.Not(operand)
    if operator == "typeof":
        return form.Built("str", [operand], truth=True)
    if operator == "-" and type(operand) is form.Const and type(operand.value) is int:
        return form.Const(-operand.value)
    return form.Other([operand])


def _binary(unit: Unit, node: Node) -> form.Node:
    operator, first, second = field(node, "operator").type, field(node, "left"), field(node, "right")
    left = unit.value(first)
    if operator in ("&&", "||", "??"):
        return _short_circuit(unit, node, operator, left)
    right = unit.value(second)
    if operator in _COMPARISONS:
        if right == form.Const(None) and (operator in ("==", "!=") or type(left) is form.Length):
            # It does not tell null from undefined, and a `length` can be missing.
            left = form.Other([left])
        return form.Compare(_COMPARISONS[operator], left, right)
    if operator == "+" and _is_text(left) != _is_text(right):
        return form.Built("str", [left, right], truth=True)
    if operator in _ARITHMETIC:
        return form.Arithmetic(_ARITHMETIC[operator], left, right)
    if operator == "instanceof" and subjects.says_nothing(unit, first, second):
        return form.Not(form.Not(left))
    if operator in ("in", "instanceof"):
        return form.Call(syntax.span(node), None, [left, right], "bool", pure=True)
    return form.Other([left, right])


def _is_text(node: form.Node) -> bool:
    """And not empty."""
    if type(node) is form.Built:
        return node.kind == "str" and bool(node.truth)
    return type(node) is form.Const and isinstance(node.value, str) and node.value != ""


def _short_circuit(unit: Unit, node: Node, operator: str, left: form.Node) -> form.Node:
    checks = unit.possible_checks
    with unit.optional():
        right = unit.value(field(node, "right"))
    is_plain = unit.possible_checks == checks and not contains([right], form.Assign, form.Fail, form.Exit)
    if operator != "??" and (is_plain or not (is_dropped(node) or contains([right], form.Assign, form.Exit))):
        return form.Logic("and" if operator == "&&" else "or", [left, right])
    test = left if operator == "&&" else form.Not(left) if operator == "||" else form.Other([left])
    return _choice(unit, field(node, "left"), test, right, form.Other())


def _ternary(unit: Unit, node: Node) -> form.Node:
    condition = field(node, "condition")
    test = unit.value(condition)
    with unit.optional():
        return _choice(unit, condition, test, *unit.values([field(node, "consequence"), field(node, "alternative")]))


def _choice(unit: Unit, condition: Node, test: form.Node, first: form.Node, second: form.Node) -> form.Node:
    # The chosen value is the result, so it is handed over, and so is a condition that may be the result too.
    return branch(unit, condition, form.Logic("and", [test]), [form.Other([first])], [form.Other([second])])


def _assignment(unit: Unit, node: Node) -> form.Node:
    target = field(node, "left")
    if target.type == "member_expression" and syntax.holder(node).type == "expression_statement":
        resolved = unit.resolve(target)
        if isinstance(resolved, External) and resolved.path[:2] == ("expect", "()"):
            return form.Other(unit.values([target, field(node, "right")]))
    value = unit.value(field(node, "right"))
    return variables.assign(unit, target, value)


def _update(unit: Unit, node: Node) -> form.Node:
    target = node.child_by_field_name("left") or field(node, "argument")
    return form.Other([variables.assign(unit, target, _other(unit, node))])


def _closure(unit: Unit, node: Node) -> form.Node:
    # These always run, and at once.
    parent = syntax.holder(node)
    if parent.type == "call_expression" or (parent.type == "arguments" and syntax.is_executor(node)):
        return unit.closure(node)
    with unit.optional():
        return unit.closure(node)


_LOWERINGS: dict[str, Callable[[Unit, Node], form.Node]] = {
    **dict.fromkeys(("identifier", "shorthand_property_identifier"), variables.read),
    **dict.fromkeys(syntax.FUNCTIONS, _closure),
    **dict.fromkeys(syntax.WRAPPERS, lambda unit, node: lower(unit, syntax.unwrap(node))),
    **dict.fromkeys(("null", "undefined"), lambda unit, node: form.Const(None)),
    **dict.fromkeys(("jsx_element", "jsx_self_closing_element", "class"), _object_of_parts),
    "true": lambda unit, node: form.Const(True),
    "false": lambda unit, node: form.Const(False),
    "string": lambda unit, node: form.Const(syntax.unescape(text(node)[1:-1])),
    "regex": lambda unit, node: form.Other(kind="object"),
    "number": _number,
    "template_string": _template,
    "array": _array,
    "object": _object,
    "member_expression": _member,
    "subscript_expression": _item,
    "call_expression": _call,
    "new_expression": builtins.constructed,
    "await_expression": lambda unit, node: form.Await(unit.value(children(node)[0])),
    "unary_expression": _unary,
    "binary_expression": _binary,
    "ternary_expression": _ternary,
    "assignment_expression": _assignment,
    "augmented_assignment_expression": _update,
    "update_expression": _update,
}
