"""Lowers promise chains."""

import re

from tree_sitter import Node

from testcritic.base.source import Span
from testcritic.ir import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering import assertions
from testcritic.languages.javascript.lowering.chains import Link, links_of
from testcritic.languages.javascript.lowering.lowerer import FunctionLowerer
from testcritic.languages.javascript.lowering.variables import caught_name
from testcritic.languages.javascript.resolver import External, as_function
from testcritic.languages.javascript.vocabulary import THROW_TEXT
from testcritic.languages.javascript.waiting import CHAINING

_NAMES_A_FAILURE = re.compile(r"(?i)fail|throw|unexpected|unreach|should")
_REJECTS = re.compile(rb"\bPromise\.reject\(")


def chain(lowerer: FunctionLowerer, node: Node) -> form.Node:
    """`….then(…).catch(…)`, which runs like the `try` that it stands for."""
    start, links = split(node)
    first = form.Await(lowerer.value(start))
    if _is_final_wait(lowerer, node):
        return form.OpaqueValue([first, *steps(lowerer, node, links, outcome_is_used=False)], "promise")
    is_used = syntax.holder(node).type != "expression_statement"
    return form.OpaqueValue([first, form.Defer(steps(lowerer, node, links, is_used))], "promise")


def split(node: Node) -> tuple[Node, list[Link]]:
    _, links = links_of(node)
    count = next((index for index, link in enumerate(reversed(links)) if not _chains(link)), len(links))
    return links[-count].receiver, links[-count:]


def _chains(link: Link) -> bool:
    return link.name in CHAINING and link.call is not None


def _is_final_wait(lowerer: FunctionLowerer, node: Node) -> bool:
    """The function waits for it here, and has no use for its value."""
    parent = syntax.holder(node)
    if parent.type == "await_expression":
        return syntax.holder(parent).type == "expression_statement"
    if lowerer.test is None or parent.type not in ("return_statement", "arrow_function"):
        return False
    # A `try` does not catch what a returned promise rejects with.
    return lowerer.function in (parent, syntax.holder(syntax.holder(parent)) if parent != lowerer.function else None)


def steps(lowerer: FunctionLowerer, node: Node, links: list[Link], outcome_is_used: bool) -> list[form.Node]:
    body: list[form.Node] = [form.Call(syntax.span(node))]
    for index, link in enumerate(links):
        given = link.arguments
        if link.name == "finally":
            body = [form.Try(body, final=_run(lowerer, given[:1]))]
            continue
        on_value, on_error = (given[:1], given[1:2]) if link.name == "then" else ([], given[:1])
        if on_error and (on_error[0].type in syntax.FUNCTIONS or _only_prints(lowerer, on_error[0])):
            is_seen = outcome_is_used or (index + 1 < len(links) and _takes_value(links[index + 1]))
            body = [_handled(lowerer, body, link, on_value, on_error[0], is_seen)]
        else:
            # A handler that is only named may pass the failure on, as `done` does.
            body += [*_run(lowerer, on_value), *_run(lowerer, on_error)]
    return body


def _takes_value(link: Link) -> bool:
    given = link.arguments[:1]
    return link.name == "then" and any(fn.type not in syntax.FUNCTIONS or syntax.parameters(fn) for fn in given)


def _run(lowerer: FunctionLowerer, callbacks: list[Node]) -> list[form.Node]:
    if not callbacks:
        return []
    callback = callbacks[0]
    if callback.type in syntax.FUNCTIONS:
        return lowerer.inlined(callback, awaited=True)
    if _is_a_marker(lowerer, callback):
        return [lowerer.opaque_check(callback, [lowerer.value(callback)], form.RECORDED)]
    return [form.OpaqueValue([lowerer.value(callback)])]


def _is_a_marker(lowerer: FunctionLowerer, callback: Node) -> bool:
    """`.then(fail, …)` says that the promise must not resolve."""
    function = as_function(lowerer.resolve(callback))
    if function and lowerer.context.part_played(function.scope.module, "") == "helper":
        return function.mentions(THROW_TEXT) or function.mentions(_REJECTS)
    return _NAMES_A_FAILURE.search(syntax.dotted(callback)) is not None


def _only_prints(lowerer: FunctionLowerer, callback: Node) -> bool:
    target = lowerer.resolve(callback)
    return isinstance(target, External) and not target.module and target.path[:-1] == ("console",)


def _handled(
    lowerer: FunctionLowerer, body: list[form.Node], link: Link, on_value: list[Node], on_error: Node, is_seen: bool
) -> form.Node:
    otherwise = _run(lowerer, on_value)
    handler = form.Handler(_header(link, on_error), [form.ANY_ERROR], may_catch_nil=True, gives_result=is_seen)
    if on_error.type in syntax.FUNCTIONS:
        with lowerer.optional():
            handler.body = lowerer.inlined(on_error, awaited=True)
        with lowerer.inside(on_error):
            handler.name = caught_name(lowerer, next(iter(syntax.parameters(on_error)), None))
    return form.Try(body, [handler], otherwise)


def _header(link: Link, handler: Node) -> Span:
    assert link.call is not None
    method = syntax.field(syntax.callee(link.call), "property")
    return syntax.span(method, link.call) if link.name == "catch" else syntax.span(handler)


def settled(lowerer: FunctionLowerer, call: Node) -> form.Node | None:
    """`Promise.allSettled(…)` whose outcomes nothing reads, which runs like a `try` that catches everything."""
    waiter, given = syntax.holder(call), syntax.arguments(call)
    if waiter.type != "await_expression" or syntax.holder(waiter).type != "expression_statement" or len(given) != 1:
        return None
    receiver, method = syntax.method_call(given[0])
    callbacks = syntax.arguments(given[0]) if method == "map" else []
    if len(callbacks) == 1 and syntax.is_async(callbacks[0]):
        work: list[form.Node] = [form.OpaqueValue([lowerer.value(receiver)]), *_run(lowerer, callbacks)]
    elif given[0].type == "array" and all(_only_rejects(lowerer, item) for item in syntax.children(given[0])):
        work = [form.Await(lowerer.value(item)) for item in syntax.children(given[0])]
    else:
        return None
    return form.Try(work, [form.Handler(syntax.span(syntax.callee(call)), [form.ANY_ERROR])])


def _only_rejects(lowerer: FunctionLowerer, promise: Node) -> bool:
    """None of its checks can throw before `allSettled` has it."""
    if promise.type != "call_expression":
        return False
    if assertions.is_asynchronous(lowerer, promise, [link.name for link in links_of(promise)[1]]):
        return True
    function = as_function(lowerer.resolve(syntax.callee(promise)))
    return function is not None and syntax.is_async(function.node)
