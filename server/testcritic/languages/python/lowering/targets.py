"""Lowers a reference to a helper. The helper itself is lowered when the analysis first asks for it."""

import ast

from testcritic.base.source import Span
from testcritic.ir import form
from testcritic.languages.python.lowering.scope import Scope
from testcritic.languages.python.symbols import Func, Target, span_of


def helper_for(function: Func, span: Span) -> form.Helper:
    """A method is lowered once for each class of `self`, since that decides which methods it calls in turn."""
    return form.Helper(span, function.keeper.remembered(Target, function).key, function.node.name)


def helper_value(scope: Scope, node: ast.expr, function: Func) -> form.Node:
    scope.followed.add(node)
    helper = helper_for(function, span_of(node))
    # A decorator may have turned it into any kind of object.
    return form.OpaqueValue([helper]) if function.node.decorator_list else helper
