"""Follows the mocks that a test builds, to see when it only reads back what it put in."""

from testcritic import rules
from testcritic.analysis.flow.state import Flow, step
from testcritic.analysis.values import UNKNOWN, VARIES, Value
from testcritic.ir import form


def new_mock(fields: dict[str, Value], handed_over: bool = False) -> Value:
    """`tracked` on the root means that no other code has had the mock."""
    mock = Value("mock", tracked=not handed_over, fields=fields)
    mock.root = mock
    return mock


def read_mock_attribute(mock: Value, name: str) -> Value:
    assert mock.root is not None
    if mock.fields is None:
        return Value("mock", tracked=True, root=mock.root)
    known = mock.fields.setdefault(name, Value("mock", tracked=True, root=mock.root, fields={}))
    if known.root is not None:
        return known
    # Code under test may have assigned the attribute since.
    return Value(stubbed_value=known) if mock.root.tracked else UNKNOWN


def write_mock_attribute(mock: Value, name: str, value: Value) -> None:
    assert mock.root is not None
    if value.constant is VARIES:
        # It may be real code, as a side effect or a method, which the mock will now run.
        mock.root.tracked = False
        mock.fields = mock.stub = None
    elif mock.fields is not None:
        mock.fields[name] = value


def call_mock(mock: Value) -> Value:
    assert mock.root is not None
    if mock.stub is not None and mock.stub.root is None:
        return Value(stubbed_value=mock.stub)
    return Value("mock", tracked=True, root=mock.root)


@step(form.Stub)
def stub(flow: Flow, node: form.Stub) -> Value:
    mock, value = flow.evaluate(node.mock), flow.evaluate(node.value)
    flow.has_effects = True
    flow.escape(value)
    if mock.root is not None and mock.fields is not None:
        mock.stub = value if value is not UNKNOWN else None
    return mock


@step(form.MockCalls)
def recorded_calls(flow: Flow, node: form.MockCalls) -> Value:
    mock = flow.evaluate(node.mock)
    flow.evaluate_escaping(node.arguments)
    if mock.root is not None and mock.root.tracked:
        return Value(stubbed_value=mock)
    if mock.root is None:
        flow.escape(mock)
    return UNKNOWN


@step(form.Expectation)
def expectation(flow: Flow, node: form.Expectation) -> Value:
    flow.evaluate_escaping(node.parts)
    if flow.is_in_test and (defect := rules.unasserted_mock.find_unverified(node, flow.top.function)):
        flow.record_defect(defect, node)
    return UNKNOWN


@step(form.Verification)
def verification(flow: Flow, node: form.Verification) -> Value:
    flow.evaluate_escaping(node.parts)
    return UNKNOWN
