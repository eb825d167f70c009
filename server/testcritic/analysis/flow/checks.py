"""Steps for checks, and for the things that were meant to be checks."""

from msgspec.structs import replace

from testcritic.analysis import form
from testcritic.analysis.evidence import Doubt
from testcritic.analysis.flow.premises import watch_for_premise
from testcritic.analysis.flow.state import STEPS, Cut, Flow, step
from testcritic.analysis.form import Node
from testcritic.analysis.values import REFLEXIVE_KINDS, SCALAR_KINDS, UNKNOWN, Constant, Value, constants_in
from testcritic.analysis.walk import contains
from testcritic.source import Span

_NIL = form.Const(None)
_RULE_OF_PROOF = {"self": "self-comparison", "stale": "stale-check"}


def doubt_about(condition: Value, span: Span, guards: bool = False) -> Doubt:
    """Why a condition whose outcome is known proves nothing."""
    if condition.echo is not None:
        return Doubt("mock-only", span, "unused" if condition.echo.kind == "mock" else "echo")
    rule = _RULE_OF_PROOF.get(condition.proof, "always-true")
    subject = "guard" if guards and condition.proof == "contradiction" else condition.subject
    return Doubt(rule, span, condition.proof, subject, cause=condition.origin)


@step(form.Check)
def check(flow: Flow, node: form.Check) -> Value:
    holds = node.holds
    value = STEPS[type(holds)](flow, holds)
    seen = flow.record(node.span, "assertion", node.throws)
    seen.node = node
    if value.subject == "present" and node.throws != form.RECORDED:
        # Where failures are thrown, asking twice whether a value is there is mostly done for a type checker.
        seen.excused = True
    elif node.narrows:
        seen.excused = bool(value.truth) or (type(holds) is form.Compare and holds.right == _NIL)
        seen.doubt = replace(doubt_about(value, node.span), only_alone=True) if value.truth else None
    elif value.truth is False:
        # It can only fail, so it is another way to write "must not get here".
        seen.kind, seen.node = "failure", None
    elif value.truth or value.echo is not None:
        seen.doubt = doubt_about(value, node.span)
        watch_for_premise(flow, seen, node)
        if flow.depth and _is_marker(node):
            # `assert True` marks the good path where the other path holds the failure.
            seen.doubt = Doubt("always-true", node.span, "constant", "bool", only_alone=True)
    if node.message is not None:
        _question_message(flow, node, node.message, is_dead=seen.doubt is not None)
    if flow.expecting is not None:
        seen.inert = _runs_no_code(flow, holds)
    if node.stops and value.truth is None:
        assume(flow, holds, True, node.span)
    return UNKNOWN


def _is_marker(check: form.Check) -> bool:
    """`assert True`, `assert 1, "fine"` or `assertEqual(0, 0)`, but not a call that a comma made the message."""
    sides = (check.holds.left, check.holds.right) if type(check.holds) is form.Compare else (check.holds,)
    constants = [side.value for side in sides if type(side) is form.Const]
    has_plain_message = check.message is None or type(check.message) is form.Const
    return len(constants) == len(sides) and all(value in (0, 1) for value in constants) and has_plain_message


def _question_message(flow: Flow, node: form.Check, message: Node, is_dead: bool) -> None:
    value = flow.evaluate(message)
    is_data = value.kind in ("int", "float") or (value.kind in ("list", "tuple") and value.size is not None)
    # A container of variables is there to help debug, whatever they held at first.
    is_data &= type(message) is not form.Built or not contains([message], form.Name)
    is_operand = is_data and constants_in(value) is not None and type(node.holds) not in (form.Compare, form.Not)
    flow.lose(value)
    if not is_dead and (is_operand or type(message) is form.Compare):
        flow.record(node.span, "remark", doubt=Doubt("comma-for-comparison", node.span, "value" if is_operand else ""))


def _runs_no_code(flow: Flow, node: Node) -> bool:
    """Even `==` or a truth test runs code, unless the operands are built in."""
    if type(node) is form.Calls:
        return not contains([node], form.Call, form.Item, form.Other, form.Await)
    if type(node) is form.Not:
        return _runs_no_code(flow, node.operand)
    if type(node) is form.Length:
        return _runs_no_code(flow, node.of)
    if type(node) is form.Compare and node.op in ("is", "is not"):
        return all(
            type(side) in (form.Name, form.Const) or _runs_no_code(flow, side) for side in (node.left, node.right)
        )
    if type(node) is form.Compare:
        return node.op in ("==", "!=") and _runs_no_code(flow, node.left) and _runs_no_code(flow, node.right)
    if type(node) is form.Built:
        return node.literal and all(_runs_no_code(flow, part) for part in node.parts)
    return type(node) is form.Const or (type(node) is form.Name and flow.evaluate(node).kind in REFLEXIVE_KINDS)


