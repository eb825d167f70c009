"""Notes what the outcome of a condition proves about variables."""

from msgspec.structs import replace

from testcritic.analysis.flow.state import Flow
from testcritic.analysis.values import SCALAR_KINDS, VARIES, Constant, Value
from testcritic.base.source import Span
from testcritic.ir import form
from testcritic.ir.form import Node
from testcritic.ir.walk import is_nil

# For `len(x) op 0`: the outcome that shows `x` to be empty.
_OUTCOME_WHEN_EMPTY = {"==": True, "is": True, "!=": False, "is not": False, ">": False}


def assume(flow: Flow, condition: Node, outcome: bool, span: Span) -> None:
    if type(condition) is form.Compare:
        _assume_comparison(flow, condition, outcome, span)
    elif type(condition) is form.Not:
        assume(flow, condition.operand, not outcome, span)
    elif type(condition) is form.Logic and (condition.op == "and") == outcome:
        for operand in condition.operands:
            assume(flow, operand, outcome, span)
    elif type(condition) is form.Name and flow.evaluate(condition).kind == "bool":
        prove(flow, condition, outcome, span)
    elif type(condition) is form.Name and not outcome:
        prove_empty(flow, condition, span)


def _assume_comparison(flow: Flow, node: form.Compare, outcome: bool, span: Span) -> None:
    subject, other = (node.right, node.left) if type(node.left) is form.Const else (node.left, node.right)
    if type(subject) is form.Length:
        is_in_order = subject is node.left or node.op != ">"
        if is_in_order and _OUTCOME_WHEN_EMPTY.get(node.op) is outcome and other == form.Const(0):
            prove_empty(flow, subject.of, span)
    elif type(subject) is not form.Name:
        return
    elif node.op in (("==", "is") if outcome else ("!=", "is not")):
        if type(other) is form.Const:
            prove(flow, subject, other.value, span, "undefined" if node.only_undefined else "")
        elif type(other) is form.NewValue and other.size == 0 and other.literal:
            prove_empty(flow, subject, span)
    elif node.op in ("is", "is not") and is_nil(other) and _is_unknown(flow, subject):
        flow.bind(subject.id, Value(origin=span, present=True))


def prove(flow: Flow, variable: form.Name, constant: Constant, span: Span, subject: str = "") -> None:
    value = flow.variables.get(variable.id)
    if value is None or value.tracked or value.truth is not None or value.origin is not None:
        return
    # An object that equals a number now may not after the next call. Nil stays nil.
    if value.kind in SCALAR_KINDS or constant is None:
        truth = constant if isinstance(constant, bool) else None
        flow.bind(variable.id, Value(value.kind, VARIES, truth, "stale", subject, proven=constant, origin=span))


def prove_empty(flow: Flow, variable: Node, span: Span, is_drained: bool = False) -> None:
    if type(variable) is not form.Name or (value := flow.variables.get(variable.id)) is None:
        return
    if is_drained:
        flow.bind(variable.id, Value(empty_since=span, is_drained=True))
    elif not (value.tracked or value.root or value.stubbed_value) and value.constant is VARIES:
        flow.bind(variable.id, replace(value, empty_since=span))


def _is_unknown(flow: Flow, variable: form.Name) -> bool:
    value = flow.variables.get(variable.id)
    return value is not None and not (value.kind or value.tracked or value.origin or value.stubbed_value)
