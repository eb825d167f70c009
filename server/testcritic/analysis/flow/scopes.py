"""Steps for blocks that change where a failure goes: `with`, cleanups, threads and fixtures."""

from testcritic.analysis import form
from testcritic.analysis.evidence import Doubt, Seen
from testcritic.analysis.flow.handlers import interrupt
from testcritic.analysis.flow.state import Flow, step
from testcritic.analysis.form import Node
from testcritic.analysis.values import UNKNOWN, Value
from testcritic.analysis.walk import Usage, unwrapped


@step(form.Scope)
def scope(flow: Flow, node: form.Scope) -> Value:
    first = len(flow.seen)
    manager = flow.evaluate(node.manager)
    flow.lose(manager)
    is_check = any(seen.doubt is None for seen in flow.seen[first:])
    for seen in flow.seen[first:]:
        if seen.node is node.manager:
            seen.kind = "expectation"
    if node.name:
        flow.bind(node.name, manager if node.suppresses == "no" and manager.root is not None else UNKNOWN)
    start = len(flow.seen)
    if node.suppresses == "no":
        flow.run(node.body)
    else:
        _run_suppressed(flow, node)
    if is_check or node.suppresses == "yes":
        flow.withdraw(start, lambda seen: seen.provokes or (seen.incidental and node.suppresses == "yes"))
    return UNKNOWN


def _run_suppressed(flow: Flow, node: form.Scope) -> None:
    start, before, outer = len(flow.seen), flow.variables.copy(), flow.expecting
    if node.suppresses == "yes":
        flow.expecting = node.span
    flow.run(node.body)
    flow.expecting, flow.cut = outer, None
    if node.suppresses == "yes":
        _cast_after_trigger(node, flow.seen[start:])
    if flow.variables != before:
        interrupt(flow, before, node.body)


def _cast_after_trigger(node: form.Scope, inside: list[Seen]) -> None:
    """Something in the block must raise. A check that follows every statement that could never runs."""
    by_node = {id(seen.node): seen for seen in inside}
    checks = [by_node.get(id(statement)) for statement in node.body]
    if node.expects_failure:
        for seen in inside:
            seen.throws = form.RECORDED
            if seen.doubt is not None and seen.doubt.rule != "check-after-raise":
                seen.doubt = None
    for statement in map(unwrapped, node.body) if node.name else ():
        if isinstance(statement, form.Check | form.Call) and node.name in Usage([statement]).reads:
            for reader in (seen for seen in inside if seen.span == statement.span and seen.kind != "unknown"):
                reader.doubt = Doubt("check-after-raise", reader.span, "name", node.name, cause=node.span)
    last_other = max((index for index, check in enumerate(checks) if check is None), default=-1)
    raises = last_other >= 0 and _ends_by_throwing(node.body[last_other])
    for check in reversed(checks[max(last_other, 0) + 1 :]):
        assert check is not None
        if check.doubt is not None and check.doubt.rule == "check-after-raise":
            continue
        if not raises and (node.expects_failure or not check.inert):
            break
        check.doubt = Doubt("check-after-raise", check.span, "raise" if raises else "inert", cause=node.span)


def _ends_by_throwing(statement: Node) -> bool:
    """If an inner manager stopped this exception, only checks would be left to raise the expected one."""
    if type(statement) is form.Scope:
        return statement.suppresses != "yes" and bool(statement.body) and _ends_by_throwing(statement.body[-1])
    return type(statement) is form.Fail and statement.stops


@step(form.Defer)
def defer(flow: Flow, node: form.Defer) -> Value:
    for seen in _run_at_another_time(flow, node.body):
        seen.throws = form.RECORDED
    return UNKNOWN


@step(form.Spawn)
def spawn(flow: Flow, node: form.Spawn) -> Value:
    start = len(flow.seen)
    for seen in _run_at_another_time(flow, node.body):
        if seen.live and (node.where not in ("thread", "task") or seen.throws != form.RECORDED):
            seen.doubt = Doubt("detached-check", seen.span, node.where, cause=node.span, only_alone=node.only_alone)
    flow.withdraw(start, lambda seen: seen.incidental)
    return UNKNOWN


def _run_at_another_time(flow: Flow, body: list[Node]) -> list[Seen]:
    usage = Usage(body)
    flow.captured |= usage.reads
    present = flow.variables
    flow.variables = {name: value for name, value in present.items() if value.run is not None}
    seen = flow.run_apart(body)
    flow.variables = present
    # The closures that it ran have added the names that they use.
    for name in flow.captured & present.keys():
        if present[name].run is None:
            flow.lose(present[name])
    flow.make_volatile(name for name, count in usage.writes.items() if flow.top.usage.writes[name] > count)
    return seen


@step(form.Implicit)
def implicit(flow: Flow, node: form.Implicit) -> Value:
    start, cut, effects = len(flow.seen), flow.cut, flow.has_effects
    for statement in node.body:
        flow.cut = None
        flow.evaluate(statement)
    flow.cut, flow.has_effects = cut, effects
    if len(flow.seen) > start:
        flow.withdraw(start, lambda seen: seen.doubt is not None)
        for seen in flow.seen[start:]:
            seen.throws, seen.unforced = form.RECORDED, None
            if seen.kind != "unknown":
                seen.kind = "implicit"
    return UNKNOWN


@step(form.Fallback)
def fallback(flow: Flow, node: form.Fallback) -> Value:
    flow.fallbacks.append(node)
    return UNKNOWN
