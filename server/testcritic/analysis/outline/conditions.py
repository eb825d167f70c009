"""Decides what it says about the code under test that a condition holds, or that a loop has a round."""

from collections.abc import Sequence
from functools import cached_property

from testcritic.analysis.outline.origins import Origins
from testcritic.analysis.outline.steps import BranchMeaning, Judging
from testcritic.analysis.outline.written import WrittenTest
from testcritic.excuses.names import is_about_absence, is_about_trouble
from testcritic.ir import form
from testcritic.ir.form import Node
from testcritic.ir.walk import unwrapped, walk, without_negation

_TYPE_TESTS = frozenset({"isinstance", "issubclass", "As"})
_MATCHERS = frozenset(
    {"startswith", "endswith", "isclose", "allclose"}
    | {"Equal", "DeepEqual", "EqualFold", "Is", "HasPrefix", "HasSuffix", "Contains", "MatchString"}
)
# They give nothing for two values that are equal.
_DIFFERENCES = frozenset({"Diff", "Compare", "Cmp"})
_MATCHING = ("==", "is", "in", "like")
_CHECKS = (form.Check, form.Fail, form.Helper)
_ORDERING = ("<", "<=", ">", ">=")
_MISMATCHING = ("!=", "is not", "not in")


class Conditions:
    """`holds` picks the arm that runs when the condition is true, or else the one that runs when it is false."""

    def __init__(self, test: WrittenTest, origins: Origins) -> None:
        self._test, self._origins = test, origins

    def meaning(self, condition: Node, holds: bool) -> BranchMeaning:
        meaning = self._of_whole(condition, holds) if self._origins.is_from_subject(condition) else "unrelated"
        return "unrelated" if meaning == "expected" and self._follows_table(condition) else meaning

    def _follows_table(self, node: Node) -> bool:
        """The test requires its value, or its size, to be what a row says. So the rows decide what runs."""
        value = self._test.operand(without_negation(node)[0])
        return self._measured(value.left if type(value) is form.Compare else value) in self._set_by_table

    @cached_property
    def _set_by_table(self) -> set[str]:
        claims = filter(None, map(_claim, self._test.nodes))
        equalities = (
            core
            for core, fails_if_true in claims
            if type(core) is form.Compare and core.op in (("!=",) if fails_if_true else ("==", "like"))
        )
        pairs = (pair for one in equalities for pair in ((one.left, one.right), (one.right, one.left)))
        return {self._measured(got) for got, wanted in pairs if self._is_from_row(wanted)} - {""}

    def _is_from_row(self, node: Node) -> bool:
        name = self._test.root(_without_length(self._test.operand(node)))
        is_row = self._origins.is_element(name) or name in self._test.full.function.parameters
        return is_row and not self._origins.of(node)

    def _measured(self, node: Node) -> str:
        return self._text(_without_length(self._test.operand(node)))

    def _of_whole(self, condition: Node, holds: bool) -> BranchMeaning:
        core, negated = without_negation(condition)
        if self.is_type_test(core) or self._test.described(core).name == "ok":
            return self._meaning(core, holds != negated)
        return self._meaning(self._origins.resolved(core), holds != negated)

    def _meaning(self, node: Node, holds: bool) -> BranchMeaning:
        node, name = self._test.operand(node), self._test.described(node).name
        if self.is_type_test(node):
            return "expected" if holds else "anomaly"
        if name in _MATCHERS or name == "ok":
            return self._unless_trouble(node) if holds else "anomaly"
        match node:
            case form.Not(operand):
                return self._meaning(operand, not holds)
            case form.Logic(op, operands):
                meanings = {self._meaning(operand, holds) for operand in operands}
                needs_all = (op == "and") == holds
                if "anomaly" in meanings:
                    return "anomaly"
                return "expected" if meanings == {"expected"} or (needs_all and "expected" in meanings) else "neutral"
            case form.Compare():
                return self._of_comparison(node, holds)
            case form.OpaqueValue(kind="bool") if not name:
                # A comparison that the form does not spell out.
                return "neutral"
        return self._unless_trouble(node) if holds else "neutral"

    def _of_comparison(self, node: form.Compare, holds: bool) -> BranchMeaning:
        differs = node.op in (_MISMATCHING if holds else _MATCHING)
        if not (self._test.is_nothing(node.left) or self._test.is_nothing(node.right)):
            return "anomaly" if differs else "expected" if node.op in (*_MATCHING, *_MISMATCHING) else "neutral"
        if not self._test.is_nothing(node.right) or not (differs or (holds and node.op == ">")):
            return "neutral"
        value = self._test.described(node.left)
        if value.is_error or self._test.described(self._origins.resolved(node.left)).name in _DIFFERENCES:
            return "anomaly"
        # A number or a text that is not zero is as often a difference.
        is_plain = getattr(self._test.operand(node.left), "kind", "") in ("int", "uint", "float", "magnitude", "str")
        return "neutral" if is_plain and value.name != "len" else self._unless_trouble(node)

    def _unless_trouble(self, node: Node) -> BranchMeaning:
        """There is something, or a property holds: `user`, `user is not None`, `len(rows) > 0`, `cart.is_full()`."""
        return "neutral" if is_about_trouble(self._test.names_in(node)) else "expected"

    def is_type_test(self, node: Node) -> bool:
        written = self._test.described(self._origins.resolved(node, or_part=True))
        return written.shape == "type test" or written.name in _TYPE_TESTS

    def judges(self, condition: Node, holds: bool) -> Judging:
        """How the guard of a failure examines the code under test."""
        if "subject" not in self._origins.of(condition):
            return ""
        if error := self._error_tested(condition):
            # An error from anywhere else is one of the test's set-up.
            return "value" if self._is_result(error) else ""
        return "mismatch" if self._of_whole(condition, holds) == "anomaly" else "value"

    def is_precondition(self, first: Node, second: Node) -> bool:
        """Whether `first and second`, as the guard of a failure, means "if first, then check second"."""
        has_succeeded = type(first) is form.Compare and first.op in _MATCHING and self._error_tested(first) is not None
        return (has_succeeded or self._meaning(first, True) == "expected") and self.judges(second, True) == "mismatch"

    def _error_tested(self, node: Node) -> Node | None:
        if type(node) is form.Compare and self._test.described(node.left).is_error:
            return node.left if self._test.is_nothing(node.right) else None
        return None

    def _is_result(self, node: Node) -> bool:
        """It comes straight from a call of the code under test."""
        return self._origins.is_subject(self._test.described(self._origins.resolved(node, or_part=True)))

    def of_items(self, items: Node) -> BranchMeaning:
        found = self._origins.of(items)
        return "expected" if found and "environment" not in found and not self._follows_table(items) else "unrelated"

    def of_loop(self, loop: form.Loop) -> BranchMeaning:
        """A loop over what went wrong, which only reports it, is not meant to have a round."""
        items = loop.over or loop.condition
        if items is None:
            return "unrelated"
        inside = [node for node in walk(loop.body) if not isinstance(node, form.Handler)]
        if any(self._test.described(one.value).is_error for one in self._origins.loop_variables(loop)):
            is_report = not self._is_result(items) or any(map(self._denies, inside))
        else:
            is_report = is_about_trouble(self._test.names_in(items)) and self.may_fail_outright(inside)
        meaning = "anomaly" if is_report else self.of_items(items)
        return "neutral" if meaning == "expected" and self._only_searches(items, inside) else meaning

    def _only_searches(self, items: Node, inside: Sequence[Node]) -> bool:
        """For something that must not be among the items, so that to have none may be just what the test wants."""
        checks = [node for node in inside if isinstance(node, _CHECKS)]
        has_others = sum(isinstance(node, _CHECKS) for node in self._test.nodes) > len(checks)
        is_meant = has_others or is_about_absence(self._test.full.function.name)
        is_search = sum(map(self._rules_out, inside)) == len(checks) > 0
        return is_meant and is_search and self._origins.of(items) == {"subject"}

    def _rules_out(self, node: Node) -> bool:
        """It fails on a match with a certain value."""
        if not (claim := _claim(node)):
            return False
        core, fails_if_true = claim
        if type(core) is not form.Compare:
            return fails_if_true and self._test.described(core).name in _MATCHERS
        is_certain = not (self._test.is_nothing(core.left) or self._test.is_nothing(core.right))
        return is_certain and core.op in (_MATCHING if fails_if_true else _MISMATCHING)

    def only_reports_trouble(self, listener: form.Function) -> bool:
        """As in `on("error", error => assert.ifError(error))`, which fails whenever it is called."""
        calls = (node for node in self._test.nodes if type(node) is form.Call)
        beside = (one for call in calls if any(one is listener for one in call.arguments) for one in call.arguments)
        events = {one.value for one in beside if type(one) is form.Const and isinstance(one.value, str)}
        checks = [node for node in walk(listener.body) if type(node) is form.Check]
        # Or it is a last handler, which does nothing else, in a test that checks its result elsewhere.
        has_others = sum(type(node) is form.Check for node in self._test.nodes) > len(checks)
        is_last = has_others and len(listener.body) == 1 and is_about_trouble(listener.parameters)
        return (is_last or is_about_trouble(events)) and any(
            self._denies(one) or self._test.described(one).name == "ifError" or _may_deny(one, listener.parameters)
            for one in checks
        )

    def must_not_be_called(self, listener: form.Function) -> bool:
        """Each call leaves a mark, as `called = True` does, and the test requires that there is none."""
        marks = {self._test.root(one) for node in listener.body if (one := _changed_by(unwrapped(node)))} - {""}
        inside = set(map(id, walk(listener.body)))
        claims = (_claim(node) for node in self._test.nodes if id(node) not in inside) if marks else ()
        return any(self._required_empty(*claim) in marks for claim in claims if claim)

    def _required_empty(self, core: Node, fails_if_true: bool) -> str:
        """The variable, if the claim is that it holds nothing."""
        if type(core) is form.Compare and core.op in (_MISMATCHING if fails_if_true else _MATCHING):
            sides = [side for side in (core.left, core.right) if not self._test.is_nothing(side)]
            core, fails_if_true = (sides[0], True) if len(sides) == 1 else (core, False)
        return self._test.root(_without_length(self._test.operand(core))) if fails_if_true else ""

    def only_spares_a_search(self, condition: Node, block: Sequence[Node]) -> bool:
        """As in `if headers: assert "Allow" not in headers`, whose claim also holds where it does not run."""
        is_about_nil = type(condition) is form.Compare and self._test.is_nothing(condition.right)
        guarded = self._text(getattr(condition, "left", condition) if is_about_nil else condition)
        claims = [getattr(unwrapped(one), "holds", None) for one in block]
        absences = (one for one in claims if type(one) is form.Compare and one.op == "not in")
        return bool(guarded) and [self._text(one.right) for one in absences] == [guarded] * len(claims) != []

    def only_picks_items(self, condition: Node, block: Sequence[Node]) -> bool:
        """As in `if parcel.grams > 500: assert parcel.is_insured`. A check of that quantity may restate the limit."""
        if type(condition) is not form.Compare or condition.op not in _ORDERING:
            return False
        item, limit = condition.left, self._test.operand(condition.right)
        if type(limit) is not form.Const or not limit.value or is_about_trouble(self._test.names_in(item)):
            return False
        claims = [node for node in walk(block) if isinstance(node, _CHECKS)]
        sides = (one for node in walk(claims) if type(node) is form.Compare for one in (node.left, node.right))
        are_plain = all(type(one) is form.Check for one in claims) and self._text(item) not in map(self._text, sides)
        return are_plain and self._origins.is_element(self._test.root(item))

    def _text(self, node: Node) -> str:
        span = self._test.span(node)
        return self._test.source.excerpt(span) if span else ""

    def may_fail_outright(self, block: Sequence[Node]) -> bool:
        """As in `if rest: assert rest == []`. To require that there is no error is only to go on."""
        checks = (node for node in self._test.own_nodes(block) if not isinstance(node, form.Handler))
        return any(self._denies(one) and not self._error_tested(getattr(one, "holds", one)) for one in checks)

    def _denies(self, node: Node) -> bool:
        """It is a check that there is nothing."""
        match node:
            case form.Check(holds=form.OpaqueValue(given)) | form.Call(callee=form.Helper(), arguments=given):
                return any(map(self._test.is_nothing, given))
            case form.Check(holds=holds):
                core, negated = without_negation(holds)
                if type(core) is not form.Compare:
                    return negated
                is_equal = core.op in (_MISMATCHING if negated else _MATCHING)
                return is_equal and (self._test.is_nothing(core.left) or self._test.is_nothing(core.right))
        return False


def _claim(node: Node | form.Handler) -> tuple[Node, bool] | None:
    """What a check, or the guard of a failure, examines, and whether it fails where that is true."""
    match node:
        case form.Check(holds=holds):
            return without_negation(holds)
        case form.Branch(condition=condition, then=[first, *_]) if type(unwrapped(first)) is form.Fail:
            return without_negation(form.Not(condition))
    return None


def _may_deny(check: form.Check, variables: Sequence[str]) -> bool:
    """It claims something unknown of one of them, and compares it with nothing, as `check(error).isAbsent()` does."""
    match without_negation(check.holds)[0]:
        case form.OpaqueValue([form.Name(id=name)]):
            return not check.means and name in variables
    return False


def _without_length(node: Node) -> Node:
    return node.of if type(node) is form.Length else node


def _changed_by(statement: Node) -> Node | None:
    match statement:
        case form.Assign(name=name):
            return form.Name(name)
        case form.Store(base=form.OpaqueValue([base, *_])) | form.Store(base=base):
            return base
        case form.Call(callee=form.Attr(base=base, name="append" | "push" | "add")):
            return base
    return None
