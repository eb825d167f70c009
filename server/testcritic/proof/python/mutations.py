"""The ways to break a Python function. Each is an edit that keeps the function's lines and variables."""

import ast
import re
from collections.abc import Iterator

from msgspec import Struct

from testcritic.base.source import Edit, Source, Span
from testcritic.base.wording import quoted
from testcritic.languages.python.symbols import Def, last_name, span_of
from testcritic.proof.python.agent.probes import NAME
from testcritic.proof.python.agent.values import EMPTY, FAR, LARGE, NEAR, NOTHING
from testcritic.proof.python.subject import SubjectFunction
from testcritic.proof.records import ECHO, IDLES, WRONG_VALUE, Mutation

_OTHER_OPERATOR = {
    "<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "and": "or", "or": "and",
    "+": "-", "-": "+", "*": "+", "/": "*", "//": "*", "%": "//", "&": "|", "|": "&", "^": "|", "<<": ">>", ">>": "<<",
    "+=": "-=", "-=": "+=", "*=": "+=",
}  # fmt: skip
# The parts of an f-string have no reliable positions, and a pattern is no expression.
_LEFT_ALONE = Def | ast.ClassDef | ast.Assert | ast.JoinedStr | ast.pattern | ast.Name | ast.expr_context
# A body that starts with one of these is empty, or mostly builds a closure.
_NO_WORK = Def | ast.ClassDef | ast.Pass
_OPERATOR = re.compile(r"[-+*/%&|^<>=!]+|\b(and|or)\b")
# The agent's variants of a wrong value that are tried, by the subtlety of the place.
_VARIANTS = {0: (NEAR, EMPTY, FAR, LARGE, NOTHING), 1: (NEAR, EMPTY, NOTHING), 2: (NEAR,)}


class Change(Struct, frozen=True):
    mutation: Mutation
    edit: Edit


def changes_in(function: SubjectFunction) -> list[Change]:
    return [] if function.node.name.lstrip("_").startswith("assert") else list(_Breaker(function).changes())


def replacement(function: SubjectFunction, edit: Edit) -> tuple[str, int, str]:
    """The header, first line and text with which the agent compiles the outermost function alone."""
    outermost = function.outermost
    node, source = outermost.node, function.module.source
    line = min(part.lineno for part in (node, *node.decorator_list))
    unit = Source(source.path, source.whole_lines(Span(line, 0, span_of(node).end_line, 0)))
    header = f"class {outermost.class_name}:" if outermost.class_name else "if 1:" if node.col_offset else ""
    return header, line, unit.edited([Edit(edit.span.shifted(1 - line), edit.text)]).text


