"""Finds dropped expressions that start work which the test does not wait for."""

from typing import Literal

from tree_sitter import Node

from testcritic.ir import form
from testcritic.languages.javascript import syntax, vocabulary
from testcritic.languages.javascript.libraries import playwright
from testcritic.languages.javascript.lowering import assertions, promises, supertest
from testcritic.languages.javascript.lowering.chains import links_of
from testcritic.languages.javascript.lowering.lowerer import FunctionLowerer
from testcritic.languages.javascript.resolver import CALLED, Defined, External, Target, as_function
from testcritic.languages.javascript.runners import BY_MODULE, PLAYWRIGHT
from testcritic.languages.javascript.syntax import children, text
from testcritic.languages.javascript.waiting import CHAINING, is_deferred, suspends

_ASYNC_MODULES = frozenset({"fs", "child_process", "dns"})

Where = Literal["timer", "promise", "callback"]


def lower(lowerer: FunctionLowerer, statement: Node) -> form.Node | None:
    """None unless the expression starts such work."""
    is_awaited = statement.type == "await_expression"
    node = syntax.unwrap(children(statement)[0]) if is_awaited else statement
    if node.type not in ("call_expression", "new_expression", "member_expression"):
        return None
    where = "promise" if not is_awaited and _retries(lowerer, node) else _after_the_test(lowerer, statement, node)
    if where is None:
        return None
    before: list[form.Node] = []
    if syntax.method_call(node)[1] in CHAINING:
        start, links = promises.split(node)
        before.append(lower(lowerer, start) or lowerer.value(start))
        count = lowerer.possible_checks
        body = promises.steps(lowerer, node, links, outcome_is_used=False)
    else:
        count = lowerer.possible_checks
        body = [form.OpaqueValue([lowerer.value(node)])]
    # A callback that only fails is a watchdog, or passes an error on.
    has_check = lowerer.possible_checks > count or _names_a_check(lowerer, node)
    return form.Try([*before, form.Spawn(syntax.span(node), body, where) if has_check else form.Defer(body)])


def _retries(lowerer: FunctionLowerer, node: Node) -> bool:
    """Playwright's matchers fail only after seconds of trying, so no later `await` makes up for theirs."""
    if lowerer.context.runner is not PLAYWRIGHT or node.type != "call_expression":
        return False
    name = syntax.called_name(node)
    return name != "poll" and name in playwright.LIBRARY.matchers and assertions.is_asynchronous(lowerer, node, [name])


def _after_the_test(lowerer: FunctionLowerer, statement: Node, node: Node) -> Where | None:
    """`node` is the statement without any `await`."""
    if lowerer.lifetime is None:
        return None
    where = _beyond_await(lowerer, node) or (_later(lowerer, node) if node == statement else None)
    return where if where and lowerer.lifetime.ends_before(statement, is_timer=where == "timer") else None


def _names_a_check(lowerer: FunctionLowerer, call: Node) -> bool:
    """A function of the test's own was lowered where it is written, so its checks have not been counted here."""
    functions = (as_function(lowerer.resolve(given)) for given in syntax.arguments(call) if given.type == "identifier")
    return any(function and function.mentions(vocabulary.CHECKING_TEXT) for function in functions)


def _async_function(lowerer: FunctionLowerer, node: Node) -> Defined | None:
    function = as_function(lowerer.resolve(node))
    return function if function and is_deferred(function.node, function.scope.module) else None


def _ends_later(lowerer: FunctionLowerer, node: Node) -> bool:
    """An async function that waits for nothing rejects at once, and most runners then fail the run."""
    function = _async_function(lowerer, node)
    return function is not None and suspends(function.node, function.scope.module)


def may_fail_in_time(lowerer: FunctionLowerer, call: Node) -> bool:
    """An async helper whose promise is dropped still fails a test that goes on for long enough."""
    function = syntax.callee(call)
    is_too_late = _ends_later(lowerer, function) and lowerer.lifetime is not None and lowerer.lifetime.ends_before(call)
    return _async_function(lowerer, function) is not None and not is_too_late


def _beyond_await(lowerer: FunctionLowerer, node: Node) -> Where | None:
    """Neither a timer's id nor an array of promises is a promise, so `await` waits for none of their work."""
    if node.type != "call_expression":
        return None
    if syntax.method_call(node)[1] in ("forEach", "map"):
        return "callback" if any(_ends_later(lowerer, given) for given in syntax.arguments(node)[:1]) else None
    target = lowerer.resolve(syntax.callee(node))
    return "timer" if is_timer(target) or _only_starts_a_timer(lowerer, as_function(target)) else None


def is_timer(target: Target) -> bool:
    if not isinstance(target, External) or target.module not in ("", "timers"):
        return False
    return len(target.path) == 1 and target.path[0] in vocabulary.TIMERS


def _only_starts_a_timer(lowerer: FunctionLowerer, helper: Defined | None) -> bool:
    if helper is None or lowerer.context.part_played(helper.scope.module, "") != "helper":
        return False
    steps, result = syntax.steps_and_result(helper.node)
    work = [children(step)[0] if step.type == "expression_statement" else step for step in steps]
    work += [result] if result else []
    if len(work) != 1 or work[0].type != "call_expression":
        return False
    return is_timer(lowerer.context.resolver.resolve(syntax.callee(work[0]), helper.scope.module.scope_at(work[0])))


def _later(lowerer: FunctionLowerer, node: Node) -> Where | None:
    """Where the checks in this expression run, if that is not here and now."""
    if node.type == "new_expression":
        return "promise" if text(syntax.callee(node)) == "Promise" else None
    if syntax.method_call(node)[1] in CHAINING or supertest.is_request(lowerer, node):
        return "promise"
    is_call = node.type == "call_expression"
    if is_call and _ends_later(lowerer, syntax.callee(node)):
        callbacks = [given for given in syntax.arguments(node) if given.type in syntax.FUNCTIONS]
        return "promise" if any(map(syntax.is_async, callbacks)) else None
    root, links = links_of(node)
    names = [link.name for link in links]
    target = lowerer.resolve(syntax.callee(node) if is_call else node)
    module, path = (target.module, target.path) if isinstance(target, External) else ("", ())
    if assertions.is_asynchronous(lowerer, node, names):
        return None if _is_left_to_the_runner(lowerer, module, path, names) else "promise"
    # What an earlier call gave has been waited for, or is not a promise.
    if not path or not is_call or CALLED in path:
        return None
    if module in _ASYNC_MODULES and len(path) == 1 and not path[0].endswith("Sync"):
        return "callback"
    is_query = vocabulary.WAITING_QUERY.match(path[-1]) and (module.startswith("@testing-library") or path[0] == "vi")
    is_combined = path[0] == "Promise" and path[-1] != "reject" and root.type == "identifier"
    return "promise" if is_query or is_combined else None


def _is_left_to_the_runner(lowerer: FunctionLowerer, module: str, path: tuple[str, ...], names: list[str]) -> bool:
    is_matcher = path[:1] == ("expect",) and not {"resolves", "rejects"}.isdisjoint(names)
    return "notify" in names or (is_matcher and BY_MODULE.get(module, lowerer.context.runner).waits_for_matchers)
