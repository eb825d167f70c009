"""Plans the probes on a Python check's values, and tells from what they saw whether it can fail."""

import ast
from collections.abc import Callable

from testcritic.excuses.names import is_about_identity, is_about_truth
from testcritic.proof.python.origins import Origins
from testcritic.proof.python.plan import Plan, Value
from testcritic.proof.python.subject import Subject
from testcritic.proof.python.syntax import Def, arguments_of, first_name, is_nothing, last_name, quoted
from testcritic.proof.python.truth import is_always_true, returns_nothing
from testcritic.proof.records import Sighting, Supplier

_EQUALITIES = frozenset(
    {"assertEqual", "assertEquals", "assertListEqual", "assertDictEqual", "assertSetEqual"}
    | {"assertSequenceEqual", "assertCountEqual", "assertAlmostEqual"}
)


class ValueProbes:
    """Each method plans its probes whatever has been seen so far, because it first runs before any test has."""

    def __init__(
        self, path: str, test: Def, plan: Plan, origins: Origins, subject: Subject, is_subject: Callable[[str], bool]
    ) -> None:
        self._path, self._test, self._plan, self._origins = path, test, plan, origins
        self._subject, self._is_subject = subject, is_subject

    def sighting(self, check: ast.stmt | ast.expr) -> Sighting | None:
        match _operands(check):
            case [condition]:
                found = [self._always_true(condition), self._own_mock(condition)]
            case [left, right]:
                found = [self._same_object(left, right), self._own_mock(left), self._own_mock(right)]
            case _:
                return None
        return next(filter(None, found), None)

    def types(self, check: ast.stmt | ast.expr) -> str:
        names = (sorted({value.name for value in self._note(operand)}) for operand in _operands(check))
        return " and ".join(" or ".join(f"`{name}`" for name in each) for each in names if each)

    def _note(self, node: ast.expr, partner: ast.expr | None = None) -> set[Value]:
        number = self._plan.probe(self._path, "note", partner) if partner else -1
        return self._plan.seen(self._plan.probe(self._path, "note", node, number))

    def _attribute(self, node: ast.Attribute) -> set[Value]:
        return self._plan.seen(self._plan.probe(self._path, "receiver", node.value, node.attr))

    def _always_true(self, condition: ast.expr) -> Sighting | None:
        match condition:
            case ast.Call(func=ast.Name(id="all"), args=[ast.GeneratorExp() | ast.ListComp() as items]):
                return next(filter(None, [self._always_true(items.elt), self._nothing_to_test(items)]), None)
            case ast.BoolOp(op=ast.Or(), values=[first, *_]):
                return self._always_true(first)
        source, seen = self._origins.resolved(condition), self._note(condition)
        kinds, types = _kinds(seen), {value.name for value in seen}
        if isinstance(source, ast.Attribute) and _kinds(self._attribute(source)) == {"method"} and seen:
            return Sighting("truthy-value", f"{quoted(source)} is a method that is not called, so it is always true")
        target = source.func if isinstance(source, ast.Call) else source
        if isinstance(target, ast.Attribute) and _kinds(self._attribute(target)) == kinds == {"mock"}:
            return Sighting("own-mock", f"{quoted(source)} is a mock that a mock made up, so it is always true", False)
        if kinds == {"coroutine"}:
            return Sighting(
                "truthy-value", f"{quoted(source)} is a coroutine that is not awaited, so it is always true"
            )
        if not kinds or not kinds <= {"plain", "record", "tuple"} or is_about_truth(self._test.name):
            return None
        if self._narrows(condition):
            return None
        if isinstance(source, ast.Name) or not is_always_true(self._subject, last_name(source), types):
            return None
        what = "a tuple that is never empty" if kinds == {"tuple"} else f"a `{min(types)}`, which has no truth value"
        return Sighting("truthy-value", f"{quoted(source)} gives {what}, so it is always true")

    def _narrows(self, condition: ast.expr) -> bool:
        """As in `assert user` before `user.name`, which is there for a type checker or a clearer failure."""
        return isinstance(condition, ast.Name) and any(
            isinstance(node, ast.Attribute) and last_name(node.value) == condition.id and node.lineno > condition.lineno
            for node in ast.walk(self._test)
        )

    def _nothing_to_test(self, items: ast.GeneratorExp | ast.ListComp) -> Sighting | None:
        """`all()` of nothing is true. A test that nothing bad is among the items is sound all the same."""
        over = items.generators[0].iter
        seen, elements = self._note(over), self._note(items.elt)
        is_denial = any(isinstance(node, ast.Not | ast.NotIn | ast.NotEq) for node in ast.walk(items.elt))
        if not seen or elements or is_denial or self._origins.sense_of_loop(over) != "expected":
            return None
        return Sighting("truthy-value", f"`all()` is true of nothing, and {quoted(over)} gave it nothing to test")

    def _same_object(self, left: ast.expr, right: ast.expr) -> Sighting | None:
        kinds, seen = _kinds(self._note(left)), self._note(right, left)
        one, other = self._origins.resolved(left), self._origins.resolved(right)
        owners = _owners_of_same_part(left, right)
        owners_seen = self._note(owners[1], owners[0]) if owners else set()
        if kinds == _kinds(seen) == {"none"} and all(map(self._is_procedure_call, (one, other))):
            return Sighting("same-object", f"`{last_name(one)}()` returns nothing, so both sides are None")
        if _is_one(seen, {"container", "record"}) and self._is_snapshot(left, right):
            return self._one_object(left, right, min(value.name for value in seen))
        if owners and _is_one(owners_seen, {"container", "record", "plain"}) and self._is_snapshot(*owners):
            return self._one_object(*owners, "object")
        return None

    def _one_object(self, left: ast.expr, right: ast.expr, kind: str) -> Sighting:
        one, other = self._origins.resolved(left), self._origins.resolved(right)
        supplier = Supplier(last_name(one), ast.dump(one) == ast.dump(other))
        fact = f"{quoted(left)} and {quoted(right)} are one {kind}"
        return Sighting("same-object", fact, False, supplier if last_name(one) == last_name(other) else None)

    def _is_procedure_call(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Call | ast.Await) and returns_nothing(self._subject, last_name(node))

    def _is_snapshot(self, one: ast.expr, other: ast.expr) -> bool:
        """One side was read from the same place as the other, before the code under test was called."""
        if is_about_identity(self._test.name):
            return False
        for earlier, later in ((one, other), (other, one)):
            taken = self._origins.definition(earlier)
            if not taken or self._is_handed_on(earlier):
                continue
            again = self._origins.definition(later)
            read_at = again.lineno if again and again.lineno > taken.lineno else later.lineno
            places = {first_name(later), first_name(self._origins.resolved(later))} - {""}
            acts = any(
                taken.lineno < node.lineno < read_at and last_name(node) in self._subject.by_name
                for node in ast.walk(self._test)
                if isinstance(node, ast.Call)
            )
            if acts and first_name(taken) in places:
                return True
        return False

    def _is_handed_on(self, variable: ast.expr) -> bool:
        """The code under test is given it, and may be expected to keep or to change it."""
        calls = (node for node in ast.walk(self._test) if isinstance(node, ast.Call))
        given = (one for call in calls if last_name(call) in self._subject.by_name for one in arguments_of(call))
        return isinstance(variable, ast.Name) and any(first_name(one) == variable.id for one in given)

    def _own_mock(self, operand: ast.expr) -> Sighting | None:
        while isinstance(operand, ast.Subscript):
            operand = operand.value
        source = self._origins.resolved(operand)
        source = source.value if isinstance(source, ast.Await) else source
        target = source.func if isinstance(source, ast.Call) else source
        if not isinstance(target, ast.Attribute):
            return None
        seen = self._attribute(target)
        is_patch = _kinds(seen) == {"stand-in"} and all(self._is_subject(value.name) for value in seen)
        # An attribute that is only read, as `called` is, may say what the code under test did with the mock.
        is_alone = _kinds(seen) == {"mock"} and target is not source and not self._subject.functions
        if not (is_patch or is_alone) or self._is_handed_on(operand):
            return None
        if target is source and _kinds(self._note(source)) & {"mock", "plain"}:
            return None
        return Sighting("own-mock", f"{quoted(target)} is the test's own mock, so the real one never runs", False)