class _Breaker:
    def __init__(self, function: SubjectFunction) -> None:
        self._function = function
        self._source = function.module.source

    def changes(self) -> Iterator[Change]:
        yield from self._of_body(self._function.node)
        pending: list[ast.AST] = [*self._function.node.body[::-1]]
        while pending:
            node = pending.pop()
            if isinstance(node, _LEFT_ALONE):
                continue
            yield from self._of_statement(node) if isinstance(node, ast.stmt) else self._of_expression(node)
            annotation = getattr(node, "annotation", None)
            pending += [child for child in ast.iter_child_nodes(node) if child is not annotation][::-1]

    def _of_body(self, node: Def) -> Iterator[Change]:
        body = node.body[ast.get_docstring(node) is not None :]
        is_generator = any(isinstance(part, ast.Yield | ast.YieldFrom) for part in ast.walk(node))
        if body and not (is_generator or node.name == "__init__" or isinstance(body[0], _NO_WORK)):
            yield self._skip(body, IDLES, 3)

    def _of_statement(self, node: ast.stmt) -> Iterator[Change]:
        match node:
            case ast.Return(value=ast.expr() as value):
                yield from self._wrong(value, f"returns {WRONG_VALUE}", 0)
                yield from self._echo(value)
            case ast.If(test=test):
                yield self._flip(test)
            case ast.While(test=test):
                yield self._wrap(test, "0 and ({})", "False", f"skips its loop on {self._quoted(test)}")
            case ast.For(iter=items):
                yield self._wrap(items, "0 and ({}) or ()", "()", f"skips its loop over {self._quoted(items)}")
            case ast.Expr(value=ast.Call() | ast.Await() | ast.Yield() | ast.YieldFrom()):
                yield self._wrap(node, "0 and ({})", "pass", f"skips {self._quoted(node)}")
            case ast.Raise(exc=ast.expr() as error):
                yield self._skip([node], f"does not raise `{last_name(error) or 'its error'}`", 0)
            case ast.Delete(targets=[ast.Subscript() | ast.Attribute()]):
                yield self._skip([node], f"skips {self._quoted(node)}", 1)
            case ast.AugAssign(target=target, value=value):
                yield from self._wrong(value, f"updates {self._quoted(target)} with {WRONG_VALUE}", 1)
                yield from self._swap_operator(node, target, value)
            case (
                ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value)
            ):
                is_effect = isinstance(target, ast.Attribute | ast.Subscript)
                yield from self._wrong(value, f"sets {self._quoted(target)} to {WRONG_VALUE}", 1 if is_effect else 2)
                if is_effect and self._function.node.name != "__init__":
                    yield self._skip([node], f"skips {self._quoted(node)}", 1)

    def _of_expression(self, node: ast.AST) -> Iterator[Change]:
        match node:
            case ast.Yield(value=ast.expr() as value):
                yield from self._wrong(value, f"yields {WRONG_VALUE}", 0)
            case ast.IfExp(test=test):
                yield self._flip(test)
            case ast.comprehension(ifs=tests):
                yield from map(self._flip, tests)
            case ast.BinOp(left=left, right=right) | ast.BoolOp(values=[left, right, *_]):
                yield from self._swap_operator(node, left, right)
            case ast.Compare(left=left, comparators=[right, *_]):
                yield from self._swap_operator(node, left, right)
            case ast.Constant(value=bool(value)):
                yield self._change(span_of(node), str(not value), f"has {not value} for {value}", 3)
            case ast.Constant(value=int(value) | float(value)):
                yield self._change(span_of(node), f"({value + 1!r})", f"has {value + 1} for {value}", 3)
            case ast.Call(ast.Attribute(original, "copy"), [], []) if node.lineno == node.end_lineno:
                text = self._source.excerpt(span_of(original))
                yield self._change(span_of(node), f"({text})", f"does not copy {self._quoted(original)}", 2, text)
            case ast.Call(args=arguments):
                for argument in arguments:
                    if isinstance(argument, ast.Name | ast.Constant | ast.JoinedStr | ast.Attribute):
                        text = f"{NAME}.wrong(({self._source.excerpt(span_of(argument))}), {NEAR})"
                        words = f"passes {WRONG_VALUE} for {self._quoted(argument)}"
                        yield self._change(span_of(argument), text, words, 2, WRONG_VALUE)

    def _wrong(self, value: ast.expr, words: str, subtlety: int) -> Iterator[Change]:
        for variant in _VARIANTS[subtlety]:
            text = f"{NAME}.wrong(({self._source.excerpt(span_of(value))}), {variant})"
            yield self._change(span_of(value), text, words, subtlety + min(variant, LARGE), WRONG_VALUE)

    def _echo(self, value: ast.expr) -> Iterator[Change]:
        names = [one.arg for one in self._function.node.args.args if one.arg not in ("self", "cls")]
        if names and not (isinstance(value, ast.Name) and value.id == names[0]):
            text = f"{NAME}.echo(({self._source.excerpt(span_of(value))}), {names[0]})"
            yield self._change(span_of(value), text, ECHO, 2, names[0])

    def _quoted(self, node: ast.stmt | ast.expr) -> str:
        return quoted(self._source.excerpt(span_of(node)))

    def _flip(self, test: ast.expr) -> Change:
        return self._wrap(test, "(not ({}))", "not ({})", f"inverts {self._quoted(test)}")

    def _wrap(self, node: ast.stmt | ast.expr, template: str, shown: str, words: str) -> Change:
        text = self._source.excerpt(span_of(node))
        return self._change(span_of(node), template.format(text), words, 1, shown.format(text))

    def _skip(self, block: list[ast.stmt], words: str, subtlety: int) -> Change:
        """The variables stay mentioned, since new code must close over the same ones as the old."""
        last = span_of(block[-1])
        span = Span(block[0].lineno, block[0].col_offset, last.end_line, last.end_column)
        names = "".join(f"{part.id}, " for node in block for part in ast.walk(node) if isinstance(part, ast.Name))
        padding = "\n" * (span.end_line - span.line)
        return self._change(span, f"0 and ({names}{padding})", words, subtlety, "pass")

    def _swap_operator(self, node: ast.stmt | ast.expr, left: ast.expr, right: ast.expr) -> Iterator[Change]:
        between = Span(span_of(left).end_line, span_of(left).end_column, right.lineno, right.col_offset)
        text = self._source.excerpt(between)
        found = _OPERATOR.search(text)
        if found and "#" not in text and (other := _OTHER_OPERATOR.get(found[0])):
            words = f"has `{other}` for `{found[0]}` in {self._quoted(node)}"
            yield self._change(between, text.replace(found[0], other, 1), words, 2)

    def _change(self, span: Span, text: str, words: str, subtlety: int, shown: str = "") -> Change:
        function, key = self._function, f"{span.line}:{span.column}:{text}"
        description, edit = f"`{function.name}()` {words}", Edit(span, shown or text)
        mutation = Mutation(function.module.path, key, span.line, function.name, description, subtlety, shown=edit)
        return Change(mutation, Edit(span, text))
