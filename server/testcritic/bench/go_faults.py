"""Plants faults in Go tests."""

import re
from collections.abc import Iterator

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from testcritic.base.source import Edit, Source, Span
from testcritic.bench.faults import Fault, FaultPlanter, checks_in, every_check
from testcritic.results.types import TestResult

_LOGGING_TWINS = {"Error": "Log", "Errorf": "Logf", "Fatal": "Log", "Fatalf": "Logf"}
_EQUALITY_CALLS = frozenset({"DeepEqual", "Equal", "EqualValues", "Exactly", "Diff", "ElementsMatch"})
_EXPECTED = re.compile(r"want|exp|out\b|golden", re.IGNORECASE)
_ERROR = re.compile(r"err\d*|ok|t")


class GoSaboteur(FaultPlanter):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._root = Parser(Language(tree_sitter_go.language())).parse(source.text.encode()).root_node

    def deleted(self, test: TestResult) -> Iterator[Fault]:
        statements = self._check_statements(test)
        if checks_in(test, map(_span, statements)) != every_check(test):
            return
        yield Fault(tuple(self.removal(_span(statement)) for statement in statements), every_check(test))
        # Go refuses a variable or an import that nothing uses any more.
        if any(_operands(statement) for statement in statements):
            yield Fault(tuple(map(self._discard_operands, statements)), every_check(test))

    def swallowed(self, test: TestResult) -> Iterator[Fault]:
        """No handler can catch `t.Error`, so the failure goes to the log, or to a `T` that the runner never sees."""
        edits, spoiled = [], []
        for statement in self._check_statements(test):
            method, arguments = _method(statement.named_children[0]), _arguments(statement.named_children[0])
            if method is not None and _text(method) in _LOGGING_TWINS and not _takes_t(arguments):
                edits.append(Edit(_span(method), _LOGGING_TWINS[_text(method)]))
            elif _takes_t(arguments):
                edits.append(Edit(_span(arguments[0]), "new(testing.T)"))
            else:
                continue
            spoiled.append(_span(statement))
        yield Fault(tuple(edits), checks_in(test, spoiled))

    def self_comparison(self, test: TestResult) -> Iterator[Fault]:
        edits, spoiled = [], []
        for judge, region in self._judges(test):
            if operands := next(filter(None, map(_actual_and_expected, _walk(judge))), None):
                actual, expected = operands
                edits.append(Edit(_span(expected), _text(actual)))
                spoiled.append(region)
        yield Fault(tuple(edits), checks_in(test, spoiled))

    def false_guard(self, test: TestResult) -> Iterator[Fault]:
        """An interface that holds a value of a concrete type is never nil."""
        edits, spoiled = [], []
        for judge, region in self._judges(test):
            if (value := next(_variables(judge), None)) is None:
                continue
            guard = f"interface{{}}({_text(value)}) == nil"
            if judge.type == "expression_statement":
                edits.append(self.nested(region, f"if {guard} {{", ["}"], "\t"))
            else:
                condition = f"({_text(judge)})" if "||" in _text(judge) else _text(judge)
                edits.append(Edit(_span(judge), f"{guard} && {condition}"))
            spoiled.append(region)
        yield Fault(tuple(edits), checks_in(test, spoiled))

    def empty_loop(self, test: TestResult) -> Iterator[Fault]:
        edits: list[Edit] = []
        spoiled: list[Span] = []
        for node in self._nodes(test):
            over = node.child_by_field_name("right") if node.type == "range_clause" else None
            if over is None or node.parent is None or over.type not in ("identifier", "selector_expression"):
                continue
            loop = _span(node.parent)
            if checks_in(test, [loop]) and not any(outer.contains(loop) for outer in spoiled):
                edits.append(Edit(_span(over), f"{_text(over)}[len({_text(over)}):]"))
                spoiled.append(loop)
        yield Fault(tuple(edits), checks_in(test, spoiled))

    def _nodes(self, test: TestResult) -> Iterator[Node]:
        for declaration in self._root.named_children:
            if _span(declaration).contains(test.name_span):
                yield from _walk(declaration)

    def _check_statements(self, test: TestResult) -> list[Node]:
        """The statements that are nothing but a check. A helper whose result is used is not among them."""
        spans = {check.span for check in test.checks}
        found: list[Node] = []
        for node in self._nodes(test):
            is_check = node.type == "expression_statement" and _span(node) in spans
            if is_check and not any(_span(outer).contains(_span(node)) for outer in found):
                found.append(node)
        return found

    def _judges(self, test: TestResult) -> Iterator[tuple[Node, Span]]:
        """What decides each check, once: an `if`'s condition with its block, or the assertion itself."""
        kinds = {check.span: check.kind for check in test.checks}
        seen = set()
        for statement in self._check_statements(test):
            if kinds[_span(statement)] != "failure":
                yield statement, _span(statement)
            elif (guarded := _enclosing_if(statement)) and guarded[0].id not in seen:
                seen.add(guarded[0].id)
                yield guarded[0], _span(guarded[1])

    def _discard_operands(self, statement: Node) -> Edit:
        operands = _operands(statement)
        if not operands:
            return self.removal(_span(statement))
        return Edit(_span(statement), f"{', '.join('_' * len(operands))} = {', '.join(map(_text, operands))}")


def _span(node: Node) -> Span:
    (row, column), (end_row, end_column) = node.start_point, node.end_point
    return Span(row + 1, column, end_row + 1, end_column)


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += reversed(current.named_children)


def _method(call: Node) -> Node | None:
    function = call.child_by_field_name("function")
    return function and function.child_by_field_name("field")


def _arguments(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments")
    return [node for node in arguments.named_children if node.type != "comment"] if arguments else []


def _takes_t(arguments: list[Node]) -> bool:
    return bool(arguments) and _text(arguments[0]) == "t"


def _operands(statement: Node) -> list[Node]:
    """The arguments that name something."""
    arguments = _arguments(statement.named_children[0])
    return [node for node in arguments if _text(node) != "t" and any(n.type == "identifier" for n in _walk(node))]


def _enclosing_if(statement: Node) -> tuple[Node, Node] | None:
    """The condition and the block of the `if` whose first branch holds the statement directly."""
    block = statement.parent
    if block is not None and block.type == "statement_list":
        block = block.parent
    branch = block and block.parent
    if block is None or branch is None or branch.child_by_field_name("consequence") != block:
        return None
    condition = branch.child_by_field_name("condition")
    return None if condition is None else (condition, block)


def _actual_and_expected(node: Node) -> tuple[Node, Node] | None:
    """The operands of `a != b` or `Equal(a, b)`, where the actual one can be written twice without being a call."""
    if node.type == "binary_expression" and node.children[1].type == "!=":
        operands = [node.children[0], node.children[-1]]
    elif node.type == "call_expression" and (method := _method(node)) and _text(method) in _EQUALITY_CALLS:
        operands = [argument for argument in _arguments(node) if _text(argument) != "t"][:2]
    else:
        return None
    if len(operands) < 2 or any(operand.type == "nil" for operand in operands):
        return None
    for actual, expected in (operands, operands[::-1]):
        if actual.type in ("identifier", "selector_expression") and not _EXPECTED.search(_text(actual)):
            return actual, expected
    return None


def _variables(node: Node) -> Iterator[Node]:
    """The plain variables that a check compares or is given, other than errors, which are interfaces."""
    for part in _walk(node):
        is_operand = part.parent is not None and part.parent.type in ("binary_expression", "argument_list")
        if is_operand and part.type == "identifier" and not _ERROR.fullmatch(_text(part)):
            yield part
