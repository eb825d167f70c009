"""Lowers expression statements, whose values are dropped."""

import ast
import re

from testcritic.ir import form
from testcritic.ir.form import ASSERTION_ERROR, Node
from testcritic.languages.python.lowering.blocks import CAUGHT
from testcritic.languages.python.lowering.calls import call
from testcritic.languages.python.lowering.checks import near_assertion, opaque_check, unentered
from testcritic.languages.python.lowering.expressions import parts
from testcritic.languages.python.lowering.inference import MOCK, type_of
from testcritic.languages.python.lowering.scope import NOTHING, STATEMENTS, Assigned, Scope, lowers, operands_of
from testcritic.languages.python.lowering.signs import asserts
from testcritic.languages.python.lowering.threads import forgotten_task
from testcritic.languages.python.symbols import Func, Instance, last_name, span_of

_OPERATOR_METHOD = re.compile(r"\b__(?:eq|ne|lt|le|gt|ge|contains)__\b")
_STARTERS = ("submit", "map", "create_task", "ensure_future", "gather")


@lowers(STATEMENTS, ast.Expr)
def expression_statement(scope: Scope, node: ast.Expr, body: list[Node]) -> None:
    expression = node.value
    if type(expression) is ast.Call:
        value = _call_statement(scope, expression)
    elif type(expression) is ast.Constant:
        return
    elif type(expression) is ast.Await and type(expression.value) is ast.Call:
        task = forgotten_task(scope, expression.value) if last_name(expression.value) == "gather" else None
        value = task or form.Await(scope.noted(expression.value, call(scope, expression.value, is_statement=True)))
    elif (
        type(expression) is ast.BinOp and type(expression.op) is ast.Div and getattr(expression.right, "value", 1) == 0
    ):
        value = form.Fail(span_of(node), [scope.value(expression.left)], "ZeroDivisionError", deliberate=False)
    else:
        value = _attribute_statement(scope, expression) or scope.value(expression)
    value = scope.noted(expression, value)
    if value is NOTHING or type(value) is form.Check or type(value) is form.NearCheck:
        body.append(value)
        return
    is_question = type(value) is form.Compare or (type(value) is form.Call and value.pure)
    body.append(form.Discard(span_of(node), value, is_question and _may_have_effect(scope, expression)))


def _may_have_effect(scope: Scope, question: ast.expr) -> bool:
    nodes = list(ast.walk(scope.function.node))
    searched = question.args if type(question) is ast.Call else getattr(question, "comparators", [])
    if any(type(operand) is ast.Name and _is_iterator(scope, operand, nodes) for operand in searched):
        return True
    if type(question) is not ast.Compare:
        return False
    owner = type_of(scope, question.left)
    has_checking_operator = type(owner) is Instance and asserts(owner.of.node) and "__eq__" in owner.of.names
    # `a < b` beside `a > b`, or `a == b` beside `b == a`, is there to run the operators.
    tries_each_operator = len(scope.bare_comparisons.get(operands_of(question), ())) > 1
    return has_checking_operator or tries_each_operator or _OPERATOR_METHOD.search(scope.text) is not None


def _is_iterator(scope: Scope, name: ast.Name, nodes: list[ast.AST]) -> bool:
    """It is made by `iter`, handed to `next`, or found used up by `list(name) == []`."""
    local = scope.locals.get(name.id)
    drained = [n.left for n in nodes if type(n) is ast.Compare and getattr(n.comparators[0], "elts", None) == []]
    readers = [node for node in nodes if type(node) is ast.Call and (last_name(node) == "next" or node in drained)]
    is_read = any(last_name(argument) == name.id for reader in readers for argument in reader.args[:1])
    return is_read or (type(local) is Assigned and last_name(local.value) == "iter")


def _call_statement(scope: Scope, node: ast.Call) -> Node:
    callee, name = node.func, last_name(node)
    if type(callee) is ast.Attribute:
        if name == "match" and type(callee.value) is ast.Name and scope.locals.get(callee.value.id) is CAUGHT:
            return opaque_check(scope, node, ASSERTION_ERROR)
        if ("all" in name or "wait" in name) and (near := near_assertion(scope, span_of(node), node)):
            return near
    if name in _STARTERS and (unrun := _lazy_map(scope, node) or forgotten_task(scope, node)):
        return unrun
    value = call(scope, node, is_statement=True)
    if type(value) is form.Check:
        return unentered(scope, node, value) or value
    if type(value) is form.Call and type(value.callee) is form.Helper and _is_checking_manager(scope, callee):
        return form.NearCheck(value.span, "entry", name, value.arguments)
    return value


def _lazy_map(scope: Scope, node: ast.Call) -> Node | None:
    """`map(self.assertTrue, results)` calls nothing until it is read."""
    if scope.dotted(node.func) != "map" or not node.args:
        return None
    span, mapped, data = span_of(node), node.args[0], parts(scope, node.args[1:], [])
    function = scope.value(mapped)
    scope.followed.add(mapped)
    is_assertion = type(function) is form.Attr and function.name.startswith("assert")
    work = form.Check(span, form.OpaqueValue(data)) if is_assertion else form.Call(span, function, data)
    return form.Call(span, form.Function(span, "map", [], [work], "generator"))


def _is_checking_manager(scope: Scope, callee: ast.expr) -> bool:
    helper = scope.resolved.get(callee)
    if type(helper) is not Func or [last_name(d) for d in helper.node.decorator_list] != ["contextmanager"]:
        return False
    return any(type(node) is ast.Assert for node in ast.walk(helper.node))


def _attribute_statement(scope: Scope, node: ast.expr) -> Node | None:
    if type(node) is not ast.Attribute:
        return None
    if node.attr == "called" and type_of(scope, node.value) is MOCK:
        return form.Call(span_of(node), None, parts(scope, (node.value,), []), "bool", pure=True)
    if node.attr == "fail" and last_name(node.value) in ("self", "pytest"):
        scope.followed.add(node)
        return form.NearCheck(span_of(node), "call", node.attr)
    return near_assertion(scope, span_of(node), node)
