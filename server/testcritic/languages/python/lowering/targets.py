"""The functions behind `Helper` nodes, each lowered when the analysis first asks for it."""

import ast
from collections.abc import Callable

from testcritic.analysis import form
from testcritic.languages.python.lowering.scope import Scope
from testcritic.languages.python.symbols import Func, Module, span_of
from testcritic.source import Span


class Target:
    """The workspace finds it by `key` for as long as the module or class that owns it lives."""

    def __init__(self, module: Module, lower: Callable[[], form.Function]) -> None:
        self.key = next(module.workspace.target_keys)
        self._lower = lower
        self._function: form.Function | None = None
        module.workspace.targets[self.key] = self

    @property
    def function(self) -> form.Function:
        if self._function is None:
            self._function = self._lower()
        return self._function


def helper_for(function: Func, span: Span) -> form.Helper:
    """A method is lowered once for each class of `self`, since that decides which methods it calls in turn."""
    from testcritic.languages.python.lowering.functions import lower_helper

    targets = (function.receiver or function.module).memo
    target = targets.get(function.node)
    if target is None:
        target = targets[function.node] = Target(function.module, lambda: lower_helper(function))
    return form.Helper(span, target.key, function.node.name)


def helper_value(scope: Scope, node: ast.expr, function: Func) -> form.Node:
    scope.followed.add(node)
    helper = helper_for(function, span_of(node))
    # A decorator may have turned it into any kind of object.
    return form.Other([helper]) if function.node.decorator_list else helper
