"""Lowers assertions: the `assert` statement, and the frameworks' assertion calls."""

import ast
from typing import Any

from testcritic.analysis import form
from testcritic.analysis.form import ASSERTION_ERROR, Node
from testcritic.languages.python import frameworks
from testcritic.languages.python.lowering.conditions import condition, is_formality
from testcritic.languages.python.lowering.expressions import compared, other, parts
from testcritic.languages.python.lowering.inference import MOCK, type_of
from testcritic.languages.python.lowering.loops import loop_over
from testcritic.languages.python.lowering.scope import STATEMENTS, Scope, lowers
from testcritic.languages.python.rules.misspelt_mock_assertion import is_misspelt
from testcritic.languages.python.symbols import last_name, span_of
from testcritic.source import Span

_PLAIN_ASSERTIONS = {*frameworks.COMPARING, *frameworks.AGAINST_NONE, "asserttrue", "assertfalse"}


def normalised(name: str) -> str:
    return name.replace("_", "").lower()


def arguments_of(scope: Scope, call: ast.Call) -> list[Node]:
    found = parts(scope, call.args, [])
    return parts(scope, [keyword.value for keyword in call.keywords], found) if call.keywords else found


@lowers(STATEMENTS, ast.Assert)
def assert_statement(scope: Scope, node: ast.Assert, body: list[Node]) -> None:
    body.append(truth_check(scope, span_of(node), node.test, node.msg))


def truth_check(scope: Scope, span: Span, test: ast.expr, message: ast.expr | None) -> Node:
    if type(test) is not ast.Compare:
        if type(test) is ast.Constant and not test.value:
            return failure(scope, span, parts(scope, (message,), []), ASSERTION_ERROR)
        if misuse := mock_misuse(scope, span, test):
            return misuse
        if loop := _check_of_each(scope, span, test):
            return loop
    holds = condition(scope, test)
    if type(holds) is form.Check and (misuse := unentered(scope, test, holds)):
        return misuse
    said = None if message is None else scope.value(message)
    return form.Check(span, holds, scope.throws(ASSERTION_ERROR), not scope.subtests, said, is_formality(test))


def failure(scope: Scope, span: Span, arguments: list[Node], error: str) -> Node:
    return form.Fail(span, arguments, scope.throws(error), not scope.subtests)


def _check_of_each(scope: Scope, span: Span, test: ast.expr) -> Node | None:
    """`assert all(… for x in xs)` is a loop of checks, and `assert not any(…)` likewise."""
    negated = type(test) is ast.UnaryOp and type(test.op) is ast.Not
    call = test.operand if type(test) is ast.UnaryOp and negated else test
    if (
        type(call) is not ast.Call
        or len(call.args) != 1
        or getattr(call.func, "id", "") != ("any" if negated else "all")
    ):
        return None
    each = call.args[0]
    if not isinstance(each, ast.GeneratorExp | ast.ListComp) or len(each.generators) > 1 or each.generators[0].ifs:
        return None
    clause, outer = each.generators[0], scope.locals.copy()
    loop = loop_over(scope, clause.target, clause.iter)
    holds = condition(scope, each.elt)
    loop.body = [form.Check(span, form.Not(holds) if negated else holds, scope.throws(ASSERTION_ERROR), False)]
    scope.locals = outer
    return loop


def mock_misuse(scope: Scope, span: Span, node: ast.expr) -> Node | None:
    """An expression that is dropped or tested for truth, and only looks like an assertion."""
    method = node.func if type(node) is ast.Call else node
    if type(method) is not ast.Attribute:
        return None
    name = method.attr
    if method is node and (name in frameworks.MOCK_ASSERTIONS or normalised(name) in _PLAIN_ASSERTIONS):
        rule = "uncalled-assertion"
    elif ("all" in name or "wait" in name) and is_misspelt(name) and type_of(scope, method.value) is MOCK:
        rule = "misspelt-mock-assertion"
    else:
        return None
    scope.followed.add(method)
    given = arguments_of(scope, node) if type(node) is ast.Call else []
    return form.Misuse(span, rule, [name], parts(scope, (method.value,), given))


def unentered(scope: Scope, node: ast.expr, check: Node) -> Node | None:
    """For a check whose result nothing will enter: the flaw, if it is one that only works as a context manager."""
    if type(node) is not ast.Call or type(check) is not form.Check or type(check.holds) is not form.Other:
        return None
    name, limits = last_name(node), frameworks.MANAGER_ARGUMENTS
    most = limits.get(normalised(name), limits.get(scope.dotted(node.func)))
    if most is None or len(node.args) > most or scope.watched:
        return None
    if any(type(a) is ast.Starred for a in node.args) or any(k.arg in (None, "func") for k in node.keywords):
        return None
    return form.Misuse(check.span, "unentered-context", [name], check.holds.parts)


def assertion_call(scope: Scope, call: ast.Call, name: str) -> Node:
    """A call to an `assert…` function or method that is not the project's own."""
    span, arguments = span_of(call), call.args
    throws, stops = scope.throws(ASSERTION_ERROR), not scope.subtests
    key = normalised(name)
    op: Any = frameworks.COMPARING.get(key)
    holds: Node
    if op is not None and len(arguments) >= 2:
        holds = compared(scope, op, arguments[0], arguments[1])
    elif key == "asserttrue" and arguments:
        return truth_check(scope, span, arguments[0], arguments[1] if len(arguments) > 1 else None)
    elif key == "assertfalse" and arguments:
        negation = ast.UnaryOp(ast.Not(), arguments[0])
        return _check_of_each(scope, span, negation) or form.Check(span, scope.value(negation), throws, stops)
    elif key == "assertisinstance" and len(arguments) == 2 and last_name(arguments[1]) == "object":
        return form.Check(span, form.Built("bool", arguments_of(scope, call), truth=True), throws, stops, narrows=True)
    elif key == "assertnever":
        return failure(scope, span, arguments_of(scope, call), ASSERTION_ERROR)
    elif key in frameworks.AGAINST_NONE and arguments:
        op = frameworks.AGAINST_NONE[key]
        holds = form.Compare(op, scope.value(arguments[0]), form.Const(None))
    elif name in frameworks.MOCK_ASSERTIONS and type(call.func) is ast.Attribute:
        holds = form.Calls(scope.value(call.func.value), arguments_of(scope, call))
    else:
        holds = form.Other(parts(scope, (call.func,), arguments_of(scope, call)))
    return form.Check(span, holds, throws, stops)


def opaque_check(scope: Scope, call: ast.Call, error: str) -> Node:
    return form.Check(
        span_of(call), other(scope, (call.func, *call.args, *(k.value for k in call.keywords))), scope.throws(error)
    )
