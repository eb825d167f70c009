"""What checks have in common, whichever library they come from: how their subject is read."""

import re

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering import mocks
from testcritic.languages.javascript.lowering.unit import Unit
from testcritic.languages.javascript.resolver import CONTEXT, as_function
from testcritic.languages.javascript.syntax import children, field, text
from testcritic.languages.javascript.vocabulary import CHECKING_TEXT, NULL_QUERY, THROW_TEXT, WAITING_QUERY

# In any other library, `equal` may compare contents, or a failure may be recorded and not thrown.
KNOWN_LIBRARIES = frozenset(
    {"", "chai", "vitest", "@jest/globals", "expect", "bun:test", "@playwright/test", CONTEXT}
    | {"assert", "assert/strict", "power-assert", "sinon"}
)
_NAMES_A_FAILURE = re.compile(rb"(?i)assert|expected")
_FRESH = frozenset({"array", "object", "regex", "arrow_function", "function_expression"})
_FRESH_CLASSES = frozenset({"Array", "Date", "Error", "Map", "Set"})
_LITERALS = frozenset({"string", "number", "true"})
_USES_DOM = re.compile(rb"\bdocument\.|testing-library|\bquerySelector\(|\bqueryBy[A-Z]")
_EXPECTS = re.compile(rb"\bexpect\(")
_GIVES_TEXT = frozenset({"String", "stringify", "toString", "join", "trim", "toLowerCase", "toUpperCase"})


def tested_for_presence(unit: Unit, node: Node, before: list[form.Node], is_awaited: bool = False) -> form.Node:
    """The subject of a check for truth or for null. What must run first is added to `before`."""
    if node.type == "sequence_expression":
        *earlier, last = children(node)
        before += unit.values(earlier)
        return unit.value(last)
    if WAITING_QUERY.match(syntax.called_name(node)) and not is_awaited:
        return form.Other(unit.values([syntax.callee(node), *syntax.arguments(node)]), "promise")
    value = unit.value(node)
    if node.type == "assignment_expression" and field(node, "right").type in _LITERALS:
        before.append(value)
        return unit.value(field(node, "right"))
    return form.Other([value], "function") if mocks.is_function(unit, node) else value


def after(before: list[form.Node], check: form.Node) -> form.Node:
    return form.Other([*before, check]) if before else check


def narrows(unit: Unit, statement: Node, condition: Node) -> bool:
    """`expect` narrows no type, so TypeScript needs the statement after it to ask about the same variable again."""
    earlier = statement.prev_named_sibling if unit.is_typescript else None
    while earlier is not None and earlier.is_extra:
        earlier = earlier.prev_named_sibling
    if earlier is None or not unit.module.mentions(_EXPECTS, earlier):
        return False
    names = (text(node) for node in (condition, *syntax.own_nodes(condition)) if node.type == "identifier")
    return any(next(unit.module.identifiers(name, earlier), None) for name in names)


def _origin(unit: Unit, node: Node) -> Node:
    """The expression itself, or the one that a constant of the test holds."""
    binding = unit.scope.find(text(node)) if node.type == "identifier" else None
    if binding and binding.value and unit.is_local(binding) and not binding.path and not binding.writes:
        return syntax.unwrap(binding.value)
    return node


def null_lookup(unit: Unit, node: Node) -> str:
    """The name of the lookup that gives this value, if it is one that never gives `undefined`."""
    node = _origin(unit, node)
    name = syntax.called_name(node)
    if not NULL_QUERY.match(name) or "?." in text(node) or as_function(unit.resolve(syntax.callee(node))):
        return ""
    # Other objects have a `getAttribute` too, so the file has to show that it works with the DOM.
    return name if unit.module.mentions(_USES_DOM) else ""


def is_text(unit: Unit, node: Node) -> bool:
    """By the function that gives it, or by that function's declared type."""
    node = _origin(unit, node)
    if node.type != "call_expression":
        return syntax.dotted(node).endswith((".textContent", ".innerHTML"))
    function = as_function(unit.resolve(syntax.callee(node)))
    if function is None:
        return syntax.called_name(node) in _GIVES_TEXT
    declared = function.node.child_by_field_name("return_type")
    return declared is not None and text(children(declared)[0]) == "string"


def says_nothing(unit: Unit, subject: Node, kind: Node) -> bool:
    """A check of the subject's class or type that holds as soon as there is a subject."""
    wanted = (syntax.string_value(kind) or text(kind)).lower()
    if subject.type in syntax.FUNCTIONS:
        return wanted == "function"
    binding = unit.scope.find(text(subject)) if subject.type == "identifier" else None
    return wanted == "error" and binding is not None and binding.id in unit.own_errors


def expects_error(unit: Unit, node: Node, subject: Node, expected: list[Node], throws: str) -> form.Node:
    module = unit.module
    is_written = subject.type in syntax.FUNCTIONS
    if not is_written or not (module.mentions(CHECKING_TEXT, subject) or module.mentions(THROW_TEXT, subject)):
        return unit.opaque_check(node, unit.values([subject, *expected]), throws)
    manager = unit.opaque_check(node, unit.values(expected), throws)
    body = unit.inlined(subject, awaited=True)
    if body and type(body[-1]) is form.Fail and not body[-1].deliberate and not (expected and len(body) > 1):
        # The function throws whatever the code under test does.
        return form.Other(
            [form.Scope(syntax.span(node), form.Other(), body, suppresses="yes"), unit.check(node, form.Const(True))]
        )
    expects_failure = all(type(statement) is form.Check for statement in body) or any(
        module.mentions(_NAMES_A_FAILURE, argument) for argument in expected
    )
    return form.Scope(syntax.span(node), manager, body, suppresses="yes", expects_failure=expects_failure)


def expects_no_error(unit: Unit, node: Node, subject: Node) -> form.Node | None:
    """None unless the function cannot throw."""
    if subject.type not in syntax.FUNCTIONS:
        return None
    if syntax.is_async(subject):
        return unit.misuse(node, "async-never-throws", [], [unit.value(subject)])
    body = field(subject, "body")
    is_idle = (
        not children(body)
        if body.type == "statement_block"
        else body.type == "identifier" and unit.scope.find(text(body))
    )
    return unit.check(node, unit.value(subject)) if is_idle else None


def is_fresh(unit: Unit, node: Node) -> bool:
    """No other code can hold this object."""
    if node.type == "new_expression":
        name = text(field(node, "constructor"))
        return name in _FRESH_CLASSES and unit.scope.find(name) is None
    binding = unit.scope.find(text(node)) if node.type == "identifier" else None
    if binding and unit.is_local(binding) and binding.value and not binding.path and len(binding.uses) == 1:
        return syntax.unwrap(binding.value).type in _FRESH
    return node.type in _FRESH
