"""Plants faults in Python tests."""

import ast
import builtins
import warnings
from collections.abc import Iterator, Sequence

from testcritic.base.source import Edit, Source, Span
from testcritic.bench.faults import Fault, FaultPlanter, checks_in, every_check
from testcritic.results.types import TestResult

_STEP = "    "
_EQUALITY_METHODS = frozenset(
    {"assertEqual", "assertListEqual", "assertDictEqual", "assertTupleEqual", "assertSequenceEqual", "assertCountEqual"}
)
# Types that a result plausibly has, and seldom does. Execution rejects a guess that makes the guard true.
_UNLIKELY_TYPES = ("bytes", "frozenset")
_SPARE_NAMES = ("result", "actual", "outcome", "observed")
# What these hold cannot stand alone: it is evaluated later, or needs their variables.
_SCOPES = (ast.Lambda, ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)
_TOOLKITS = frozenset({"pytest", "mock", "call", "approx", "re", "np", "Decimal", "datetime"})

Function = ast.FunctionDef | ast.AsyncFunctionDef


class PythonSaboteur(FaultPlanter):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.text)
        self._functions = {node.lineno: node for node in ast.walk(tree) if isinstance(node, Function)}

    def deleted(self, test: TestResult) -> Iterator[Fault]:
        statements = self._check_statements(test)
        if checks_in(test, map(_span, statements)) != every_check(test):
            return
        body = self._body(test)
        edits, is_empty = self._delete_from(body, statements)
        # A test with nothing left in it would give itself away.
        if not is_empty:
            yield Fault(tuple(edits), every_check(test))

    def swallowed(self, test: TestResult) -> Iterator[Fault]:
        if stretch := self._checking_stretch(test):
            span = _span(*stretch)
            edit = self.nested(span, "try:", ["except Exception as problem:", f"{_STEP}print(problem)"], _STEP)
            yield Fault((edit,), checks_in(test, [span]))

    def self_comparison(self, test: TestResult) -> Iterator[Fault]:
        edits, spoiled = [], []
        for statement in self._check_statements(test):
            if operands := _equated(statement):
                edits += self._compare_with_itself(test, statement, *operands)
                spoiled.append(_span(statement))
        yield Fault(tuple(edits), checks_in(test, spoiled))

    def false_guard(self, test: TestResult) -> Iterator[Fault]:
        stretch = self._checking_stretch(test)
        if not stretch:
            return
        span = _span(*stretch)
        earlier = [statement for statement in self._body(test) if statement.lineno < span.line]
        results = [name for statement in earlier for name in _names_given_a_result(statement)]
        source, binding = self.source, ""
        if results:
            name = results[-1]
        elif isinstance(stretch[0], ast.Assert | ast.Expr) and (calls := _calls_under_test(stretch[0])):
            name = self._spare_name(test)
            binding = f"{name} = {source.excerpt(_span(calls[0]))}\n{self.indentation(span)}"
        else:
            return
        for unlikely in _UNLIKELY_TYPES:
            edit = self.nested(span, f"{binding}if isinstance({name}, {unlikely}):", [], _STEP)
            yield Fault((edit,), checks_in(test, [span]))

    def empty_loop(self, test: TestResult) -> Iterator[Fault]:
        loops = [loop for loop in _outermost_loops(self._body(test)) if checks_in(test, [_span(loop)])]
        edits = [
            Edit(_span(loop.iter), f"[each for each in {self._enclosed(loop.iter)} if callable(each)]")
            for loop in loops
        ]
        yield Fault(tuple(edits), checks_in(test, map(_span, loops)))

    def _body(self, test: TestResult) -> list[ast.stmt]:
        function = self._functions.get(test.line)
        return [] if function is None else function.body[ast.get_docstring(function) is not None :]

    def _check_statements(self, test: TestResult) -> list[ast.stmt]:
        """The statements that do nothing but check. A helper whose result is used is not among them."""
        nodes = [node for statement in self._body(test) for node in ast.walk(statement)]
        spans = [check.span for check in test.checks]
        found: list[ast.stmt] = []
        for node in nodes:
            if isinstance(node, ast.Assert | ast.Expr | ast.Raise):
                own = [_span(node)]
            elif isinstance(node, ast.With | ast.AsyncWith):
                own = [_span(item.context_expr) for item in node.items]
            else:
                continue
            is_nested = any(_span(outer).contains(_span(node)) for outer in found)
            if not is_nested and any(part.contains(span) for part in own for span in spans):
                found.append(node)
        return found

    def _checking_stretch(self, test: TestResult) -> list[ast.stmt]:
        """The test's own statements from the first that holds a check to its end."""
        body = self._body(test)
        starts = [index for index, statement in enumerate(body) if checks_in(test, [_span(statement)])]
        return body[starts[0] :] if starts and body[starts[0]].lineno > test.line else []

    def _delete_from(self, block: Sequence[ast.stmt], checks: Sequence[ast.stmt]) -> tuple[list[Edit], bool]:
        """The edits, and whether they leave the block empty. Calls to the code under test stay."""
        edits: list[Edit] = []
        removed = 0
        for statement in block:
            calls = _calls_under_test(statement) if statement in checks else []
            if calls:
                edits.append(Edit(_span(statement), self._enclosed(calls[0])))
                continue
            inner = [self._delete_from(part, checks) for part in _blocks(statement)]
            is_hollow = inner and all(is_empty for _, is_empty in inner)
            if statement in checks or (is_hollow and not isinstance(statement, Function | ast.ClassDef)):
                edits.append(self.removal(_span(statement)))
                removed += 1
                continue
            for part, (its_edits, is_empty) in zip(_blocks(statement), inner, strict=True):
                edits += [Edit(_span(*part), "pass")] if is_empty else its_edits
        return edits, removed == len(block)

    def _compare_with_itself(self, test: TestResult, check: ast.stmt, left: ast.expr, right: ast.expr) -> list[Edit]:
        actual, expected = (right, left) if _is_literal(left) else (left, right)
        if isinstance(actual, ast.Name):
            return [Edit(_span(expected), actual.id)]
        # Calling twice would make a test of determinism, which is sound.
        name, span = self._spare_name(test), _span(check)
        binding = f"{name} = {self._enclosed(actual)}\n{self.indentation(span)}"
        start = Span(span.line, span.column, span.line, span.column)
        return [Edit(start, binding), Edit(_span(left), name), Edit(_span(right), name)]

    def _spare_name(self, test: TestResult) -> str:
        text = self.source.whole_lines(test.span)
        return next((name for name in _SPARE_NAMES if name not in text), "_".join(_SPARE_NAMES[:2]))

    def _enclosed(self, node: ast.expr) -> str:
        """Its text, valid outside whatever brackets it stood in."""
        text = self.source.excerpt(_span(node))
        try:
            ast.parse(f"[each for each in {text}]" if isinstance(node, ast.Tuple) else text)
        except SyntaxError:
            return f"({text})"
        return text


