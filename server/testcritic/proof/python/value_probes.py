"""Plans the probes on a Python check's values, and tells from what they saw whether it can fail."""

from collections.abc import Callable

from testcritic.analysis.outline.outliner import Outline, PlacedCheck
from testcritic.base.source import Span
from testcritic.excuses.names import is_about_truth
from testcritic.ir import form
from testcritic.ir.form import Node
from testcritic.ir.walk import walk
from testcritic.proof.plan import FilePlan, SeenValue
from testcritic.proof.python.subject import Subject
from testcritic.proof.python.truth import is_always_true, returns_nothing
from testcritic.proof.records import ValueFact
from testcritic.proof.snapshots import Sides, equated, is_handed_on, is_snapshot, one_object, owners


class PythonPlan(FilePlan):
    """Its operations are functions of the agent's `probes`."""

    def at(self, place: str, span: Span, argument: int | str = -1) -> int:
        return super().at("step" if place in ("block", "statement") else place, span, argument)

    def container_at(self, span: Span) -> str:
        types = {value.name for value in self.seen("note", span) if value.kind == "container"}
        return types.pop() if len(types) == 1 else ""


class ValueProbes:
    """Each method plans its probes whatever has been seen so far, because it first runs before any test has."""

    def __init__(self, outline: Outline, plan: FilePlan, subject: Subject, is_subject: Callable[[str], bool]) -> None:
        self._outline, self._test, self._origins = outline, outline.test, outline.origins
        self._plan, self._subject, self._is_subject = plan, subject, is_subject

    def fact(self, check: PlacedCheck) -> ValueFact | None:
        match check.nodes, self._operands(check):
            case [*_, form.Loop(over=items) as loop, _], [condition] if items:
                found = [self._always_true(condition), self._nothing_to_test(items, loop.span, condition)]
            case _, [condition]:
                found = [self._always_true(condition), self._own_mock(condition)]
            case _, [left, right]:
                found = [self._same_object(Sides(left, right)), self._own_mock(left), self._own_mock(right)]
            case _:
                return None
        return next(filter(None, found), None)

    def types(self, check: PlacedCheck) -> str:
        names = (sorted({value.name for value in self._note(operand)}) for operand in self._operands(check))
        return " and ".join(" or ".join(f"`{name}`" for name in each) for each in names if each)

    def _operands(self, check: PlacedCheck) -> list[Node]:
        """The condition that must be true, or the two values that must be equal."""
        match check.nodes:
            case [*_, form.Loop(), form.Check(holds=condition)]:
                return [self._test.operand(condition)] if self._test.span(condition) else []
            case [*_, form.Check(holds=form.Compare("is", left, form.Const(value) as right))] if value:
                return [left, right]
            case _ if sides := equated(self._outline, check):
                return [sides.left, sides.right]
            case [*_, form.Check(holds=condition, is_plain=True)] if self._test.span(condition):
                return [self._test.operand(condition)]
        return []

    def _note(self, node: Node, partner: Node | None = None) -> set[SeenValue]:
        other = partner and self._test.span(partner)
        return self._plan.seen("note", self._test.span(node), self._plan.at("note", other) if other else -1)

    def _target(self, node: Node) -> Span | None:
        """Of the name that is read or called."""
        written = self._test.described(node)
        return written.span if written.shape == "name" else written.callee

    def _quoted(self, node: Node) -> str:
        return self._test.quoted(self._test.described(node).span)

    def _name(self, node: Node) -> str:
        return self._test.described(node.value if type(node) is form.Await else node).name

    def _always_true(self, condition: Node) -> ValueFact | None:
        match condition:
            case form.Call(arguments=[form.NewValue(parts=[items, form.OpaqueValue([*_, each])])]) if (
                self._test.described(condition).symbol == "all" and (span := self._test.span(items))
            ):
                return next(filter(None, [self._always_true(each), self._nothing_to_test(items, span, each)]), None)
            case form.Logic("or", [first, *_]):
                return self._always_true(first)
        source, seen = self._origins.resolved(condition), self._note(condition)
        kinds, types = _kinds(seen), {value.name for value in seen}
        attribute = _kinds(self._plan.seen("receiver", self._target(source)))
        if attribute == {"method"} and seen and self._test.described(source).shape == "name":
            return ValueFact(
                "truthy-value", f"{self._quoted(source)} is a method that is not called, so it is always true"
            )
        if attribute == kinds == {"mock"}:
            fact = f"{self._quoted(source)} is a mock that a mock made up, so it is always true"
            return ValueFact("own-mock", fact, False)
        if kinds == {"coroutine"}:
            fact = f"{self._quoted(source)} is a coroutine that is not awaited, so it is always true"
            return ValueFact("truthy-value", fact)
        if not kinds or not kinds <= {"plain", "record", "tuple"} or is_about_truth(self._test.full.function.name):
            return None
        if self._narrows(condition) or type(source) is form.Name:
            return None
        if not is_always_true(self._subject, self._name(source), types):
            return None
        what = "a tuple that is never empty" if kinds == {"tuple"} else f"a `{min(types)}`, which has no truth value"
        return ValueFact("truthy-value", f"{self._quoted(source)} gives {what}, so it is always true")

    def _narrows(self, condition: Node) -> bool:
        """As in `assert user` before `user.name`, which is there for a type checker or a clearer failure."""
        line = self._test.described(condition).span.line
        return type(condition) is form.Name and any(
            type(node) is form.Attr and self._name(node.base) == self._name(condition) and written.span.line > line
            for node, written in self._test.expressions_in(self._test.nodes)
        )

    def _nothing_to_test(self, items: Node, span: Span, each: Node) -> ValueFact | None:
        """`all()` of nothing is true. A test that nothing bad is among the items is sound all the same."""
        seen, elements = self._plan.seen("note", span), self._note(each)
        is_denial = any(type(node) is form.Not or getattr(node, "op", "") in ("!=", "not in") for node in walk([each]))
        if not seen or elements or is_denial or self._outline.conditions.of_items(items) != "expected":
            return None
        fact = f"`all()` is true of nothing, and {self._test.quoted(span)} gave it nothing to test"
        return ValueFact("truthy-value", fact)

    def _same_object(self, sides: Sides) -> ValueFact | None:
        kinds, seen = _kinds(self._note(sides.left)), self._note(sides.right, sides.left)
        one, other = self._origins.resolved(sides.left), self._origins.resolved(sides.right)
        wholes = owners(self._outline, sides)
        wholes_seen = self._note(wholes.right, wholes.left) if wholes else set()
        if kinds == _kinds(seen) == {"none"} and all(map(self._is_procedure_call, (one, other))):
            return ValueFact("same-object", f"`{self._name(one)}()` returns nothing, so both sides are None")
        if _is_one(seen, {"container", "record"}) and is_snapshot(self._outline, sides):
            return one_object(self._outline, sides, min(value.name for value in seen))
        if wholes and _is_one(wholes_seen, {"container", "record", "plain"}) and is_snapshot(self._outline, wholes):
            return one_object(self._outline, wholes, "object")
        return None

    def _is_procedure_call(self, node: Node) -> bool:
        is_call = type(node) is form.Await or self._test.described(node).shape == "call"
        return is_call and returns_nothing(self._subject, self._name(node))

    def _own_mock(self, operand: Node) -> ValueFact | None:
        while type(operand) is form.Item:
            operand = operand.base
        source = self._origins.resolved(operand)
        source = source.value if type(source) is form.Await else source
        if (target := self._target(source)) is None:
            return None
        seen, is_called = self._plan.seen("receiver", target), self._test.described(source).shape == "call"
        is_patch = _kinds(seen) == {"stand-in"} and all(self._is_subject(value.name) for value in seen)
        # An attribute that is only read, as `called` is, may say what the code under test did with the mock.
        is_alone = _kinds(seen) == {"mock"} and is_called and not self._subject.functions
        if not (is_patch or is_alone) or is_handed_on(self._outline, operand):
            return None
        if not is_called and _kinds(self._note(source)) & {"mock", "plain"}:
            return None
        fact = f"{self._test.quoted(target)} is the test's own mock, so the real one never runs"
        return ValueFact("own-mock", fact, False)


def _kinds(seen: set[SeenValue]) -> set[str]:
    return {value.kind for value in seen}


def _is_one(seen: set[SeenValue], kinds: set[str]) -> bool:
    return bool(seen) and all(value.is_same_as_partner and value.kind in kinds for value in seen)
