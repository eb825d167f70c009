"""Steps for expressions and assignments."""

import operator
from collections.abc import Callable
from typing import Any

from testcritic.analysis import form
from testcritic.analysis.comparisons import compare, fixed_outcome
from testcritic.analysis.flow.checks import watch_unread_answer
from testcritic.analysis.flow.mocks import new_mock, read_mock_attribute, write_mock_attribute
from testcritic.analysis.flow.state import STEPS, Flow, step
from testcritic.analysis.values import ANSWER, UNKNOWN, VARIES, Value, known_size, of_constant, of_kind, settled

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
# Beyond this, a language's integers may overflow where Python's do not.
_LARGEST_FOLDED = 2**31
_LONGEST_FOLDED = 1000


@step(form.Const)
def constant(flow: Flow, node: form.Const) -> Value:
    return of_constant(node.value)


@step(form.Name)
def name(flow: Flow, node: form.Name) -> Value:
    value = flow.variables.get(node.id)
    if value is None or node.id in flow.volatile:
        return of_kind(node.kind)
    if node.kind and not value.kind:
        value.kind = node.kind
    return value


@step(form.Attr)
def attribute(flow: Flow, node: form.Attr) -> Value:
    base = STEPS[type(node.base)](flow, node.base)
    if base.root is not None:
        return read_mock_attribute(base, node.name)
    if base.tracked:
        if base.fields is not None and node.name in base.fields:
            return base.fields[node.name]
        flow.lose(base)
    return _part_of(base, node.kind)


@step(form.Item)
def item(flow: Flow, node: form.Item) -> Value:
    base = flow.evaluate(node.base)
    if base.root is not None or base.run is not None:
        flow.lose(base)
    flow.hand_over((node.index,))
    return _part_of(base, node.kind)


def _part_of(whole: Value, kind: str) -> Value:
    if whole.echo is not None:
        return Value(echo=whole.echo)
    return of_kind(kind) if kind else UNKNOWN


@step(form.Built)
def built(flow: Flow, node: form.Built) -> Value:
    parts = [STEPS[type(part)](flow, part) for part in node.parts]
    for part, part_node in zip(parts, node.parts, strict=True):
        if part.tracked:
            flow.lose(part)
        if node.drains:
            use_up(flow, part_node, part)
    if node.kind == "mock":
        return new_mock(dict(zip(node.keys, parts, strict=False)))
    value = Value(node.kind, size=node.size, parts=parts, literal=node.literal, truth=node.truth)
    if node.size is None and not node.keys:
        # It is made from its parts in some other way than by holding them.
        value.parts = [UNKNOWN]
    if value.truth is None:
        value.truth = of_kind(node.kind).truth or (None if node.size is None else node.size > 0)
    value.proof, value.subject = "kind", node.kind
    value.tracked = node.kind in ("list", "object")
    if node.keys:
        # A call to any other field could change the object through `this`.
        named = zip(node.keys, parts, strict=False)
        value.fields = {key: part for key, part in named if part.root is not None or part.constant is not VARIES}
    return value


def use_up(flow: Flow, node: form.Node, value: Value) -> None:
    if type(node) is form.Name and value.kind in ("generator", "iterator") and node.id in flow.variables:
        flow.bind(node.id, Value(value.kind, size=0))


@step(form.Length)
def length(flow: Flow, node: form.Length) -> Value:
    value = flow.evaluate(node.of)
    size = known_size(value)
    if value.root is not None or value.run is not None:
        flow.lose(value)
    if size is None or value.kind in ("generator", "iterator"):
        return Value("uint", subject="length")
    return of_constant(size)


@step(form.AddressOf)
def address(flow: Flow, node: form.AddressOf) -> Value:
    flow.make_volatile((node.name,))
    return Value("object", VARIES, True, "kind", "address")


@step(form.Compare)
def comparison(flow: Flow, node: form.Compare) -> Value:
    left = STEPS[type(node.left)](flow, node.left)
    right = STEPS[type(node.right)](flow, node.right)
    result = compare(node, left, right)
    if result is ANSWER:
        # The other side's operator may call it, and a mock records its own operators.
        if left.run is not None or left.root is not None:
            flow.lose(left)
        if right.run is not None or right.root is not None:
            flow.lose(right)
    return result


@step(form.Not)
def negation(flow: Flow, node: form.Not) -> Value:
    value = flow.evaluate(node.operand)
    if value.truth is not None:
        return settled(not value.truth, value.proof, "empty" if value.size == 0 else value.subject, value.origin)
    return ANSWER if value.echo is None else Value(verdict=True, echo=value.echo)


@step(form.Logic)
def logic(flow: Flow, node: form.Logic) -> Value:
    values = [flow.evaluate(operand) for operand in node.operands]
    for value in values:
        flow.lose(value)
    deciding = node.op == "or"
    decided = next((value for value in values if value.truth is deciding), None)
    if decided is None and all(value.truth is not None for value in values):
        decided = values[-1]
    result = Value(verdict=values[-1].verdict)
    if decided is not None:
        result.truth, result.subject, result.origin = decided.truth, decided.subject, decided.origin
        is_bare_operand = deciding and decided.truth and not decided.verdict
        result.proof = "alternative" if is_bare_operand else decided.proof
    elif (outcome := fixed_outcome(node)) is not None:
        result.truth, result.proof = outcome, "contradiction"
    return result


@step(form.Arithmetic)
def arithmetic(flow: Flow, node: form.Arithmetic) -> Value:
    left, right = flow.evaluate(node.left), flow.evaluate(node.right)
    flow.lose(left)
    flow.lose(right)
    if (
        left.kind in ("int", "float")
        and right.kind in ("int", "float")
        and VARIES not in (left.constant, right.constant)
    ):
        number = _ARITHMETIC[node.op](left.constant, right.constant)
        if abs(number) < _LARGEST_FOLDED and (number >= 0 or node.kind != "uint"):
            return of_constant(number)
    if type(left.constant) is str and type(right.constant) is str and node.op == "+":
        text = left.constant + right.constant
        if len(text) < _LONGEST_FOLDED:
            return of_constant(text)
    return of_kind(node.kind)


@step(form.Other)
def other(flow: Flow, node: form.Other) -> Value:
    flow.hand_over(node.parts)
    return of_kind(node.kind)


@step(form.Shared)
def shared(flow: Flow, node: form.Shared) -> Value:
    value = flow.evaluate(node.value)
    flow.lose(value)
    return value


@step(form.Log)
def log(flow: Flow, node: form.Log) -> Value:
    flow.hand_over(node.parts)
    return UNKNOWN


@step(form.Assign)
def assign(flow: Flow, node: form.Assign) -> Value:
    value = STEPS[type(node.value)](flow, node.value)
    flow.bind(node.name, value)
    if value.verdict:
        watch_unread_answer(flow, node)
    return value


@step(form.Unpack)
def unpack(flow: Flow, node: form.Unpack) -> Value:
    source = node.value
    if type(source) is form.Built and source.literal and len(source.parts) == len(node.names):
        values = [flow.evaluate(part) for part in source.parts]
    else:
        flow.hand_over((source,))
        values = [UNKNOWN] * len(node.names)
    for target, value in zip(node.names, values, strict=True):
        flow.bind(target, value)
    return UNKNOWN


@step(form.Store)
def store(flow: Flow, node: form.Store) -> Value:
    flow.has_effects = True
    value, base = flow.evaluate(node.value), flow.evaluate(node.base)
    flow.lose(value)
    if base.root is not None:
        write_mock_attribute(base, node.name, value)
    else:
        flow.lose(base)
    return UNKNOWN
