"""The state of the analysis at one point of one function."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, Protocol, TypeVar

from msgspec import Struct

from testcritic.analysis import form
from testcritic.analysis.evidence import Doubt, Seen, Summary
from testcritic.analysis.form import Node
from testcritic.analysis.values import ANSWER, UNKNOWN, Value
from testcritic.analysis.walk import Order, Usage
from testcritic.source import Span

Variables = dict[str, Value]
Step = TypeVar("Step", bound=Callable[["Flow", Any], Value])

# A step evaluates one type of node. A statement's value is `UNKNOWN`.
STEPS: dict[type, Callable[["Flow", Any], Value]] = {}


def step(node_type: type) -> Callable[[Step], Step]:
    def register(function: Step) -> Step:
        STEPS[node_type] = function
        return function

    return register


class Cut(Struct, frozen=True):
    """Why control does not get past this point."""

    how: Literal["return", "break", "continue", "goto", "skip", "fail", "throw"]
    span: Span
    # The condition that always holds, where that is what makes the exit certain.
    forced: Doubt | None = None


class Helpers(Protocol):
    def summary(self, key: str) -> tuple[form.Function, Summary]: ...


class Flow:
    def __init__(self, function: form.Function, helpers: Helpers, outer: "Flow | None" = None) -> None:
        self.function = function
        self.helpers = helpers
        # For a closure: the function that it is written in, and the test or helper around them all.
        self.outer = outer
        self.top: Flow = outer.top if outer else self
        # On the top flow: the closure that is being run, if any.
        self.running: Flow = self
        # On the top flow: itself, and the flows of all its closures.
        self.family: list[Flow] = []
        self.top.family.append(self)
        self.is_test = False
        self.seen: list[Seen] = []
        self.variables: Variables = {name: Value() for name in function.parameters}
        # Variables that other code may assign at any time, and those whose values other code may use.
        self.volatile: set[str] = set()
        self.captured: set[str] = set()
        self.cut: Cut | None = None
        self.depth = 0
        self.guard: Span | None = None
        # The manager of the enclosing block that expects an exception.
        self.expecting: Span | None = None
        self.left_early = False
        # Calls so far to functions that always throw. Those are not cuts: a subclass may override such a method.
        self.certain_throws = 0
        self.has_effects = False
        self.returned: list[Value] = []
        self.muffled: form.Try | None = None
        # Questions that only the end of the function can answer, such as whether a closure is ever used.
        self.at_end: list[Callable[[], None]] = []
        self.fallbacks: list[form.Fallback] = []

    @cached_property
    def usage(self) -> Usage:
        return Usage([self.function])

    @cached_property
    def order(self) -> Order:
        return Order(self.function.body)

    def evaluate(self, node: Node) -> Value:
        return STEPS[type(node)](self, node)

    def hand_over(self, nodes: Iterable[Node]) -> None:
        """Evaluates values that go to code which the analysis does not follow."""
        for node in nodes:
            if type(node) is not form.Const:
                value = STEPS[type(node)](self, node)
                if value.tracked:
                    self.lose(value)

    def lose(self, value: Value) -> None:
        """From here on other code may change the value, or call it."""
        if value.run is not None:
            value.run(None, [], False)
        elif value.root is not None:
            value.root.tracked = False
        elif value.tracked:
            value.tracked = value.literal = False
            value.size = None
            if value.kind == "list":
                value.truth = None

    def run(self, body: Sequence[Node]) -> None:
        dead: list[Node] = []
        for node in body:
            if self.cut is None:
                STEPS[type(node)](self, node)
            elif type(node) is form.Label:
                self._run_after_cut(dead)
                dead = []
                self.evaluate(node)
            else:
                dead.append(node)
        if dead:
            self._run_after_cut(dead)

    def _run_after_cut(self, body: Sequence[Node]) -> None:
        cut = self.cut
        assert cut is not None
        if cut.how == "skip":
            for seen in self.run_apart(body):
                seen.doubt, seen.excused = None, True
        elif cut.forced is not None:
            self.cast_doubt_under(cut.forced, self.run_apart(body), self.depth)
        elif cut.how == "throw" and self.expecting is not None:
            self.cast_unreached(self.run_apart(body), self.depth, "check-after-raise", "raise", self.expecting)
        else:
            # In a branch, a failure that follows a plain exit is that branch's check, and no marker.
            depth = self.depth - (cut.how in ("return", "continue", "break") and self.guard is not None)
            self.cast_unreached(self.run_apart(body), depth, "unreachable-check", cut.how, cut.span)

    def run_apart(self, body: Sequence[Node]) -> list[Seen]:
        """Runs code whose exits and assignments do not reach what follows, and returns its checks."""
        start, cut, variables, returned = len(self.seen), self.cut, self.variables, len(self.returned)
        self.variables = variables.copy()
        for node in body:
            self.cut = None
            self.evaluate(node)
        self.cut, self.variables = cut, variables
        del self.returned[returned:]
        return self.seen[start:]

    def cast_unreached(self, checks: list[Seen], depth: int, rule: str, reason: str, cause: Span | None) -> None:
        """A failure with no condition of its own is a "must not get here" marker, and is meant not to run."""
        for seen in checks:
            if seen.kind in ("unknown", "remark") or (seen.kind == "failure" and seen.depth <= depth):
                continue
            seen.doubt = Doubt(rule, seen.span, reason, cause=cause, only_alone=seen.incidental)
            seen.provokes = False

    def cast_doubt_under(self, condition: Doubt, checks: list[Seen], depth: int) -> None:
        """The checks never run, because of a settled condition. For the failures that it guards, it is the flaw."""
        self.cast_unreached(checks, depth, "unreachable-check", "condition", condition.span)
        for seen in checks:
            if seen.kind == "failure" and seen.depth <= depth:
                seen.doubt = condition

    def record(self, span: Span, kind: Any, throws: str = form.RECORDED, doubt: Doubt | None = None) -> Seen:
        seen = Seen(span, kind, self.depth, self.guard, throws, doubt)
        self.seen.append(seen)
        return seen

    def withdraw(self, start: int, unwanted: Callable[[Seen], bool]) -> None:
        self.seen[start:] = [seen for seen in self.seen[start:] if not unwanted(seen)]

    def bind(self, name: str, value: Value) -> None:
        if value is UNKNOWN or value is ANSWER:
            value = Value(verdict=value.verdict)
        elif name in self.captured or name in self.volatile:
            self.lose(value)
        if name not in self.volatile:
            self.variables[name] = value

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            if name in self.variables:
                self.lose(self.variables[name])
            self.bind(name, UNKNOWN)

    def make_volatile(self, names: Iterable[str]) -> None:
        for name in names:
            self.volatile.add(name)
            if name in self.variables:
                self.lose(self.variables.pop(name))

    def join(self, other: Variables) -> None:
        """Keeps the facts that also hold on another path to this point."""
        own = self.variables
        if own == other:
            return
        differing = [name for name, value in other.items() if own.get(name) is not value]
        for name in differing:
            self.lose(other[name])
        self.forget([*differing, *(name for name in own if name not in other)])
