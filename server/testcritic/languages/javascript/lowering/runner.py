"""Lowers what a runner gives a test: `done`, the context `t`, `fail`, and timers."""

from tree_sitter import Node

from testcritic.ir import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering.assertions import assertion, passed
from testcritic.languages.javascript.lowering.detached import is_timer
from testcritic.languages.javascript.lowering.lowerer import FunctionLowerer
from testcritic.languages.javascript.lowering.results import is_boolean
from testcritic.languages.javascript.resolver import CALLED, External
from testcritic.languages.javascript.runners import PLAYWRIGHT
from testcritic.languages.javascript.vocabulary import CONTEXT, CONTEXT_CHECKS, HOOKS, SUITES, TESTS, THROWING_QUERY

_ERRORS = frozenset({"new_expression", "string", "template_string"})
# QUnit's ways to plan and to get a `done`.
_SAME_AS: dict[tuple[str, ...], tuple[str, ...]] = {("expect",): ("plan",), ("async", CALLED): ()}


def callback(lowerer: FunctionLowerer, call: Node, target: External) -> form.Node | None:
    """A call of `done`, `resolve`, `reject`, or a method of the context."""
    path, given, span = target.path, syntax.arguments(call), syntax.span(call)
    if target.module == CONTEXT and lowerer.context.runner.passes_checks:
        path = path[path[:1] == ("assert",) :] if target.path != ("assert",) else ("ok",)
        path = _SAME_AS.get(path, path)
    if path in ((), ("resolve",), ("reject",), ("end",)):
        return _finishes(lowerer, call, given, takes_error=path != ("resolve",), fails=path == ("reject",))
    name = path[0]
    if target.module != CONTEXT or len(path) > 1:
        return None
    if name in ("plan", "async"):
        lowerer.signals.append(call)
        return form.Call(span, None, lowerer.values(given))
    if name == "fail":
        return form.Fail(span, lowerer.values(given), form.RECORDED, stops=False)
    if name in ("skip", "todo") and all(argument.type in _ERRORS for argument in given):
        return form.Exit(span, "skip")
    if name in ("diagnostic", "comment", "log"):
        return form.Log(span, lowerer.values(given), syntax.text(call))
    if name == "pass":
        return passed(lowerer, call)
    if lowerer.context.runner.passes_checks:
        return _passed_check(lowerer, call, name, is_on_assert=target.path[0] == "assert")
    if name in CONTEXT_CHECKS:
        return lowerer.opaque_check(call, lowerer.values(given), form.RECORDED)
    return None


def _passed_check(lowerer: FunctionLowerer, call: Node, name: str, is_on_assert: bool) -> form.Node | None:
    """Plugins add checks to QUnit's `assert`, and nothing does to AVA's `t`."""
    table = lowerer.context.table_of(CONTEXT)
    if name == "timeout":
        return form.Call(syntax.span(call))
    return assertion(lowerer, call, (name,), CONTEXT) if is_on_assert or (table and name in table.checks) else None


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
        is_thrown = path == ("fail",) and not lowerer.context.runner.records_failures
        throws = form.ASSERTION_ERROR if is_thrown else form.RECORDED
        return form.Fail(span, lowerer.values(syntax.arguments(call)), throws, stops=False)
    if path == ("waitFor",) and target.module.startswith("@testing-library") and (answer := _ignored_answer(call)):
        # It tries again only after an exception.
        with lowerer.inside(syntax.arguments(call)[0]):
            return form.Try([lowerer.effect(answer)])
    if (target.module, path) == ("", ("pending",)):
        return form.Exit(span, "skip")
    if target.module in PLAYWRIGHT.modules and path[0] == "test":
        return _annotation(lowerer, call, path[-1])
    if path == ("it",) and target.module in ("", "mocha") and _is_nested_test(lowerer, call):
        lowerer.checks += 1
        return form.Uncollected(syntax.span(syntax.callee(call)), "nested", "")
    if (target.module, path) == ("events", ("once",)):
        lowerer.signals.append(call)
    is_runner = target.module in (CONTEXT, "test", "tap", "tape")
    words = lowerer.context.runner.synonyms.get(path[0], path[:1]) if is_runner else ()
    if any(word in TESTS or word in SUITES for word in words) and HOOKS.isdisjoint(path):
        # A subtest is listed and judged by itself.
        return form.Implicit([lowerer.opaque_check(call, lowerer.values(syntax.arguments(call)), form.RECORDED)])
    return None


def _ignored_answer(wait: Node) -> Node | None:
    """The comparison in `await waitFor(() => count === 2);`."""
    given, parent = syntax.arguments(wait), syntax.holder(wait)
    statement = syntax.holder(parent) if parent.type == "await_expression" else parent
    if not given or given[0].type not in syntax.FUNCTIONS or statement.type != "expression_statement":
        return None
    steps, result = syntax.steps_and_result(given[0])
    can_throw = any(THROWING_QUERY.match(syntax.called_name(node)) for node in syntax.own_nodes(given[0]))
    return result if result and not steps and is_boolean(result) and not can_throw else None


def _is_nested_test(lowerer: FunctionLowerer, call: Node) -> bool:
    """A `describe` in between would have its tests run."""
    is_direct = lowerer.test is not None and syntax.enclosing_function(call) == lowerer.function
    return is_direct and lowerer.context.runner.ignores_nested_tests and len(syntax.arguments(call)) > 1


def _annotation(lowerer: FunctionLowerer, call: Node, name: str) -> form.Node | None:
    """Playwright's `test.skip()` and `test.fail()`, inside a test."""
    if name == "fail":
        # The runner fails the test if its body passes.
        lowerer.way_to_fail(call)
    is_certain = all(condition.type == "true" for condition in syntax.arguments(call)[:1])
    return form.Exit(syntax.span(call), "skip") if name in ("skip", "fixme") and is_certain else None


def _timer_arguments(lowerer: FunctionLowerer, given: list[Node]) -> list[form.Node]:
    """A timer always fires, so a `done` that waits for one proves nothing."""
    signals = len(lowerer.signals)
    if given and given[0].type in syntax.FUNCTIONS:
        return [lowerer.closure(given[0]), *lowerer.values(given[1:])]
    values = lowerer.values(given)
    del lowerer.signals[signals:]
    return values
