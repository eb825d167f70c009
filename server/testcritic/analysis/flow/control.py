"""Steps for branches, loops and exits."""

from testcritic.analysis import form
from testcritic.analysis.evidence import Seen
from testcritic.analysis.flow.checks import assume, doubt_about, record_dropped
from testcritic.analysis.flow.expressions import use_up
from testcritic.analysis.flow.silence import watch_silent_branch
from testcritic.analysis.flow.state import Cut, Flow, step
from testcritic.analysis.values import UNKNOWN, Value, is_empty, of_constant
from testcritic.analysis.walk import Usage, contains, unwrapped, walk


@step(form.Branch)
def branch(flow: Flow, node: form.Branch) -> Value:
    before_condition = len(flow.seen)
    condition = flow.evaluate(node.condition)
    start, outer_guard = len(flow.seen), flow.guard
    flow.guard = node.span
    flow.depth += 1
    if condition.truth is None or node.platform or _is_defensive(node, condition):
        _run_both_arms(flow, node)
    else:
        _run_one_arm(flow, node, condition)
    flow.guard = outer_guard
    flow.depth -= 1
    if node.platform:
        for seen in flow.seen[start:]:
            seen.excused = True
    elif len(flow.seen) == before_condition:
        if condition.verdict or type(node.condition) is form.Logic:
            watch_silent_branch(flow, node)
    elif _only_logs(node.then):
        # In a chain of branches that all only log, the first has shown that to be the intent.
        for seen in flow.seen[start:]:
            if seen.doubt is not None and seen.doubt.rule == "silent-branch":
                seen.excused = True
    elif condition.echo is not None:
        for seen in flow.seen[start:]:
            if seen.kind == "failure" and seen.guard is node.span:
                seen.doubt = doubt_about(condition, node.span)
    return UNKNOWN


def _is_defensive(node: form.Branch, condition: Value) -> bool:
    """`if x != nil` around a use of a value that is known to be there is caution, not a check."""
    if condition.subject != "present":
        return False
    checks = (inner for inner in walk(node.then) if isinstance(inner, form.Check | form.Fail))
    return bool(condition.truth) or all(check.throws != form.RECORDED for check in checks)


def _only_logs(body: list[form.Node]) -> bool:
    return bool(body) and all(type(unwrapped(statement)) is form.Log for statement in body)


def _run_both_arms(flow: Flow, node: form.Branch) -> None:
    before = flow.variables
    flow.variables = before.copy()
    assume(flow, node.condition, True, node.span)
    flow.run(node.then)
    after_then, then_cut = flow.variables, flow.cut
    flow.variables, flow.cut = before, None
    # Without an exit from either arm, the join would drop the fact again at once.
    if then_cut is not None or node.otherwise:
        assume(flow, node.condition, False, node.span)
        flow.run(node.otherwise)
    if then_cut is None and flow.cut is None:
        flow.join(after_then)
    elif then_cut is None:
        _leave(flow, flow.variables, flow.cut)
        flow.variables, flow.cut = after_then, None
    else:
        _leave(flow, after_then, then_cut)
        if flow.cut is not None:
            flow.cut = _least_damning(then_cut, flow.cut)


def _leave(flow: Flow, variables: dict[str, Value], cut: Cut | None) -> None:
    """A jump takes its values to a point that does not join with this path."""
    if cut is not None and cut.how in ("break", "continue", "goto", "throw"):
        for value in variables.values():
            if value.run is not None:
                flow.lose(value)


def _least_damning(first: Cut, second: Cut) -> Cut:
    """A skip is the cut only where both arms skip."""
    return second if first.how == "skip" else first


def _run_one_arm(flow: Flow, node: form.Branch, condition: Value) -> None:
    taken, untaken = (node.then, node.otherwise) if condition.truth else (node.otherwise, node.then)
    doubt = doubt_about(condition, node.span, guards=True)
    skipped = flow.run_apart(untaken)
    start = len(flow.seen)
    flow.run(taken)
    is_flag = condition.proof == "constant" and type(node.condition) in (form.Name, form.Const)
    if is_flag and any(seen.live for seen in flow.seen[start:]):
        # A switch between two sets of checks, kept for the day when it is flipped.
        for seen in skipped:
            seen.excused = True
    else:
        flow.cast_doubt_under(doubt, skipped, flow.depth)
    if flow.cut is not None and flow.cut.how in ("return", "continue", "break"):
        flow.cut = Cut(flow.cut.how, flow.cut.span, doubt)


@step(form.Loop)
def loop(flow: Flow, node: form.Loop) -> Value:
    over = UNKNOWN if node.over is None else flow.evaluate(node.over)
    if over.run is not None or over.root is not None:
        flow.lose(over)
    never = is_empty(over) or (node.condition is not None and flow.evaluate(node.condition).truth is False)
    flow.has_effects |= node.over is None and not node.step
    flow.depth += 1
    if never:
        flow.forget(node.names)
        _cast_no_rounds(flow, node, over, flow.run_apart(node.body))
    else:
        _run_rounds(flow, node)
        if node.over is not None and over.kind and not contains(node.body, form.Exit, form.Fail):
            use_up(flow, node.over, over)
    if node.otherwise:
        before = flow.variables.copy()
        flow.run(node.otherwise)
        flow.cut = None
        flow.join(before)
    flow.depth -= 1
    return UNKNOWN


def _cast_no_rounds(flow: Flow, node: form.Loop, over: Value, checks: list[Seen]) -> None:
    reason = "condition" if node.over is None else "used up" if over.kind in ("generator", "iterator") else "empty"
    flow.cast_unreached(checks, flow.depth, "empty-loop", reason, node.span)


def _run_rounds(flow: Flow, node: form.Loop) -> None:
    """One pass stands for every round, after forgetting all that an earlier round could have changed."""
    head = [] if node.condition is None else [node.condition]
    usage = Usage([*head, *node.body, *node.step])
    changed = [*node.names, *usage.writes]
    flow.forget(changed)
    for name in usage.reads:
        value = flow.variables.get(name)
        if value is not None and value.tracked and value.run is None:
            flow.lose(value)
    before = flow.variables.copy()
    flow.run([*head, *node.body])
    flow.cut = None
    if node.step:
        flow.forget(changed)
        flow.run(node.step)
        flow.cut = None
    flow.join(before)


@step(form.Exit)
def leave(flow: Flow, node: form.Exit) -> Value:
    value = of_constant(None) if node.value is None else flow.evaluate(node.value)
    if node.how == "return":
        is_own_mock = value.root is value and value.tracked
        flow.returned.append(Value("mock") if is_own_mock else UNKNOWN if value.root is not None else value)
        if flow.is_test and value.verdict:
            record_dropped(flow, node.span, "returned")
    flow.lose(value)
    flow.left_early |= node.how != "skip" or flow.depth > 0
    flow.cut = Cut(node.how, node.span)
    return UNKNOWN


@step(form.Label)
def label(flow: Flow, node: form.Label) -> Value:
    flow.cut = None
    flow.forget(list(flow.variables))
    return UNKNOWN
