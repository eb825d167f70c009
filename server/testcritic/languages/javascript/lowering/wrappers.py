"""Recognises calls that wrap a function, and leave it to their caller to run the result."""

from tree_sitter import Node

from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.libraries import table_of
from testcritic.languages.javascript.lowering.lowerer import FunctionLowerer
from testcritic.languages.javascript.resolver import Defined, External, as_function


def unrun_body(lowerer: FunctionLowerer, call: Node) -> Node | None:
    """The function in `fakeAsync(() => {…})`, which never runs if the result is dropped."""
    given = syntax.arguments(call) if call.type == "call_expression" else []
    functions = [argument for argument in given if argument.type in syntax.FUNCTIONS]
    if len(functions) != 1:
        return None
    target = lowerer.resolve(syntax.callee(call))
    if isinstance(target, External):
        table = table_of(target.module)
        return functions[0] if table and ".".join(target.path) in table.wrappers else None
    helper = as_function(target)
    is_helper = helper is not None and lowerer.context.part_played(helper.scope.module, "") == "helper"
    return functions[0] if helper and is_helper and _only_wraps(helper) else None


def _only_wraps(helper: Defined) -> bool:
    steps, result = syntax.steps_and_result(helper.node)
    return not steps and result is not None and result.type in syntax.FUNCTIONS
