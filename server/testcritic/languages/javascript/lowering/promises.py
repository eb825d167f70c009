"""Lowers promise chains, timers and other work that calls back later."""

import re
from typing import Literal

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering import matchers
from testcritic.languages.javascript.lowering.chains import Link, links_of
from testcritic.languages.javascript.lowering.handlers import attempt, caught_name
from testcritic.languages.javascript.lowering.unit import Unit
from testcritic.languages.javascript.resolver import Defined, External, Target
from testcritic.languages.javascript.syntax import children, text
from testcritic.languages.javascript.vocabulary import WAITING_QUERY
from testcritic.languages.javascript.waiting import CHAINING, is_deferred
from testcritic.source import Span

TIMERS = frozenset({"setTimeout", "setInterval", "setImmediate", "requestAnimationFrame"})
_ASYNC_MODULES = frozenset({"fs", "child_process", "dns"})
_SUPERTEST = re.compile(rb"['\"]supertest['\"]")

Where = Literal["timer", "promise", "callback"]


def chain(unit: Unit, node: Node) -> form.Node:
    """`….then(…).catch(…)`, which runs like the `try` that it stands for."""
    start, links = _split(node)
    first = form.Await(unit.value(start))
    if _is_final_wait(unit, node):
        return form.Other([first, *_steps(unit, node, links, outcome_is_used=False)], "promise")
    is_used = syntax.holder(node).type != "expression_statement"
    return form.Other([first, form.Defer(_steps(unit, node, links, is_used))], "promise")


def _split(node: Node) -> tuple[Node, list[Link]]:
    _, links = links_of(node)
    count = next((index for index, link in enumerate(reversed(links)) if not _chains(link)), len(links))
    return links[-count].receiver, links[-count:]


def _chains(link: Link) -> bool:
    return link.name in CHAINING and link.call is not None


def _is_final_wait(unit: Unit, node: Node) -> bool:
    """The function waits for it here, and has no use for its value."""
    parent = syntax.holder(node)
    if parent.type == "await_expression":
        return syntax.holder(parent).type == "expression_statement"
    if unit.test is None or parent.type not in ("return_statement", "arrow_function"):
        return False
    # A `try` does not catch what a returned promise rejects with.
    return unit.function in (parent, syntax.holder(syntax.holder(parent)) if parent != unit.function else None)


def _steps(unit: Unit, node: Node, links: list[Link], outcome_is_used: bool) -> list[form.Node]:
    body: list[form.Node] = [form.Call(syntax.span(node))]
    for index, link in enumerate(links):
        given = link.arguments
        if link.name == "finally":
            body = [form.Try(body, final=_run(unit, given[:1]))]
            continue
        on_value, on_error = (given[:1], given[1:2]) if link.name == "then" else ([], given[:1])
        if on_error and on_error[0].type in syntax.FUNCTIONS:
            is_seen = outcome_is_used or (index + 1 < len(links) and _takes_value(links[index + 1]))
            body = [_handled(unit, body, link, on_value, on_error[0], is_seen)]
        else:
            # A handler that is only named may pass the failure on, as `done` does.
            body += [*_run(unit, on_value), form.Other(unit.values(on_error))]
    return body


def _takes_value(link: Link) -> bool:
    given = link.arguments[:1]
    return link.name == "then" and any(fn.type not in syntax.FUNCTIONS or syntax.parameters(fn) for fn in given)


def _run(unit: Unit, callbacks: list[Node]) -> list[form.Node]:
    if callbacks and callbacks[0].type in syntax.FUNCTIONS:
        return unit.inlined(callbacks[0], awaited=True)
    return [form.Other(unit.values(callbacks))] if callbacks else []


def _handled(
    unit: Unit, body: list[form.Node], link: Link, on_value: list[Node], on_error: Node, is_seen: bool
) -> form.Node:
    otherwise = _run(unit, on_value)
    with unit.optional():
        steps = unit.inlined(on_error, awaited=True)
    if is_seen:
        steps.append(form.Store(form.Other(), "", form.Other()))
    with unit.inside(on_error):
        name = caught_name(unit, next(iter(syntax.parameters(on_error)), None))
    handler = form.Handler(_header(link, on_error), [form.ANY_ERROR], steps, name)
    statement = form.Try(body, [handler], otherwise)
    return attempt(unit, statement, [link.receiver, *on_value], on_error)


