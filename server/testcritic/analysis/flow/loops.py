"""The step for loops: when one has no rounds, and what its rounds leave known."""

from typing import Literal

from testcritic import rules
from testcritic.analysis.flow.expressions import use_up
from testcritic.analysis.flow.facts import prove_empty
from testcritic.analysis.flow.state import Flow, step, unreached
from testcritic.analysis.values import UNKNOWN, Value, is_empty
from testcritic.ir import form
from testcritic.ir.walk import Usage, contains, walk


@step(form.Loop)
def loop(flow: Flow, node: form.Loop) -> Value:
    over = UNKNOWN if node.over is None else flow.evaluate(node.over)
    if over.run is not None or over.root is not None:
        flow.escape(over)
    because = _why_no_rounds(flow, node, over)
    flow.has_effects |= node.over is None and not node.step
    flow.depth += 1
    if because is not None:
        flow.forget(node.names)
        for path in unreached(flow.run_apart(node.body), flow.depth):
            flow.cast(path, rules.EmptyLoop(because, path.is_plain_throw, span=path.span, cause=node.span), node)
    else:
        _run_rounds(flow, node)
        _note_what_is_used_up(flow, node, over)
    if node.otherwise:
        before = flow.variables.copy()
        flow.run(node.otherwise)
        flow.stop = None
        flow.join(before)
    flow.depth -= 1
    return UNKNOWN


def _why_no_rounds(flow: Flow, node: form.Loop, over: Value) -> Literal["empty", "used up", "condition"] | None:
    if is_empty(over):
        return "used up" if over.kind in ("generator", "iterator") else "empty"
    if node.source == "stream":
        return "used up" if over.is_drained else None
    if over.empty_since is not None and (node.source == "fixed" or _follows_at_once(flow, node, over)):
        return "empty"
    return "condition" if node.condition is not None and flow.evaluate(node.condition).truth is False else None


def _follows_at_once(flow: Flow, node: form.Loop, over: Value) -> bool:
    """Any code in between could have filled the collection through another reference."""
    previous = flow.order.neighbours(node)[0][-1:]
    proof = next((inner for inner in walk(previous) if getattr(inner, "span", None) == over.empty_since), None)
    return type(proof) is form.Check or (type(proof) is form.Branch and not proof.otherwise)


def _note_what_is_used_up(flow: Flow, node: form.Loop, over: Value) -> None:
    if type(node.over) is not form.Name:
        return
    if node.source == "stream":
        if not any(type(inner) is form.Exit and inner.how in ("break", "goto") for inner in walk(node.body)):
            prove_empty(flow, node.over, node.span, is_drained=True)
    elif over.kind and not contains(node.body, form.Exit, form.Fail):
        use_up(flow, node.over, over)


def _run_rounds(flow: Flow, node: form.Loop) -> None:
    """One pass stands for every round, after forgetting all that an earlier round could have changed."""
    head = [] if node.condition is None else [node.condition]
    usage = Usage([*head, *node.body, *node.step])
    changed = [*node.names, *usage.writes]
    flow.forget(changed)
    for name in usage.reads:
        value = flow.variables.get(name)
        if value is not None and value.tracked and value.run is None:
            flow.escape(value)
    before = flow.variables.copy()
    flow.run([*head, *node.body])
    flow.stop = None
    if node.step:
        flow.forget(changed)
        flow.run(node.step)
        flow.stop = None
    flow.join(before)
