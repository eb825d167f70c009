"""Lowers one row of a library's table, whether it is called as a function or ends a chain."""

import re

from msgspec import Struct
from tree_sitter import Node

from testcritic.ir import form, library
from testcritic.ir.walk import is_nil
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering import mocks
from testcritic.languages.javascript.lowering.lowerer import FunctionLowerer
from testcritic.languages.javascript.resolver import as_function
from testcritic.languages.javascript.syntax import children, field, text
from testcritic.languages.javascript.vocabulary import CHECKING_TEXT, THROW_TEXT, WAITING_QUERY

_NAMES_A_FAILURE = re.compile(rb"(?i)assert|expected")
_LITERALS = frozenset({"string", "number", "true"})
_GIVES_TEXT = frozenset({"String", "stringify", "toString", "join", "trim", "toLowerCase", "toUpperCase"})


class Assertion(Struct):
    """A claim as it is written: `assert.equal(subject, *others)` or `expect(subject).toBe(*others)`."""

    node: Node
    name: str
    claim: library.Claim
    subject: Node
    others: list[Node]
    throws: str
    # It is about what the subject resolves to, or about the subject's length.
    is_awaited: bool = False
    measures: bool = False
    # TypeScript narrows a type by `assert`, and not by `expect`.
    is_chain: bool = False


def lower(lowerer: FunctionLowerer, assertion: Assertion) -> form.Node | None:
    """None where the form cannot express the claim."""
    claim, others = assertion.claim, assertion.others
    if claim.means == "throws":
        return _completes(lowerer, assertion) if claim.negated else _throws(lowerer, assertion)
    is_unary = library.operand_count(claim) == 1
    if claim.means in ("other", "calls") or (not is_unary and (not others or others[0].type == "spread_element")):
        return None
    before: list[form.Node] = []
    message = None
    if is_unary:
        operands = [_tested_for_presence(lowerer, assertion.subject, before, assertion.is_awaited)]
        if others and not assertion.is_chain and claim.means in ("truthy", "true") and not claim.negated:
            message = _as_message(lowerer.value(others[0]))
    else:
        operands = lowerer.values([assertion.subject, others[0]])
    check = lowerer.check(assertion.node, _condition(lowerer, assertion, operands), assertion.throws, message)
    check.stops &= not claim.is_loose
    check.is_plain = claim.means == "truthy" and not assertion.is_chain
    check.hidden_from_tools = assertion.is_chain and lowerer.is_typescript
    return form.OpaqueValue([*before, check]) if before else check


def _condition(lowerer: FunctionLowerer, assertion: Assertion, operands: list[form.Node]) -> form.Node:
    claim, (subject, *expected) = assertion.claim, operands
    subject = form.Await(subject) if assertion.is_awaited else subject
    subject = form.Length(subject) if assertion.measures else subject
    if claim.means == "type" and (test := type_test(subject, assertion.others[0])):
        return form.Not(test) if claim.negated else test
    if claim.means == "contains" and expected == [form.Const("")] and _is_text(lowerer, assertion.subject):
        # An array may hold an empty string or not.
        subject = form.OpaqueValue([subject], "str")
    if claim.means == "contains" and assertion.others[0].type == "regex":
        expected = [form.OpaqueValue()]
    if claim.means in ("nil", "defined") or any(map(is_nil, expected)):
        # An object need not have a length.
        is_boolean = type(subject) in (form.Not, form.Compare) or type(getattr(subject, "value", 0)) is bool
        subject = (
            form.OpaqueValue([subject], "bool" if is_boolean else "")
            if is_boolean or type(subject) is form.Length
            else subject
        )
    return library.condition(claim, [subject, *expected], assertion.name, reflexive=True)


def _as_message(value: form.Node) -> form.Node:
    """Arrays and objects are containers, although their kind says only that they are always true."""
    if type(value) is form.NewValue and value.literal:
        return form.NewValue("list", value.parts, value.size, literal=True)
    return value


def type_test(subject: form.Node, kind: Node) -> form.IsA | None:
    match (syntax.string_value(kind) or text(kind)).lower():
        case "function":
            return form.IsA(subject, "function")
        case "error":
            return form.IsA(subject, "error")
    return None


def _throws(lowerer: FunctionLowerer, assertion: Assertion) -> form.Node | None:
    """A function that is written in place, with checks or a `throw` of its own, is a block that must throw."""
    module, subject, expected = lowerer.module, assertion.subject, assertion.others
    if subject.type not in syntax.FUNCTIONS:
        return None
    if not module.mentions(CHECKING_TEXT, subject) and not module.mentions(THROW_TEXT, subject):
        return None
    manager = lowerer.opaque_check(assertion.node, lowerer.values(expected), assertion.throws)
    body = lowerer.inlined(subject, awaited=True)
    block = form.With(manager.span, manager, body, suppresses="yes", is_callback=True, maker=assertion.name)
    block.accepts = "some" if expected else "any"
    block.expects_failure = all(type(statement) is form.Check for statement in body) or any(
        _NAMES_A_FAILURE.search(argument.text or b"") for argument in expected
    )
    return block


def _completes(lowerer: FunctionLowerer, assertion: Assertion) -> form.Node | None:
    subject = assertion.subject
    if subject.type not in syntax.FUNCTIONS or assertion.is_awaited:
        return None
    completes = form.Completes(lowerer.value(subject), syntax.is_async(subject))
    return lowerer.check(assertion.node, completes, assertion.throws)


def _tested_for_presence(
    lowerer: FunctionLowerer, node: Node, before: list[form.Node], is_awaited: bool = False
) -> form.Node:
    """The subject of a check for truth or for null. What must run first is added to `before`."""
    if node.type == "sequence_expression":
        *earlier, last = children(node)
        before += lowerer.values(earlier)
        return lowerer.value(last)
    if WAITING_QUERY.match(syntax.called_name(node)) and not is_awaited:
        return form.OpaqueValue(lowerer.values([syntax.callee(node), *syntax.arguments(node)]), "promise")
    value = lowerer.value(node)
    if node.type == "assignment_expression" and field(node, "right").type in _LITERALS:
        before.append(value)
        return lowerer.value(field(node, "right"))
    return form.OpaqueValue([value], "function") if mocks.is_function(lowerer, node) else value


def _origin(lowerer: FunctionLowerer, node: Node) -> Node:
    """The expression itself, or the one that a constant of the test holds."""
    binding = lowerer.scope.find(text(node)) if node.type == "identifier" else None
    if binding and binding.value and lowerer.is_local(binding) and not binding.path and not binding.writes:
        return syntax.unwrap(binding.value)
    return node


def _is_text(lowerer: FunctionLowerer, node: Node) -> bool:
    """By the function that gives it, or by that function's declared type."""
    node = _origin(lowerer, node)
    if node.type != "call_expression":
        return syntax.dotted(node).endswith((".textContent", ".innerHTML"))
    function = as_function(lowerer.resolve(syntax.callee(node)))
    if function is None:
        return syntax.called_name(node) in _GIVES_TEXT
    declared = function.node.child_by_field_name("return_type")
    return declared is not None and text(children(declared)[0]) == "string"