def _span(*nodes: ast.stmt | ast.expr) -> Span:
    first, last = nodes[0], nodes[-1]
    line = min(node.lineno for node in (first, *getattr(first, "decorator_list", ())))
    return Span(line, first.col_offset, last.end_lineno or 0, last.end_col_offset or 0)


def _blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    clauses = [statement, *getattr(statement, "handlers", []), *getattr(statement, "cases", [])]
    blocks = [getattr(clause, field, []) for clause in clauses for field in ("body", "orelse", "finalbody")]
    return [block for block in blocks if block]


def _outermost_loops(block: Sequence[ast.stmt]) -> Iterator[ast.For]:
    for statement in block:
        if isinstance(statement, ast.For):
            yield statement
        else:
            for inner in _blocks(statement):
                yield from _outermost_loops(inner)


def _equated(statement: ast.stmt) -> tuple[ast.expr, ast.expr] | None:
    match statement:
        case ast.Assert(test=ast.Compare(left=left, ops=[ast.Eq()], comparators=[right])):
            return left, right
        case ast.Expr(ast.Call(ast.Attribute(attr=method), [left, right, *_])) if method in _EQUALITY_METHODS:
            return left, right
    return None


def _is_literal(node: ast.expr) -> bool:
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))


def _names_given_a_result(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Assign([ast.Name(name)], ast.Call() | ast.Await()):
            return [name]
    return []


def _calls_under_test(check: ast.stmt) -> list[ast.expr]:
    """The outermost calls in what a check looks at, other than those of built-ins and test toolkits."""
    match check:
        case ast.Assert(test=looked_at):
            return list(_outermost_calls(looked_at))
        case ast.Expr(ast.Call(args=arguments)):
            return [call for argument in arguments for call in _outermost_calls(argument)]
    return []


def _outermost_calls(node: ast.AST) -> Iterator[ast.expr]:
    call = node.value if isinstance(node, ast.Await) else node
    if isinstance(node, ast.expr) and isinstance(call, ast.Call) and not _is_common(call.func):
        yield node
    elif not isinstance(node, _SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from _outermost_calls(child)


def _is_common(callee: ast.expr) -> bool:
    name = ast.unparse(callee)
    return hasattr(builtins, name) or name.partition(".")[0] in _TOOLKITS