def _header(link: Link, handler: Node) -> Span:
    assert link.call is not None
    method = syntax.field(syntax.callee(link.call), "property")
    return syntax.span(method, link.call) if link.name == "catch" else syntax.span(handler)


def detached(unit: Unit, statement: Node) -> form.Node | None:
    """For a dropped expression: its lowering, if it starts work that the test does not wait for."""
    lifetime = unit.lifetime
    # An array of promises is no promise, so awaiting it waits for none of them.
    is_awaited = statement.type == "await_expression"
    node = syntax.unwrap(children(statement)[0]) if is_awaited else statement
    if lifetime is None or node.type not in ("call_expression", "new_expression", "member_expression"):
        return None
    where = _of_async_callbacks(unit, node) or (None if is_awaited else _later(unit, node))
    if where is None or not lifetime.ends_before(statement, is_timer=where == "timer"):
        return None
    before: list[form.Node] = []
    if syntax.method_call(node)[1] in CHAINING:
        start, links = _split(node)
        before.append(detached(unit, start) or unit.value(start))
        count = unit.checks + unit.helper_calls
        body = _steps(unit, node, links, outcome_is_used=False)
    else:
        count = unit.checks + unit.helper_calls
        body = [form.Other([unit.value(node)])]
    # A callback that only fails is a watchdog, or passes an error on.
    has_check = unit.checks + unit.helper_calls > count or _names_its_callback(node)
    return form.Try([*before, form.Spawn(syntax.span(node), body, where) if has_check else form.Defer(body)])


def _names_its_callback(call: Node) -> bool:
    return syntax.method_call(call)[1] in ("forEach", "map") and syntax.arguments(call)[0].type == "identifier"


def is_async(unit: Unit, function: Node) -> bool:
    target = unit.resolve(function)
    is_function = isinstance(target, Defined) and target.node.type in syntax.FUNCTIONS
    return is_function and isinstance(target, Defined) and is_deferred(target.node, target.scope.module)


def _of_async_callbacks(unit: Unit, node: Node) -> Where | None:
    if syntax.method_call(node)[1] not in ("forEach", "map"):
        return None
    return "callback" if any(is_async(unit, given) for given in syntax.arguments(node)[:1]) else None


def _later(unit: Unit, node: Node) -> Where | None:
    """Where the checks in this expression run, if that is not here and now."""
    if node.type == "new_expression":
        return "promise" if text(syntax.callee(node)) == "Promise" else None
    root, links = links_of(node)
    names = [link.name for link in links]
    if links and _chains(links[-1]):
        return "promise"
    target = unit.resolve(syntax.callee(node) if node.type == "call_expression" else node)
    if isinstance(target, Defined) and node.type == "call_expression" and is_async(unit, syntax.callee(node)):
        callbacks = [given for given in syntax.arguments(node) if given.type in syntax.FUNCTIONS]
        return "promise" if any(map(syntax.is_async, callbacks)) else None
    path = target.path if isinstance(target, External) else ()
    if not matchers.ASYNCHRONOUS.isdisjoint((*names, *path)):
        return _of_assertion(unit, target, names)
    if "expect" in names[1:] and unit.module.mentions(_SUPERTEST):
        return "promise"
    if not path or node.type != "call_expression" or not isinstance(target, External):
        return None
    if path[-1] in TIMERS and target.module in ("", "timers"):
        return "timer"
    if target.module in _ASYNC_MODULES and len(path) == 1 and not path[0].endswith("Sync"):
        return "callback"
    is_query = WAITING_QUERY.match(path[-1]) and (target.module.startswith("@testing-library") or path[0] == "vi")
    return "promise" if is_query or (path[0] == "Promise" and root.type == "identifier") else None


def _of_assertion(unit: Unit, target: Target, names: list[str]) -> Where | None:
    is_ours = isinstance(target, External) and bool(target.path) and target.path[0] in ("expect", "assert")
    if "notify" in names or not (is_ours or "should" in names):
        return None
    if isinstance(target, External) and target.path[0] == "expect" and not {"resolves", "rejects"}.isdisjoint(names):
        # Vitest waits for these by itself.
        runner = target.module if target.module in ("@jest/globals", "expect") else unit.surroundings.expect_runner
        return None if target.module == "vitest" or runner == "vitest" else "promise"
    return "promise"
