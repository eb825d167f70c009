"""Lowers what a runner gives a test: `done`, the context `t`, `fail`, and timers."""

from tree_sitter import Node

from testcritic.ir import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering.assertions import passed
from testcritic.languages.javascript.lowering.detached import is_timer
from testcritic.languages.javascript.lowering.lowerer import FunctionLowerer
from testcritic.languages.javascript.resolver import External
from testcritic.languages.javascript.vocabulary import CONTEXT, CONTEXT_CHECKS, HOOKS, SUITES, TESTS

_ERRORS = frozenset({"new_expression", "string", "template_string"})


def callback(lowerer: FunctionLowerer, call: Node, target: External) -> form.Node | None:
    """A call of `done`, `resolve`, `reject`, or a method of the context."""
    path, given, span = target.path, syntax.arguments(call), syntax.span(call)
    if path in ((), ("resolve",), ("reject",), ("end",)):
        return _finishes(lowerer, call, given, takes_error=path != ("resolve",), fails=path == ("reject",))
    name = path[0]
    if target.module != CONTEXT or len(path) > 1:
        return None
    if name == "plan":
        lowerer.signals.append(call)
    elif name == "fail":
        return form.Fail(span, lowerer.values(given), form.RECORDED, stops=False)
    elif name in ("skip", "todo") and all(argument.type in _ERRORS for argument in given):
        return form.Exit(span, "skip")
    elif name in ("diagnostic", "comment", "log"):
        return form.Log(span, lowerer.values(given), syntax.text(call))
    elif name == "pass":
        return passed(lowerer, call)
    elif name in CONTEXT_CHECKS:
        return lowerer.opaque_check(call, lowerer.values(given), form.RECORDED)
    return None


def _finishes(lowerer: FunctionLowerer, call: Node, given: list[Node], takes_error: bool, fails: bool) -> form.Node:
    parts = lowerer.values(given)
    if fails or (takes_error and given and given[0].type in _ERRORS):
        return form.Fail(syntax.span(call), parts, form.RECORDED, stops=False)
    if takes_error and given and given[0].type not in ("null", "undefined"):
        return lowerer.check(call, form.Not(form.OpaqueValue(parts)), form.RECORDED)
    if lowerer.optional_depth:
        lowerer.signals.append(call)
    return form.Finish(syntax.span(call), parts)


def utility(lowerer: FunctionLowerer, call: Node, target: External) -> form.Node | None:
    path, span = target.path, syntax.span(call)
    if not path:
        return None
    if is_timer(target):
        return form.Call(span, None, _timer_arguments(lowerer, syntax.arguments(call)))
    if not target.module and path in (("fail",), ("process", "exit")):
        is_thrown = path == ("fail",) and lowerer.context.expect_runner != "jasmine"
        throws = form.ASSERTION_ERROR if is_thrown else form.RECORDED
        return form.Fail(span, lowerer.values(syntax.arguments(call)), throws, stops=False)
    if (target.module, path) == ("", ("pending",)):
        return form.Exit(span, "skip")
    if (target.module, path) == ("events", ("once",)):
        lowerer.signals.append(call)
    is_runner = target.module in (CONTEXT, "test", "tap", "tape")
    if is_runner and (path[0] in TESTS or path[0] in SUITES) and HOOKS.isdisjoint(path):
        # A subtest is listed and judged by itself.
        return form.Implicit([lowerer.opaque_check(call, lowerer.values(syntax.arguments(call)), form.RECORDED)])
    return None


def _timer_arguments(lowerer: FunctionLowerer, given: list[Node]) -> list[form.Node]:
    """A timer always fires, so a `done` that waits for one proves nothing."""
    signals = len(lowerer.signals)
    if given and given[0].type in syntax.FUNCTIONS:
        return [lowerer.closure(given[0]), *lowerer.values(given[1:])]
    values = lowerer.values(given)
    del lowerer.signals[signals:]
    return values
