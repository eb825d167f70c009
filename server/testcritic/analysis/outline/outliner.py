"""Outlines a test, and asks for the probes that tell how far it got."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Literal, Protocol

from msgspec import Struct

from testcritic.analysis.outline.closures import Closures
from testcritic.analysis.outline.conditions import Conditions
from testcritic.analysis.outline.origins import Executed, Origins
from testcritic.analysis.outline.steps import Arm, ArmKind, BranchMeaning, Step, StepKind
from testcritic.analysis.outline.written import WrittenTest
from testcritic.base.source import Span
from testcritic.excuses.names import announces_skip
from testcritic.ir import form
from testcritic.ir.form import Node
from testcritic.ir.walk import children, contains, unwrapped
from testcritic.results.types import CheckSite

_NEVER_FIRES = -1
# These can hold statements in the midst of an expression.
_HOLDERS = (form.Loop, form.With, form.Try, form.Defer, form.Spawn, form.OpaqueValue)
_LEAVING = frozenset(
    {"skip", "skipTest", "xfail", "importorskip", "exit", "assume", "reject", "SkipTest", "Exit", "Goexit"}
)
_EXITS: dict[str, StepKind] = {"return": "return", "break": "jump", "continue": "jump"}
# Whether these are raised depends on the machine.
_ENVIRONMENT_ERRORS = frozenset(
    {"ImportError", "ModuleNotFoundError", "NotImplementedError", "OSError", "IOError", "PermissionError"}
    | {"AttributeError", "NameError", "TimeoutError", "MemoryError", "UnicodeEncodeError", "LookupError"}
)


class Probes(Protocol):
    """What a runner does for the outline. Each probe fires as the code at its span starts to run."""

    def at(self, place: Literal["block", "statement", "operand"], span: Span) -> int:
        """A block is named by its first statement."""

    def container_at(self, span: Span) -> str:
        """The type of container that the expression gave in a run, where that was seen."""


class PlacedCheck(Struct):
    statement: Span
    # The nodes from the statement's own down to the check's. Empty where the form has none with the check's span.
    nodes: list[Node]
    # whole: nothing else in the statement can fail as it does.  manager: it is entered around the statement's block.
    stands: Literal["whole", "manager", "part"]
    # For a failure: the branch that leads straight to it, and the outcome of its condition that does.
    guard: tuple[form.Branch, bool] | None = None


class Outline:
    def __init__(
        self, test: WrittenTest, checks: Sequence[CheckSite], probes: Probes, executed: Executed = lambda _: None
    ) -> None:
        self.test, self._checks, self._probes = test, checks, probes
        self.origins = Origins(test, executed)
        self.conditions, self._closures = Conditions(test, self.origins), Closures(test)
        self.placed: dict[int, PlacedCheck] = {}
        self._unplaced = {index for index, check in enumerate(checks) if check.kind != "implicit"}
        # A function that is called from one place is outlined there, behind whatever guards the call.
        self._called_later: dict[int, Arm] = {}
        self._outlined: set[Span] = set()
        full = test.full
        body = self._inside(full.function.body)[1]
        self.body = self._arm("trap" if full.is_wrapped or full.recovers else "block", body)
        self.body.meaning = "expected" if full.recovers else "unrelated"

    def _arm(self, kind: ArmKind, block: Sequence[Node], meaning: BranchMeaning = "unrelated", why: str = "") -> Arm:
        statements = [(span, list(nodes)) for span, nodes in groupby(block, self.test.full.statement) if span]
        self._outlined.update(span for span, _ in statements)
        probe = self._probes.at("block", statements[0][0]) if statements else _NEVER_FIRES
        return Arm(kind, probe, [self._step(span, nodes) for span, nodes in statements], meaning, why)

    def _step(self, span: Span, nodes: list[Node]) -> Step:
        step = Step(span.line, self._probes.at("statement", span), self._kind(unwrapped(nodes[-1])))
        fate = "had not started when the test ended" if type(nodes[-1]) is form.Defer else "was never called"
        own = list(self.test.own_nodes(nodes))
        step.arms += [arm for node in own for arm in self._callbacks(node, fate)]
        for position, node in enumerate(nodes):
            step.arms += self._arms(node, nodes[:position])
        step.arms += [arm for node in own if isinstance(node, _HOLDERS) for arm in self._arms_within(node)]
        for index in sorted(self._unplaced):
            if span.contains(self._checks[index].span):
                self._place(index, step, span, nodes)
        return step

    def _kind(self, node: Node) -> StepKind:
        if type(node) is form.Exit:
            return _EXITS.get(node.how, "leave")
        thrown = node.throws if type(node) is form.Fail else ""
        return "leave" if thrown in _LEAVING or self.test.described(node).name in _LEAVING else "plain"

    def _callbacks(self, node: Node | form.Handler, fate: str) -> Iterator[Arm]:
        if type(node) is form.Function and any(map(self.test.full.statement, node.body)):
            name = f"`{node.name}`" if node.name else f"the function on line {node.span.line}"
            if (items := self.origins.items_given_to(node)) and (span := self.test.span(items)):
                arm = self._arm("callback", node.body, self.conditions.of_items(items), self._no_round(span))
            else:
                arm = self._arm("callback", node.body, self._meaning_of_call(node), f"{name} {fate}")
            if call := self._closures.only_call(node):
                self._called_later[id(call)] = arm
            else:
                yield arm
        elif id(node) in self._called_later:
            yield self._called_later.pop(id(node))

    def _meaning_of_call(self, function: form.Function) -> BranchMeaning:
        if self.conditions.only_reports_trouble(function) or self.conditions.must_not_be_called(function):
            return "anomaly"
        return "expected" if self._closures.is_handed_over(function) else "unrelated"

    def _arms(self, node: Node, header: list[Node]) -> Iterator[Arm]:
        """`header` is what the statement works out first, such as the value that it switches on."""
        match node:
            case form.Branch():
                yield from self._branches(node, header, is_chained=False)
            case form.Loop() if any(map(self.test.full.statement, (*node.body, *node.otherwise))):
                why = self._no_round(node.span) if node.over else f"{self.test.quoted(node.span)} was never true"
                yield self._arm("loop", node.body, self.conditions.of_loop(node), why)
                yield self._arm("handler", node.otherwise, why="the loop was always left early")
            case form.With():
                yield self._managed(node)
            case form.Try():
                yield from self._arms_of_try(node)

    def _arms_within(self, node: Node | form.Handler) -> Iterator[Arm]:
        """For statements inside an expression, such as those of a promise's callbacks."""
        inside = (
            one for child in children(node) for one in (child.body if isinstance(child, form.Handler) else [child])
        )
        left = [one for one in inside if (span := self.test.full.statement(one)) and span not in self._outlined]
        if left and isinstance(node, form.Loop | form.With | form.Try):
            yield from self._arms(node, [])
        elif left:
            yield self._arm("callback", left)

    def _no_round(self, items: Span) -> str:
        container = self._probes.container_at(items)
        return f"{self.test.quoted(items)} gave " + (f"an empty {container}" if container else "nothing to loop over")

    def _branches(self, node: form.Branch, header: list[Node], is_chained: bool) -> Iterator[Arm]:
        """A `switch` is lowered to a chain of branches, and gives one arm for each case."""
        shape = self.test.described(node.condition).shape
        for block, holds in ((node.then, True), (node.otherwise, False)):
            following = block[-1] if block else None
            if type(following) is form.Branch and not self.test.full.statement(following):
                yield from self._branches(following, header, is_chained=True)
            elif shape == "select":
                yield self._receiving(block)
            elif shape == "case" and holds:
                meaning: BranchMeaning = "expected" if self.origins.is_from_subject(*header) else "unrelated"
                yield self._arm("branch", block, meaning, f"the case {self.test.quoted(node.span)} was never taken")
            elif shape in ("case", "default") or (is_chained and not holds):
                yield from [self._arm("branch", block, why="the default case was never taken")] if block else ()
            elif holds:
                arm = self._guarded(node, block, holds)
                if split := self._split_guard(node, arm):
                    yield split
                    return
                yield arm
            else:
                yield self._guarded(node, block, holds)

    def _receiving(self, block: Sequence[Node]) -> Arm:
        match block:
            case [form.Assign(value=value) | form.Unpack(value=value) as first, *_]:
                received = self.test.described(value)
                if not (self.test.full.statement(first) or received.is_error) and self.origins.is_from_subject(value):
                    return self._arm(
                        "branch", block, "neutral", f"{self.test.quoted(received.span)} never gave a value"
                    )
        return self._arm("branch", block, why="that case of the `select` was never taken")

    def _guarded(self, node: form.Branch, block: Sequence[Node], holds: bool) -> Arm:
        arm = self._weighed(self._arm("branch", block), node.condition, node.span, holds)
        is_optional = _asks_environment(node) or _announces_skip(node.otherwise if holds else node.then)
        if is_optional or (holds and self.conditions.only_spares_a_search(node.condition, block)):
            arm.meaning = "unrelated"
        if arm.meaning == "neutral" and holds and self.conditions.only_picks_items(node.condition, block):
            arm.meaning = "expected"
        if arm.meaning == "expected" and self.conditions.may_fail_outright(block):
            arm.meaning = "neutral"
        if any(map(_is_work_of_stand_in, map(unwrapped, block))):
            arm.judges = ""
            return arm
        for index in self._failures_in(arm):
            self.placed[index].guard = node, holds
        return arm

    def _weighed(self, arm: Arm, condition: Node, span: Span, holds: bool) -> Arm:
        arm.meaning, arm.judges = self.conditions.meaning(condition, holds), self.conditions.judges(condition, holds)
        arm.why_not_entered = f"{self.test.quoted(span)} was {'never' if holds else 'always'} true"
        return arm

    def _failures_in(self, arm: Arm) -> list[int]:
        return [index for step in arm.steps for index in step.checks if self._checks[index].kind == "failure"]

    def _split_guard(self, node: form.Branch, then: Arm) -> Arm | None:
        """Outlines `if a and b: fail` as one `if` inside another, if `a` only says that `b` can be checked."""
        both = node.condition
        if type(both) is not form.Logic or both.op != "and" or node.otherwise or _asks_environment(node):
            return None
        *others, second = both.operands
        first = others[0] if len(others) == 1 else form.Logic("and", others)
        start, end, rest = self.test.span(others[0]), self.test.span(others[-1]), self.test.span(second)
        if not (start and end and rest and then.judges and self._failures_in(then)):
            return None
        if not self.conditions.is_precondition(first, second):
            return None
        inner = Step(rest.line, self._probes.at("operand", rest), arms=[self._weighed(then, second, rest, True)])
        span = Span(start.line, start.column, end.end_line, end.end_column)
        outer = self._weighed(Arm("branch", inner.probe, [inner]), first, span, True)
        # Unless it is a test of a type, the first half may itself describe the fault.
        if outer.meaning == "expected" and not self.conditions.is_type_test(first):
            outer.meaning = "neutral"
        return outer

    def _inside(self, block: Sequence[Node]) -> tuple[list[form.With | form.Try], Sequence[Node]]:
        """The further managers of one `with`, or what a decorator amounts to, and the block inside them."""
        around: list[form.With | form.Try] = []
        while block and isinstance(last := block[-1], form.With | form.Try) and not self.test.full.statement(last):
            around.append(last)
            block = last.body
        return around, block

    def _managed(self, node: form.With) -> Arm:
        others, block = self._inside(node.body)
        managers = [one for one in (node, *others) if getattr(one, "maker", "") != "subTest"]
        catches = any(isinstance(one, form.Try) or one.suppresses == "yes" for one in managers)
        named = {name for one in managers for name in self._errors_named(one)}
        meaning = _meaning_of_errors(named, block) if catches else "unrelated"
        if managers == [node] and node.suppresses == "unknown" and self.origins.is_from_subject(node.manager):
            # The code under test ends the block, as a scope that is cancelled does.
            meaning = _meaning_of_time_limit(block)
        return self._arm("trap" if managers else "block", block, meaning)

    def _errors_named(self, node: form.With | form.Try) -> set[str]:
        if isinstance(node, form.With):
            return self.test.names_in(node.manager)
        return {name for handler in node.handlers for name in handler.catches}

    def _arms_of_try(self, node: form.Try) -> Iterator[Arm]:
        handlers = [self._handler(handler) for handler in node.handlers]
        # A handler with checks or a skip of its own is an outcome that the author accepts.
        is_handled = any(step.checks or step.kind == "leave" for arm in handlers for step in arm.steps)
        meaning = "unrelated" if is_handled else _meaning_of_errors(self._errors_named(node), node.body)
        yield self._arm("trap" if handlers else "block", self._inside(node.body)[1], meaning)
        yield from handlers
        yield self._arm("handler", node.otherwise, meaning, "the `try` block always raised")
        yield self._arm("block", node.final)

    def _handler(self, handler: form.Handler) -> Arm:
        caught = set(handler.catches) - {form.ANY_ERROR}
        is_special = form.ASSERTION_ERROR in caught or contains(handler.body, form.Fail)
        meaning: BranchMeaning = "unrelated" if is_special or caught & _ENVIRONMENT_ERRORS else "neutral"
        error = " or ".join(f"`{name}`" for name in sorted(caught)) or "an error"
        return self._arm("handler", handler.body, meaning, f"{error} was not raised")

    def _place(self, index: int, step: Step, statement: Span, nodes: list[Node]) -> None:
        self._unplaced.remove(index)
        way = self._way_to(self._checks[index].span, nodes)
        gates = [(outer, inner) for outer, inner in pairwise(way) if self._may_pass_over(outer, inner)]
        operand = self._first_written(gates[-1][1], way) if gates else None
        is_manager = not gates and any(isinstance(node, form.With | form.Try) for node in nodes)
        is_part = gates or any(arm.steps for arm in step.arms if arm.kind != "callback")
        self.placed[index] = PlacedCheck(statement, way, "manager" if is_manager else "part" if is_part else "whole")
        if operand is None:
            step.checks.append(index)
            return
        inner = Step(operand.line, self._probes.at("operand", operand), checks=[index])
        step.arms.append(self._inner_arm([outer for outer, _ in gates], inner))

    def _way_to(self, check: Span, nodes: Sequence[Node | form.Handler]) -> list[Node]:
        for node in nodes:
            if isinstance(node, form.Check | form.Fail | form.Call | form.Helper) and node.span == check:
                return [node]
            way = self._way_to(check, [child for child in children(node) if not self.test.full.statement(child)])
            if way:
                return way if isinstance(node, form.Handler) else [node, *way]
        return []

    def _may_pass_over(self, outer: Node, inner: Node) -> bool:
        """Whether `outer` can be evaluated without its part `inner`."""
        written = self.test.expression(outer)
        if written and written.shape in ("each", "choice"):
            return True
        if type(outer) is form.Logic:
            return inner is not outer.operands[0] and self.test.expression(inner) is not None
        return type(outer) is form.Function

    def _first_written(self, start: Node, way: list[Node]) -> Span | None:
        rest = way[next(position for position, node in enumerate(way) if node is start) :]
        return next((written.span for _, written in self.test.expressions_in(rest)), None)

    def _inner_arm(self, gates: list[Node], step: Step) -> Arm:
        match gates:
            case [form.Function() as function]:
                return Arm(
                    "callback", step.probe, [step], self._meaning_of_call(function), "the lambda was never called"
                )
            case [form.NewValue(parts=[items, _]) as gate] if self.test.described(gate).shape == "each":
                why = self._no_round(self.test.described(items).span)
                return Arm("loop", step.probe, [step], self.conditions.of_items(items), why)
        return Arm("branch", step.probe, [step], why_not_entered="that part of the expression was not evaluated")


def _meaning_of_errors(caught: set[str], block: Sequence[Node]) -> BranchMeaning:
    if caught & _ENVIRONMENT_ERRORS - {"TimeoutError"}:
        return "unrelated"
    return _meaning_of_time_limit(block) if "TimeoutError" in caught else "expected"


def _meaning_of_time_limit(block: Sequence[Node]) -> BranchMeaning:
    """Where the time always runs out, a check of what was waited for may only say that it must not come."""
    return "neutral" if contains(block, form.Assign, form.Unpack, form.Loop) else "expected"


def _asks_environment(branch: form.Branch) -> bool:
    return any(symbol.is_environment for symbol in branch.symbols)


def _announces_skip(block: Sequence[Node]) -> bool:
    return any(type(node) is form.Log and announces_skip(node.text) for node in map(unwrapped, block))


def _is_work_of_stand_in(node: Node) -> bool:
    """Throwing an ordinary error mostly is, as in a validator that the test passes in."""
    return type(node) is form.Fail and not node.deliberate and node.throws not in (form.CRASH, form.RECORDED)
