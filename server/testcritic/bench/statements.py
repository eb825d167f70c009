"""Finds a test's statements, its checks and their operands in the full form."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec import Struct

from testcritic.base.source import Span
from testcritic.ir import form
from testcritic.ir.form import Node
from testcritic.ir.full_form import Expression, FullForm
from testcritic.ir.walk import BLOCK_FIELDS, walk, without_negation
from testcritic.results.types import TestResult


class Statement(Struct, eq=False):
    span: Span
    # Tells the blocks of one statement apart.
    block_id: int
    nodes: list[Node] = []
    children: "list[Statement]" = []

    @property
    def blocks(self) -> "list[list[Statement]]":
        return [list(block) for _, block in groupby(self.children, key=lambda child: child.block_id)]


class Operand(Struct, frozen=True):
    span: Span
    node: Node


class Statements:
    """Those of one test."""

    def __init__(self, full: FullForm, test: TestResult) -> None:
        self.full = full
        self._test = test
        self.body = _nested(full)

    def checks_in(self, regions: Iterable[Span]) -> frozenset[int]:
        """As indices into the test's checks."""
        sites = list(enumerate(self._test.checks))
        return frozenset(index for region in regions for index, site in sites if region.contains(site.span))

    def checking(self, block: list[Statement]) -> Iterator[Statement]:
        """The outermost statements that do nothing but check. A helper whose result is used is not among them."""
        for statement in block:
            own = self.checks_in([statement.span]) - self.checks_in(child.span for child in statement.children)
            is_whole = any(self._test.checks[index].span == statement.span for index in own)
            if is_whole or (own and isinstance(statement.nodes[-1], form.With | form.Discard | form.Await)):
                yield statement
            else:
                yield from self.checking(statement.children)

    def deciders(self) -> Iterator[tuple[Node, Span]]:
        """What decides each check, with the text that it governs: an assertion, or an `if` whose first arm fails."""
        branches = [node for node in walk(self.full.function.body) if type(node) is form.Branch]
        guards = {self.full.statement(node): branch for branch in branches for node in branch.then}
        seen: set[int] = set()
        for statement in self.checking(self.body):
            guard = guards.get(statement.span)
            if not any(self._test.checks[index].kind == "failure" for index in self.checks_in([statement.span])):
                yield statement.nodes[-1], statement.span
            elif guard and id(guard) not in seen and self.shape(guard.condition) not in ("case", "select"):
                seen.add(id(guard))
                yield guard, joined(list(filter(None, map(self.full.statement, guard.then))))

    def shape(self, node: Node) -> str:
        written = self.full.expression(node)
        return written.shape if written else ""

    def call_of(self, statement: Statement) -> Expression | None:
        """The call that is the whole statement."""
        written = map(self.full.expression, walk(statement.nodes))
        return next((one for one in written if one and one.shape == "call" and one.span == statement.span), None)

    def calls_in(self, check: Statement) -> Iterator[tuple[Expression, Span]]:
        """The calls in what a check looks at that could stand alone, outermost first, each with any `await` of it."""
        nodes = list(walk(check.nodes))
        bound: list[Node] = [
            node for node in nodes if isinstance(node, form.Function | form.Loop | form.With | form.Fail)
        ]
        bound += [node.message for node in nodes if type(node) is form.Check and node.message]
        bound += [node for node in nodes if isinstance(node, form.NewValue) and self.shape(node) in ("each", "choice")]
        passed_over = set(map(id, walk(bound)))
        sites = {site.span for site in self._test.checks}
        for node in nodes:
            call = node.value if type(node) is form.Await else node
            if type(call) is form.Call and id(call) not in passed_over and call.span not in sites:
                written, whole = self.full.expression(call), self.full.expression(node)
                if written and whole and written.shape == "call":
                    yield written, whole.span

    def values_named_in(self, node: Node) -> list[Span]:
        """The variables that it reads whole, and then the fields of known kinds. Not errors, which are often nil."""
        parts = list(walk([node]))
        bases = {id(part.base) for part in parts if isinstance(part, form.Attr | form.Item)}
        values: list[Node] = [part for part in parts if type(part) is form.Name]
        values += (part for part in parts if type(part) is form.Attr and part.kind)
        written = (self.full.expression(value) for value in values if id(value) not in bases)
        return [one.span for one in written if one and one.shape == "name" and not one.is_error]

    def equated(self, condition: Node, is_true: bool) -> list[Operand]:
        """Two operands whose equality makes the condition true, or makes it false. Empty where there are none."""
        compared, is_negated = without_negation(condition)
        wanted = ("==", "like") if is_true != is_negated else ("!=",)
        if type(compared) is not form.Compare or compared.op not in wanted:
            return []
        left, right = self._operand(compared.left), self._operand(compared.right)
        return [left, right] if left and right else []

    def _operand(self, node: Node) -> Operand | None:
        if written := self.full.expression(node):
            return Operand(written.span, node)
        if isinstance(node, form.OpaqueValue | form.NewValue) and len(node.parts) == 1:
            return self._operand(node.parts[0])
        return Operand(node.span, node) if type(node) is form.Call else None


def joined(spans: list[Span]) -> Span:
    return Span(spans[0].line, spans[0].column, spans[-1].end_line, spans[-1].end_column)


def _nested(full: FullForm) -> list[Statement]:
    """Statements nest as their text does, which the form need not."""
    by_span: dict[Span, Statement] = {}
    for block in (getattr(node, field, ()) for node in walk([full.function]) for field in BLOCK_FIELDS):
        for node in block:
            if span := full.statement(node):
                by_span.setdefault(span, Statement(span, id(block))).nodes.append(node)
    enclosing = [Statement(full.extent, 0)]
    for span in sorted(by_span, key=lambda span: (span.line, span.column, -span.end_line, -span.end_column)):
        while not enclosing[-1].span.contains(span):
            enclosing.pop()
        enclosing[-1].children.append(by_span[span])
        enclosing.append(by_span[span])
    return enclosing[0].children