def assume(flow: Flow, condition: Node, outcome: bool, span: Span) -> None:
    """Notes the variables that the outcome proves equal to a constant."""
    if type(condition) is form.Compare:
        if condition.op in (("==", "is") if outcome else ("!=", "is not")):
            variable, other = condition.left, condition.right
            if type(variable) is form.Const:
                variable, other = other, variable
            if type(variable) is form.Name and type(other) is form.Const:
                prove(flow, variable, other.value, span)
        elif condition.op in ("is", "is not") and type(condition.left) is form.Name and condition.right == _NIL:
            _prove_present(flow, condition.left, span)
    elif type(condition) is form.Not:
        assume(flow, condition.operand, not outcome, span)
    elif type(condition) is form.Logic and (condition.op == "and") == outcome:
        for operand in condition.operands:
            assume(flow, operand, outcome, span)
    elif type(condition) is form.Name and flow.evaluate(condition).kind == "bool":
        prove(flow, condition, outcome, span)


def prove(flow: Flow, variable: form.Name, constant: Constant, span: Span) -> None:
    value = flow.variables.get(variable.id)
    if value is None or value.tracked or value.truth is not None or value.origin is not None:
        return
    # An object that equals a number now may not after the next call. Nil stays nil.
    if value.kind in SCALAR_KINDS or constant is None:
        truth = constant if isinstance(constant, bool) else None
        flow.bind(variable.id, Value(value.kind, truth=truth, proof="stale", proven=constant, origin=span))


def _prove_present(flow: Flow, variable: form.Name, span: Span) -> None:
    value = flow.variables.get(variable.id)
    if value is not None and not value.kind and not value.tracked and value.origin is None and value.echo is None:
        flow.bind(variable.id, Value(origin=span, present=True))


@step(form.Fail)
def fail(flow: Flow, node: form.Fail) -> Value:
    flow.hand_over(node.parts)
    # A stub that always throws stands in for a failing dependency, and checks nothing.
    if node.deliberate or flow.depth or flow.left_early or flow.is_test:
        flow.record(node.span, "failure", node.throws).incidental = not node.deliberate
    if node.stops:
        flow.cut = Cut("fail" if node.deliberate else "throw", node.span)
    return UNKNOWN


@step(form.Unknown)
def unknown(flow: Flow, node: form.Unknown) -> Value:
    flow.hand_over(node.parts)
    flow.record(node.span, "unknown").what = node.what
    return UNKNOWN


@step(form.Misuse)
def misuse(flow: Flow, node: form.Misuse) -> Value:
    flow.hand_over(node.parts)
    doubt = Doubt(node.rule, node.span, misuse=node, only_alone=node.only_alone)
    flow.record(node.span, "assertion" if node.dead else "remark", doubt=doubt)
    return UNKNOWN


@step(form.Discard)
def discard(flow: Flow, node: form.Discard) -> Value:
    dropped = node.value
    value = STEPS[type(dropped)](flow, dropped)
    if value.verdict:
        record_dropped(flow, node.span, "call" if type(dropped) in (form.Call, form.Await) else "comparison")
    elif type(dropped) is form.Call:
        flow.has_effects = True
        if dropped.pure and dropped.kind == "error":
            flow.record(node.span, "assertion", doubt=Doubt("dropped-error", node.span))
    elif type(dropped) is form.Built and dropped.literal and dropped.parts and type(dropped.parts[0]) is form.Compare:
        record_dropped(flow, node.span, "comparison")
    return UNKNOWN


def record_dropped(flow: Flow, span: Span, reason: str) -> None:
    flow.record(span, "assertion", doubt=Doubt("dropped-result", span, reason)).provokes = True


def watch_unread_answer(flow: Flow, node: form.Assign) -> None:
    """Only as the test's last word. Earlier on, it more often shows that the operator does not raise."""
    if flow.is_test and node is flow.function.body[-1] and not node.name.startswith("_"):
        span = flow.function.span
        doubt = Doubt("dropped-result", span, "unread", node.name.partition("#")[0], only_alone=True)
        flow.record(span, "assertion", doubt=doubt).provokes = True
