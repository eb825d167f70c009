"""Lowers what a runner gives a test: `done`, the context `t`, `fail`, and timers."""

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering.assertions import passed
from testcritic.languages.javascript.lowering.detached import is_timer
from testcritic.languages.javascript.lowering.unit import Unit
from testcritic.languages.javascript.resolver import CONTEXT, External
from testcritic.languages.javascript.vocabulary import CONTEXT_CHECKS, HOOKS, SUITES, TESTS

_ERRORS = frozenset({"new_expression", "string", "template_string"})


def callback(unit: Unit, call: Node, target: External) -> form.Node | None:
    """A call of `done`, `resolve`, `reject`, or a method of the context."""
    path, given, span = target.path, syntax.arguments(call), syntax.span(call)
    if path in ((), ("resolve",), ("reject",), ("end",)):
        return _finishes(unit, call, given, takes_error=path != ("resolve",), fails=path == ("reject",))
    name = path[0]
    if target.module != CONTEXT or len(path) > 1:
        return None
    if name == "plan":
        unit.signals.append(call)
    elif name == "fail":
        return form.Fail(span, unit.values(given), form.RECORDED, stops=False)
    elif name in ("skip", "todo") and all(argument.type in _ERRORS for argument in given):
        return form.Exit(span, "skip")
    elif name in ("diagnostic", "comment", "log"):
        return form.Log(span, unit.values(given), syntax.text(call))
    elif name == "pass":
        return passed(unit, call)
    elif name in CONTEXT_CHECKS:
        return unit.opaque_check(call, unit.values(given), form.RECORDED)
    return None


def _finishes(unit: Unit, call: Node, given: list[Node], takes_error: bool, fails: bool) -> form.Node:
    parts = unit.values(given)
    if fails or (takes_error and given and given[0].type in _ERRORS):
        return form.Fail(syntax.span(call), parts, form.RECORDED, stops=False)
    if takes_error and given and given[0].type not in ("null", "undefined"):
        return unit.check(call, form.Not(form.Other(parts)), form.RECORDED)
    unit.finishes.append(call)
    if unit.optional_depth:
        unit.signals.append(call)
    return form.Other(parts)


def utility(unit: Unit, call: Node, target: External) -> form.Node | None:
    path, span = target.path, syntax.span(call)
    if not path:
        return None
    if is_timer(target):
        return form.Call(span, None, _timer_arguments(unit, syntax.arguments(call)))
    if not target.module and path in (("fail",), ("process", "exit")):
        is_thrown = path == ("fail",) and unit.surroundings.expect_runner != "jasmine"
        throws = form.ASSERTION_ERROR if is_thrown else form.RECORDED
        return form.Fail(span, unit.values(syntax.arguments(call)), throws, stops=False)
    if (target.module, path) == ("", ("pending",)):
        return form.Exit(span, "skip")
    if (target.module, path) == ("events", ("once",)):
        unit.signals.append(call)
    is_runner = target.module in (CONTEXT, "test", "tap", "tape")
    if is_runner and (path[0] in TESTS or path[0] in SUITES) and HOOKS.isdisjoint(path):
        # A subtest is listed and judged by itself.
        return form.Implicit([unit.opaque_check(call, unit.values(syntax.arguments(call)), form.RECORDED)])
    return None


def _timer_arguments(unit: Unit, given: list[Node]) -> list[form.Node]:
    """A timer always fires, so a `done` that waits for one proves nothing."""
    signals = len(unit.signals)
    if given and given[0].type in syntax.FUNCTIONS:
        return [unit.closure(given[0]), *unit.values(given[1:])]
    values = unit.values(given)
    del unit.signals[signals:]
    return values
