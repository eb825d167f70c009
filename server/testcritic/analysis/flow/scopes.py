"""Steps for blocks that change where a failure goes: `with`, cleanups, threads and fixtures."""

from testcritic import excuses, rules
from testcritic.analysis.evidence import CheckPath
from testcritic.analysis.flow.calls import watch_for_tripwire
from testcritic.analysis.flow.handlers import attempt, interrupt
from testcritic.analysis.flow.state import Flow, step
from testcritic.analysis.values import UNKNOWN, Value
from testcritic.ir import effects, form
from testcritic.ir.form import Node
from testcritic.ir.walk import Usage, unwrapped, walk


@step(form.With)
def with_block(flow: Flow, node: form.With) -> Value:
    if _is_met_by_its_own_marker(node):
        return attempt(flow, form.Try(node.body, [form.Handler(node.span, [form.ANY_ERROR])]))
    first = len(flow.paths)
    manager = flow.evaluate(node.manager)
    flow.escape(manager)
    is_check = any(path.defect is None for path in flow.paths[first:])
    for path in flow.paths[first:]:
        if path.node is node.manager:
            path.kind = "expectation"
    if node.name:
        flow.bind(node.name, manager if node.suppresses == "no" and manager.root is not None else UNKNOWN)
    start = len(flow.paths)
    flow.blocks.append(node)
    if node.suppresses == "no":
        flow.run(node.body)
    else:
        _run_suppressed(flow, node)
    flow.blocks.pop()
    if is_check or node.suppresses == "yes":
        flow.grant(excuses.PROVOKES, flow.paths[start:])
    if node.suppresses == "yes":
        flow.withdraw(start, lambda path: path.is_plain_throw)
    if _only_throws(node):
        for path in flow.paths[first:start]:
            flow.cast(path, rules.AlwaysTrue("constant", span=path.span))
    return UNKNOWN


def _is_met_by_its_own_marker(node: form.With) -> bool:
    """`raises(Exception)` takes the failure of a closing `assert False` for the error that it expects."""
    if node.accepts != "any" or node.name or node.is_callback or len(node.body) < 2:
        return False
    last = unwrapped(node.body[-1])
    return type(last) is form.Fail and last.deliberate and last.throws == form.ASSERTION_ERROR


def _only_throws(node: form.With) -> bool:
    """The function that must throw does so by itself, whatever the code under test does."""
    last = node.body[-1] if node.is_callback and node.body else None
    if type(last) is not form.Fail or last.deliberate:
        return False
    # The code under test may build the error that the check then looks at.
    is_written_out = all(part.pure for part in walk(last.parts) if type(part) is form.Call)
    return node.accepts == "any" or (len(node.body) == 1 and is_written_out)


def _run_suppressed(flow: Flow, node: form.With) -> None:
    start, before, outer = len(flow.paths), flow.variables.copy(), flow.expecting
    if node.suppresses == "yes":
        flow.expecting = node.span
    flow.run(node.body)
    flow.expecting, flow.stop = outer, None
    if node.suppresses == "yes":
        _cast_after_trigger(flow, node, flow.paths[start:])
    if flow.variables != before:
        interrupt(flow, before, node.body)


