"""The functions behind `Helper` nodes, each lowered when the analysis first asks for it."""

import ast
from functools import cached_property

from testcritic.analysis import form
from testcritic.languages.python.lowering.scope import Scope
from testcritic.languages.python.symbols import Func, span_of
from testcritic.source import Span


class Target:
    """The workspace finds it by `key` for as long as the module or class that owns it lives."""

    def __init__(self, function: Func) -> None:
        self.key = next(function.module.workspace.target_keys)
        self._definition = function
        function.module.workspace.targets[self.key] = self

    @cached_property
    def function(self) -> form.Function:
        from testcritic.languages.python.lowering.functions import lower_helper

        return lower_helper(self._definition)


def helper_for(function: Func, span: Span) -> form.Helper:
    """A method is lowered once for each class of `self`, since that decides which methods it calls in turn."""
    return form.Helper(span, function.keeper.remembered(Target, function).key, function.node.name)


def helper_value(scope: Scope, node: ast.expr, function: Func) -> form.Node:
    scope.followed.add(node)
    helper = helper_for(function, span_of(node))
    # A decorator may have turned it into any kind of object.
    return form.Other([helper]) if function.node.decorator_list else helper
