"""Lowers whole functions: tests, helpers and closures."""

import ast
from collections.abc import Callable
from typing import Literal

from testcritic.analysis import form
from testcritic.analysis.form import Node
from testcritic.analysis.walk import walk
from testcritic.languages.python.collection import Collected
from testcritic.languages.python.fixtures import Fixtures
from testcritic.languages.python.lowering import blocks, mocks, statements
from testcritic.languages.python.lowering.expressions import parts
from testcritic.languages.python.lowering.inference import (
    MOCK,
    declare_parameters,
    makes_mock,
    parameter_names,
    takes_receiver,
)
from testcritic.languages.python.lowering.scope import EXPRESSIONS, NOTHING, STATEMENTS, Scope, lowers
from testcritic.languages.python.resolve import lineage
from testcritic.languages.python.symbols import DEFS, Def, Func, Module, last_name, name_span, span_of
from testcritic.source import Span

# Importing these registers the lowering of every statement.
__all__ = ["blocks", "lower_helper", "lower_test", "statements"]

_PLAIN_DECORATORS = ("staticmethod", "classmethod")


def lower_test(test: Collected, module: Module, fixtures: Callable[[], Fixtures]) -> form.Function:
    function, span = test.function, test.listed.name_span
    node = function.node
    scope = Scope(function, fixtures)
    parameters = declare_parameters(scope)
    body = _patched_by_decorators(scope, parameters) if node.decorator_list else []
    body += scope.block(node.body)
    if not all(scope.dotted(getattr(d, "func", d)).startswith(("pytest.", "unittest.")) for d in node.decorator_list):
        _hide_results(body)
    elif type(node) is ast.AsyncFunctionDef and _is_never_awaited(test):
        where = name_span(node, function.module.source)
        body = [form.Call(where, form.Function(where, node.name, parameters, body, "coroutine"))]

    def second_look() -> list[Node]:
        from testcritic.languages.python.lowering.second_look import around_test

        return around_test(scope, test, module, fixtures())

    body.insert(0, form.Fallback(lower=second_look))
    return form.Function(span, node.name, parameters, body, path=function.module.path)


def lower_helper(function: Func) -> form.Function:
    node, module = function.node, function.module
    scope = Scope(function)
    parameters = declare_parameters(scope)
    span, body = name_span(node, module.source), scope.block(node.body)
    is_plain = all(last_name(decorator) in _PLAIN_DECORATORS for decorator in node.decorator_list)
    if not is_plain:
        _hide_results(body)

    def second_look() -> list[Node]:
        from testcritic.languages.python.lowering.second_look import inside_function

        return inside_function(scope)

    body.insert(0, form.Fallback(lower=second_look))
    return form.Function(span, node.name, parameters, body, _deferred(scope, node) if is_plain else "", module.path)


def _hide_results(body: list[Node]) -> None:
    """A decorator may check what the function returns, or return something else."""
    for node in walk(body):
        if type(node) is form.Exit and node.value is not None:
            node.value = form.Other([node.value])


def _is_never_awaited(test: Collected) -> bool:
    """Plain `unittest.TestCase` calls an async test, drops the coroutine, and reports a pass."""
    if not test.classes or test.function.node.decorator_list:
        return False
    ancestry = lineage(test.classes[-1])
    is_customised = any(base.node.keywords or base.node.decorator_list for base in ancestry.classes) or any(
        name in ("run", "_callTestMethod", "pytestmark") or name.startswith("__") for name in ancestry.names
    )
    return ancestry.foreign == ["unittest.TestCase"] and not is_customised


def _patched_by_decorators(scope: Scope, parameters: list[str]) -> list[Node]:
    """`patch` decorators pass their mocks as the first arguments, innermost first."""
    body: list[Node] = []
    names = iter(parameters[takes_receiver(scope.function) :])
    for decorator in reversed(scope.function.node.decorator_list):
        if type(decorator) is not ast.Call or last_name(decorator) not in ("patch", "object"):
            continue
        if any(keyword.arg == "new_callable" for keyword in decorator.keywords):
            next(names, None)
        elif makes_mock(scope, decorator) and (name := next(names, None)):
            scope.locals[name] = MOCK
            body.append(form.Assign(name, mocks.patch(scope, decorator) or NOTHING))
    return body


def _deferred(scope: Scope, node: Def | ast.Lambda) -> Literal["", "coroutine", "generator"]:
    return "generator" if scope.yields else "coroutine" if type(node) is ast.AsyncFunctionDef else ""


def _closure(scope: Scope, node: Def | ast.Lambda, span: Span) -> form.Function:
    outer = scope.locals, scope.globals, scope.patched, scope.yields, scope.watched, scope.subtests
    parameters = parameter_names(node.args)
    scope.locals = scope.locals | dict.fromkeys(parameters)
    scope.globals, scope.patched, scope.yields, scope.watched, scope.subtests = set(), set(), False, 0, 0
    scope.closure_depth += 1
    if isinstance(node, ast.Lambda):
        body: list[Node] = [form.Exit(span, "return", scope.value(node.body))]
    else:
        body = scope.block(node.body)
    closure = form.Function(span, getattr(node, "name", ""), parameters, body, _deferred(scope, node))
    scope.closure_depth -= 1
    scope.locals, scope.globals, scope.patched, scope.yields, scope.watched, scope.subtests = outer
    return closure


def _defaults(scope: Scope, node: Def | ast.Lambda) -> list[Node]:
    return parts(scope, (*node.args.defaults, *node.args.kw_defaults), [])


@lowers(EXPRESSIONS, ast.Lambda)
def anonymous_function(scope: Scope, node: ast.Lambda) -> Node:
    defaults, closure = _defaults(scope, node), _closure(scope, node, span_of(node))
    return form.Other([*defaults, closure]) if defaults else closure


@lowers(STATEMENTS, ast.FunctionDef, ast.AsyncFunctionDef)
def nested_function(scope: Scope, node: Def, body: list[Node]) -> None:
    if defaults := _defaults(scope, node):
        body.append(form.Other(defaults))
    scope.locals[node.name] = node
    closure = _closure(scope, node, name_span(node, scope.module.source))
    if not node.decorator_list:
        body.append(form.Assign(node.name, closure))
        return
    scope.locals[node.name] = None
    if type(node.body[-1]) in DEFS:
        # A function that ends by defining another is a module in disguise, whose source the decorator runs.
        closure.body.append(form.Other([form.Name(inner.name) for inner in node.body if isinstance(inner, DEFS)]))
    decorators = [scope.value(decorator) for decorator in node.decorator_list]
    body.append(form.Assign(node.name, form.Other([*decorators, closure])))


@lowers(STATEMENTS, ast.ClassDef)
def nested_class(scope: Scope, node: ast.ClassDef, body: list[Node]) -> None:
    """Whatever is in it goes to code that may run it."""
    members = parts(scope, (*node.decorator_list, *node.bases, *(keyword.value for keyword in node.keywords)), [])
    for statement in node.body:
        if isinstance(statement, DEFS):
            members += parts(scope, statement.decorator_list, _defaults(scope, statement))
            members.append(_closure(scope, statement, span_of(statement)))
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            parts(scope, (getattr(statement, "annotation", None), statement.value), members)
        elif not isinstance(statement, ast.Pass):
            outer, scope.locals = scope.locals, scope.locals.copy()
            members.append(form.Function(span_of(statement), "", [], scope.block([statement])))
            scope.locals = outer
    scope.locals[node.name] = None
    body.append(form.Assign(node.name, form.Other(members)))