def _cast_after_trigger(flow: Flow, node: form.With, inside: list[CheckPath]) -> None:
    """Something in the block must raise. A check that follows every statement that could never runs."""
    by_node = {id(path.node): path for path in inside}
    checks = [by_node.get(id(statement)) for statement in node.body]
    if node.expects_failure:
        for path in inside:
            path.throws = form.RECORDED
            if path.defect is not None and not isinstance(path.defect, rules.CheckAfterRaise):
                path.defect = None
    for statement in map(unwrapped, node.body) if node.name else ():
        if isinstance(statement, form.Check | form.Call) and node.name in Usage([statement]).reads:
            for reader in (path for path in inside if path.span == statement.span and path.kind != "unknown"):
                flow.cast(reader, rules.CheckAfterRaise("name", node.name, span=reader.span, cause=node.span))
    last_other = max((index for index, check in enumerate(checks) if check is None), default=-1)
    raises = last_other >= 0 and _ends_by_throwing(node.body[last_other])
    trailing = checks[max(last_other, 0) + 1 :]
    # One check may be meant to give the exception. Of several, most are not.
    takes_failures = node.accepts == "any" and not node.is_callback and last_other >= 0 and len(trailing) > 1
    for check in reversed(trailing):
        assert check is not None
        if isinstance(check.defect, rules.CheckAfterRaise):
            continue
        if takes_failures and not raises:
            flow.cast(check, rules.CheckAfterRaise("any", span=check.span, cause=node.span))
            continue
        if not raises and (node.expects_failure or not check.inert):
            break
        flow.cast(check, rules.CheckAfterRaise("raise" if raises else "inert", span=check.span, cause=node.span))


def _ends_by_throwing(statement: Node) -> bool:
    """If an inner manager stopped this exception, only checks would be left to raise the expected one."""
    if type(statement) is form.With:
        return statement.suppresses != "yes" and bool(statement.body) and _ends_by_throwing(statement.body[-1])
    return type(statement) is form.Fail and statement.stops


@step(form.Defer)
def defer(flow: Flow, node: form.Defer) -> Value:
    throws_before = flow.certain_throws
    for path in _run_at_another_time(flow, node.body):
        path.throws = form.RECORDED
    if flow.certain_throws > throws_before and flow.entered is not None:
        watch_for_tripwire(flow, flow.entered, flow.function.span)
    return UNKNOWN


@step(form.Spawn)
def spawn(flow: Flow, node: form.Spawn) -> Value:
    start, flow.entered = len(flow.paths), None
    inside = _run_at_another_time(flow, node.body)
    is_parallel = node.where in ("thread", "task")
    worker = flow.entered if any(type(statement) is form.Call for statement in node.body) else None
    cuts_work_short = is_parallel and not (worker is not None and effects.ends_with_its_checks(worker))
    for path in inside:
        if path.live and not (is_parallel and path.throws == form.RECORDED):
            runner = flow.top.function.late_failures_go_to
            defect = rules.DetachedCheck(node.where, "", cuts_work_short, runner, span=path.span, cause=node.span)
            flow.cast(path, defect)
    flow.withdraw(start, lambda path: path.is_plain_throw)
    return UNKNOWN


def _run_at_another_time(flow: Flow, body: list[Node]) -> list[CheckPath]:
    usage = Usage(body)
    flow.captured |= usage.reads
    present = flow.variables
    flow.variables = {name: value for name, value in present.items() if value.run is not None}
    path = flow.run_apart(body)
    flow.variables = present
    # The closures that it ran have added the names that they use.
    for name in flow.captured & present.keys():
        if present[name].run is None:
            flow.escape(present[name])
    flow.make_volatile(name for name, count in usage.writes.items() if flow.top.usage.writes[name] > count)
    return path


@step(form.Implicit)
def implicit(flow: Flow, node: form.Implicit) -> Value:
    start, stop, effects = len(flow.paths), flow.stop, flow.has_effects
    flow.catching += 1
    for statement in node.body:
        flow.stop = None
        flow.evaluate(statement)
    flow.catching -= 1
    flow.stop, flow.has_effects = stop, effects
    if len(flow.paths) > start:
        flow.withdraw(start, lambda path: path.defect is not None)
        for path in flow.paths[start:]:
            path.throws, path.unforced = form.RECORDED, None
            if path.kind != "unknown":
                path.kind = "implicit"
    return UNKNOWN


@step(form.IfNoOtherCheck)
def if_no_other_check(flow: Flow, node: form.IfNoOtherCheck) -> Value:
    flow.fallbacks.append(node)
    return UNKNOWN