def _operands(check: ast.stmt | ast.expr) -> list[ast.expr]:
    """The condition that must be true, or the two values that must be equal."""
    match check:
        case ast.Assert(test=condition) | ast.Call(func=ast.Attribute(attr="assertTrue"), args=[condition, *_]):
            match condition:
                case ast.Compare(left, [ast.Eq()], [right]):
                    return [left, right]
                case ast.Compare(left, [ast.Is()], [ast.Constant() as right]) if not is_nothing(right):
                    return [left, right]
            return [] if isinstance(condition, ast.Starred) else [condition]
        case ast.Call(args=[left, right, *_]) if last_name(check) in _EQUALITIES:
            return [] if isinstance(left, ast.Starred) or isinstance(right, ast.Starred) else [left, right]
    return []


def _owners_of_same_part(left: ast.expr, right: ast.expr) -> tuple[ast.expr, ast.expr] | None:
    """`before` and `after`, for `before.size == after.size` and the like."""
    match left, right:
        case ast.Attribute(one, name), ast.Attribute(other, other_name) if name == other_name:
            return _owners_of_same_part(one, other) or (one, other)
        case ast.Subscript(one, key), ast.Subscript(other, other_key) if ast.dump(key) == ast.dump(other_key):
            return _owners_of_same_part(one, other) or (one, other)
        case ast.Call(ast.Name(id="len"), [one]), ast.Call(ast.Name(id="len"), [other]):
            return one, other
    return None


def _kinds(seen: set[Value]) -> set[str]:
    return {value.kind for value in seen}


def _is_one(seen: set[Value], kinds: set[str]) -> bool:
    return bool(seen) and all(value.is_same_as_partner and value.kind in kinds for value in seen)
