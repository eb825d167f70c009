"""`# testcritic: ignore[rule]` comments: reading them, and writing one.

A comment covers the line that it ends, or the next line of code when it stands on a line of its own. On or above the
line that names a test, it covers the whole test.
"""

import re
from functools import cached_property

from testcritic.source import Edit, Source, Span

MARKER = "testcritic:"
EVERY_RULE = "*"

_COMMENT = re.compile(r"(?:#|//|/\*)\s*testcritic:\s*ignore(?![\w-])(?:\s*\[(?P<rules>[^\]\n]*)\]?)?")
_DEFINITION = re.compile(r"\s*(async\s+)?def\s")
_COMMENT_STARTS = ("#", "//", "/*")


class Suppressions:
    """The ignore comments of one file."""

    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def comments(self) -> dict[int, frozenset[str]]:
        """The rules that each comment names, by its own line."""
        if MARKER not in self._source.text:
            return {}
        matches = ((number, _COMMENT.search(line)) for number, line in enumerate(self._source.lines, 1))
        return {number: _rule_names(match) for number, match in matches if match}

    def covers(self, rule: str, first_line: int, last_line: int) -> bool:
        """Whether a comment on these lines, or in the comment lines just above them, names the rule."""
        if not self.comments:
            return False
        lines = self._source.lines
        while 1 < first_line <= len(lines) and lines[first_line - 2].lstrip().startswith(_COMMENT_STARTS):
            first_line -= 1
        named = (self.comments.get(line, ()) for line in range(first_line, last_line + 1))
        return any(rule in rules or EVERY_RULE in rules for rules in named)

    def covers_definition(self, rule: str, span: Span) -> bool:
        """`covers` for the header of an inherited test, which runs from its decorators to its `def`."""
        if not self.comments:
            return False
        lines = self._source.lines[span.line - 1 : span.end_line]
        header = next((offset for offset, line in enumerate(lines) if _DEFINITION.match(line)), 0)
        return self.covers(rule, span.line, span.line + header)


def ignore_edit(source: Source, line: int, rule: str) -> Edit:
    """The edit that silences `rule` for what starts on `line`: a finding, or a whole test.

    The comment gets a line of its own, since the end of a line may be inside a string or follow a backslash.
    """
    for number in (line, line - 1) if line > 1 else (line,):
        text = source.lines[number - 1]
        match = _COMMENT.search(text)
        if match and match["rules"] and (number == line or text.lstrip().startswith(_COMMENT_STARTS)):
            column = len(text[: match.end("rules")].encode())
            return Edit(Span(number, column, number, column), f", {rule}")
    while line > 1 and source.lines[line - 2].endswith("\\"):
        line -= 1
    text = source.lines[line - 1]
    indent = text[: len(text) - len(text.lstrip())]
    return Edit(Span(line, 0, line, 0), f"{indent}{_line_comment(source.path)} {MARKER} ignore[{rule}]\n")


def _line_comment(path: str) -> str:
    return "#" if path.endswith((".py", ".rb", ".exs")) else "//"


def _rule_names(match: re.Match[str]) -> frozenset[str]:
    return frozenset({EVERY_RULE} if match["rules"] is None else match["rules"].replace(",", " ").split())
