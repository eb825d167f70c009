"""The mechanical edits for findings in Python files."""

import ast
from bisect import bisect_left
from collections.abc import Callable

from msgspec import Struct

from testcritic.languages.python.rules.misspelt_mock_assertion import intended
from testcritic.languages.python.symbols import Module, last_name, span_of, whole_span
from testcritic.source import Edit, Source, Span
from testcritic.verdicts import Fix


class _Site(Struct, frozen=True):
    source: Source
    # From the module down to the smallest statement that holds the finding.
    path: list[ast.AST]
    statement: ast.stmt
    span: Span
    cause: Span | None

    def text(self, node: ast.expr) -> str:
        return self.source.excerpt(span_of(node))

    @property
    def call(self) -> ast.Call | None:
        value = getattr(self.statement, "value", None)
        return value if type(self.statement) is ast.Expr and type(value) is ast.Call else None

    @property
    def condition(self) -> ast.expr | None:
        """What the statement tests for truth."""
        if type(self.statement) is ast.Assert:
            return self.statement.test
        return self.call.args[0] if self.call and self.call.args and last_name(self.call) == "assertTrue" else None

    @property
    def in_coroutine(self) -> bool:
        functions = [node for node in self.path if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
        return bool(functions) and type(functions[-1]) is ast.AsyncFunctionDef

    def has_own_lines(self, statement: ast.stmt) -> bool:
        span = span_of(statement)
        before = self.source.lines[span.line - 1].encode()[: span.column]
        return not before.strip() and not self.source.lines[span.end_line - 1].encode()[
            span.end_column :
        ].strip().startswith(b";")


def repair(module: Module, rule: str, span: Span, cause: Span | None) -> Fix | None:
    if rule not in _REPAIRS:
        return None
    path: list[ast.AST] = [module.tree]
    while inner := _statement_around(span, path[-1]):
        path.append(inner)
    statement = path[-1]
    return (
        _REPAIRS[rule](_Site(module.source, path, statement, span, cause)) if isinstance(statement, ast.stmt) else None
    )


def _blocks_in(node: ast.AST) -> list[list[ast.stmt]]:
    clauses = [*getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    return [
        *(getattr(node, field, []) for field in ("body", "orelse", "finalbody")),
        *(clause.body for clause in clauses),
    ]


def _end_of(statement: ast.stmt) -> tuple[int, int]:
    span = span_of(statement)
    return span.end_line, span.end_column


def _statement_around(span: Span, parent: ast.AST) -> ast.stmt | None:
    for block in _blocks_in(parent):
        index = bisect_left(block, (span.end_line, span.end_column), key=_end_of)
        if index < len(block) and whole_span(block[index]).contains(span):
            return block[index]
    return None


def _before(node: ast.expr | ast.stmt, text: str) -> Edit:
    return Edit(Span(node.lineno, node.col_offset, node.lineno, node.col_offset), text)


def _after(node: ast.expr | ast.stmt, text: str) -> Edit:
    span = span_of(node)
    return Edit(Span(span.end_line, span.end_column, span.end_line, span.end_column), text)


def _operand(site: _Site, node: ast.expr) -> str:
    """Its text, in parentheses where it could not stand alone or beside an operator."""
    text = site.text(node)
    is_loose = "\n" in text or isinstance(node, ast.NamedExpr | ast.IfExp | ast.Lambda | ast.Yield)
    return f"({text})" if is_loose else text


def _assert_pair(site: _Site, pair: ast.Tuple, title: str) -> Fix | None:
    if len(pair.elts) > 2 or not all(type(element) is not ast.Starred for element in pair.elts):
        return None
    text = ", ".join(_operand(site, element) for element in pair.elts)
    has_comments = "#" in site.source.excerpt(span_of(site.statement))
    return None if has_comments else Fix(title, (Edit(span_of(site.statement), f"assert {text}"),))


def _dropped_result(site: _Site) -> Fix | None:
    statement = site.statement
    if type(statement) is ast.Return:
        keyword = Span(statement.lineno, statement.col_offset, statement.lineno, statement.col_offset + len("return"))
        is_last = statement is getattr(site.path[-2], "body", [None])[-1] and hasattr(site.path[-2], "args")
        return Fix("Assert the result", (Edit(keyword, "assert"),)) if is_last else None
    if type(statement) is not ast.Expr:
        return None
    if type(statement.value) is ast.Tuple:
        return _assert_pair(site, statement.value, "Assert the comparison")
    return Fix("Assert the result", (_before(statement, "assert "),))


def _dropped_error(site: _Site) -> Fix | None:
    return Fix("Raise the error", (_before(site.statement, "raise "),)) if site.call else None


def _always_true(site: _Site) -> Fix | None:
    condition = site.condition
    if type(condition) is ast.Tuple and type(site.statement) is ast.Assert and site.statement.msg is None:
        is_pair = bool(condition.elts) and type(condition.elts[0]) is not ast.Constant
        has_message = len(condition.elts) == 1 or type(condition.elts[-1]) in (ast.Constant, ast.JoinedStr, ast.BinOp)
        return _assert_pair(site, condition, "Remove the parentheses") if is_pair and has_message else None
    if type(condition) is ast.GeneratorExp:
        is_sole_argument = site.call is not None and span_of(condition).end_column == span_of(site.call).end_column
        edits = (
            (_before(condition, "(all"), _after(condition, ")")) if is_sole_argument else (_before(condition, "all"),)
        )
        return Fix("Wrap it in `all`", edits)
    if type(condition) is ast.Attribute and condition.attr not in ("startswith", "endswith", "get", "count", "index"):
        return Fix("Call the method", (_after(condition, "()"),))
    if type(condition) is ast.BoolOp and type(condition.op) is ast.Or:
        return _alternatives(site, condition)
    return None


def _alternatives(site: _Site, condition: ast.BoolOp) -> Fix | None:
    first, *others = condition.values
    if type(first) is not ast.Compare or [type(op) for op in first.ops] != [ast.Eq]:
        return None
    if not all(type(other) is ast.Constant and not isinstance(other.value, bool) for other in others):
        return None
    choices = ", ".join(_operand(site, choice) for choice in (first.comparators[0], *others))
    return Fix("Compare with each value", (Edit(span_of(condition), f"{_operand(site, first.left)} in ({choices})"),))


def _comma(site: _Site) -> Fix | None:
    statement, call = site.statement, site.call
    if call is not None and type(call.func) is ast.Attribute and len(call.args) == 2:
        end = span_of(call.func)
        name = Span(end.end_line, end.end_column - len(call.func.attr), end.end_line, end.end_column)
        is_value = type(call.args[1]) is not ast.Compare and call.func.attr == "assertTrue"
        return Fix("Use `assertEqual`", (Edit(name, "assertEqual"),)) if is_value else None
    if type(statement) is not ast.Assert or statement.msg is None or type(statement.test) is ast.BoolOp:
        return None
    joint, title = (
        (" and ", "Assert both") if type(statement.msg) is ast.Compare else (" == ", "Compare the two values")
    )
    text = f"assert {_operand(site, statement.test)}{joint}{_operand(site, statement.msg)}"
    return Fix(title, (Edit(span_of(statement), text),))


def _never_called(site: _Site) -> Fix | None:
    is_dropped_call = site.call is not None and span_of(site.call) == site.span and site.cause is None
    if not is_dropped_call or not site.in_coroutine:
        return None
    name = last_name(site.call)
    is_generator = any(
        getattr(node, "name", "") == name and any(type(inner) is ast.Yield for inner in ast.walk(node))
        for node in ast.walk(site.path[0])
    )
    return None if is_generator else Fix("Await it", (_before(site.statement, "await "),))


def _move_out(site: _Site) -> Fix | None:
    """Dedents the check and what follows it, where the block is the `with` statement itself."""
    block = site.path[-2]
    if not isinstance(block, ast.With | ast.AsyncWith) or site.statement is block.body[0] or len(block.items) > 1:
        return None
    if span_of(block.items[0].context_expr) != site.cause or not site.has_own_lines(site.statement):
        return None
    moved = block.body[block.body.index(site.statement) :]
    if not all(
        type(s) is ast.Assert or last_name(getattr(s, "value", None)).startswith(("assert", "match")) for s in moved
    ):
        return None
    texts = (
        node for statement in moved for node in ast.walk(statement) if isinstance(node, ast.Constant | ast.JoinedStr)
    )
    if any(node.lineno != node.end_lineno for node in texts):
        return None
    width, lines = site.statement.col_offset - block.col_offset, site.source.lines
    numbers = range(site.statement.lineno, span_of(block).end_line + 1)
    indented = [n for n in numbers if lines[n - 1].strip() and not lines[n - 1][:width].strip()]
    return Fix("Move it after the block", tuple(Edit(Span(n, 0, n, width), "") for n in indented))


def _mock_assertion(site: _Site) -> Fix | None:
    written = site.condition or getattr(site.statement, "value", None)
    call = written if type(written) is ast.Call else None
    method = call.func if call else written
    if type(method) is not ast.Attribute:
        return None
    name = intended(method.attr)
    if (
        not method.attr.lower().startswith("assert_")
        and "call" not in method.attr.lower()
        and "wait" not in method.attr
    ):
        return None
    needs_arguments = name.endswith(("_with", "_call", "_calls", "_await", "_awaits"))
    if needs_arguments != bool(call and (call.args or call.keywords)):
        return None
    arguments = site.text(call).removeprefix(site.text(method)) if call else "()"
    text = f"{_operand(site, method.value)}.{name}{arguments}"
    return Fix(f"Call `{name}`", (Edit(span_of(site.statement), text),))


def _enter(site: _Site) -> Fix | None:
    """Only where one statement follows, since which of several should raise is the author's to say."""
    if site.call is None:
        return None
    siblings = next(block for block in _blocks_in(site.path[-2]) if site.statement in block)
    following = siblings[siblings.index(site.statement) + 1 :]
    if (
        len(following) != 1
        or type(following[0]) is not ast.Expr
        or following[0].col_offset != site.statement.col_offset
    ):
        return None
    watched = following[0]
    if watched.lineno != watched.end_lineno or not site.has_own_lines(site.statement):
        return None
    indent = "\t" if site.source.lines[watched.lineno - 1].startswith("\t") else "    "
    edits = (_before(site.statement, "with "), _after(site.statement, ":"), _before(watched, indent))
    return Fix("Enter it around the next statement", edits)


_REPAIRS: dict[str, Callable[[_Site], Fix | None]] = {
    "dropped-result": _dropped_result,
    "dropped-error": _dropped_error,
    "always-true": _always_true,
    "comma-for-comparison": _comma,
    "never-called": _never_called,
    "check-after-raise": _move_out,
    "misspelt-mock-assertion": _mock_assertion,
    "uncalled-assertion": _mock_assertion,
    "unentered-context": _enter,
}
