"""`# testcritic: ignore[rule]` comments: reading them, and writing one.

A comment covers the line that it ends, or the code directly below when it stands on a line of its own. On or above the
line that names a test, it covers the whole test.
"""

import re

from msgspec import Struct

from testcritic.base.source import Edit, Source, Span
from testcritic.languages import spec_for

MARKER = "testcritic:"
EVERY_RULE = "*"

_IGNORE = re.compile(r"(?:#|//|/\*|--)\s*testcritic:\s*ignore(?![\w-])(?:\s*\[(?P<rules>[^\]\n]*)\]?)?")


class Comment(Struct, frozen=True):
    span: Span
    rules: frozenset[str]


class Suppressions:
    """The ignore comments of one file."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._spec = spec_for(source.path)
        self.by_line = {line: _comment(source, line, match) for line, match in _ignore_comments(source).items()}

    def on_lines(self, first: int, last: int) -> list[Comment]:
        """Those on these lines, or in the comment lines just above them."""
        if not self.by_line:
            return []
        lines = self._source.lines
        while 1 < first <= len(lines) and self._leads_in(lines[first - 2]):
            first -= 1
        return [self.by_line[line] for line in range(first, last + 1) if line in self.by_line]

    def on_test(self, span: Span, name_line: int = 0) -> list[Comment]:
        """Those on or above its header, which runs from its decorators to its last parameter."""
        if not any(span.line < line <= span.end_line for line in self.by_line):
            return self.on_lines(span.line, span.line)
        pieces = self._spec.comments.pieces(self._source.whole_lines(span))
        code = "".join(piece.text if piece.kind == "code" else "\n" * piece.text.count("\n") for piece in pieces)
        depth = None
        for number, line in enumerate(code.split("\n"), span.line):
            if depth is not None or re.match(self._spec.definition, line):
                depth = (depth or 0) + line.count("(") - line.count(")")
                if depth <= 0:
                    return self.on_lines(span.line, number)
        return self.on_lines(span.line, max(span.line, name_line))

    def _leads_in(self, line: str) -> bool:
        return self._spec.comments.fills(line) or line.endswith("\\")


def ignore_edit(source: Source, line: int, rule: str) -> Edit:
    """The edit that silences `rule` for what starts on `line`: a finding, or a whole test.

    The comment gets a line of its own, since the end of a line may be inside a string or follow a backslash.
    """
    syntax, existing = spec_for(source.path).comments, _ignore_comments(source)
    for number in (line, line - 1):
        match = existing.get(number)
        if match and match["rules"] and (number == line or syntax.fills(source.lines[number - 1])):
            column = len(source.text[: match.end("rules")].rpartition("\n")[2].encode())
            return Edit(Span(number, column, number, column), f", {rule}")
    while line > 1 and source.lines[line - 2].endswith("\\"):
        line -= 1
    text = source.lines[line - 1]
    indent = text[: len(text) - len(text.lstrip())]
    return Edit(Span(line, 0, line, 0), f"{indent}{syntax.line} {MARKER} ignore[{rule}]\n")


def _ignore_comments(source: Source) -> dict[int, re.Match[str]]:
    """The first on each line, as matches in the whole text."""
    text, found, start = source.text, dict[int, re.Match[str]](), 0
    last = text.rfind(MARKER)
    for piece in spec_for(source.path).comments.pieces(text) if last >= 0 else ():
        end = start + len(piece.text)
        for match in _IGNORE.finditer(text, start, end) if piece.is_comment else ():
            found.setdefault(text.count("\n", 0, match.start()) + 1, match)
        if (start := end) > last:
            break
    return found


def _comment(source: Source, line: int, match: re.Match[str]) -> Comment:
    column = len(source.text[source.text.rfind("\n", 0, match.start()) + 1 : match.start()].encode())
    span = Span(line, column, line, column + len(match[0].partition("\n")[0].encode()))
    return Comment(
        span, frozenset({EVERY_RULE} if match["rules"] is None else match["rules"].replace(",", " ").split())
    )
