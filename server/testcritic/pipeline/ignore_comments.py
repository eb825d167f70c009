"""`# testcritic: ignore[rule]` comments: reading them, and writing one.

A comment covers the line that it ends, or the next line of code when it stands on a line of its own. On or above the
line that names a test, it covers the whole test.
"""

import re
from functools import cached_property

from testcritic.base.source import Edit, Source, Span
from testcritic.languages import language_for

MARKER = "testcritic:"
EVERY_RULE = "*"

_COMMENT = re.compile(r"(?:#|//|/\*)\s*testcritic:\s*ignore(?![\w-])(?:\s*\[(?P<rules>[^\]]*)\]?)?")
_COMMENT_STARTS = ("#", "//", "/*")
_DEFINITION = re.compile(r"\s*(async\s+def|def|func)\s")
# A string that closes on its line, or the start of a comment.
_STRING_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|(?P<comment>#|//|/\*)""")


class Suppressions:
    """The ignore comments of one file."""

    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def _rules_by_line(self) -> dict[int, set[str]]:
        if MARKER not in self._source.text:
            return {}
        matches = ((number, _ignore_comment(line)) for number, line in enumerate(self._source.lines, 1))
        return {number: _rule_names(match) for number, match in matches if match}

    def on_lines(self, first: int, last: int) -> set[str]:
        """The rules that are named on these lines, or in the comment lines just above them."""
        if not self._rules_by_line:
            return set()
        lines = self._source.lines
        while 1 < first <= len(lines) and _leads_in(lines[first - 2]):
            first -= 1
        return {rule for line in range(first, last + 1) for rule in self._rules_by_line.get(line, ())}

    def on_test(self, span: Span, name_line: int = 0) -> set[str]:
        """The rules that are named on or above its header, which runs from its decorators to its last parameter."""
        if not self._rules_by_line:
            return set()
        depth = None
        for number, line in enumerate(self._source.lines[span.line - 1 : span.end_line], span.line):
            if depth is not None or _DEFINITION.match(line):
                code = _STRING_OR_COMMENT.sub("", line[: _comment_start(line)])
                depth = (depth or 0) + code.count("(") - code.count(")")
                if depth <= 0:
                    return self.on_lines(span.line, number)
        return self.on_lines(span.line, max(span.line, name_line))


def ignore_edit(source: Source, line: int, rule: str) -> Edit:
    """The edit that silences `rule` for what starts on `line`: a finding, or a whole test.

    The comment gets a line of its own, since the end of a line may be inside a string or follow a backslash.
    """
    for number in (line, line - 1) if line > 1 else (line,):
        text = source.lines[number - 1]
        match = _ignore_comment(text)
        if match and match["rules"] and (number == line or text.lstrip().startswith(_COMMENT_STARTS)):
            column = len(text[: match.end("rules")].encode())
            return Edit(Span(number, column, number, column), f", {rule}")
    while line > 1 and source.lines[line - 2].endswith("\\"):
        line -= 1
    text = source.lines[line - 1]
    indent = text[: len(text) - len(text.lstrip())]
    return Edit(Span(line, 0, line, 0), f"{indent}{_line_comment(source.path)} {MARKER} ignore[{rule}]\n")


def _line_comment(path: str) -> str:
    language = language_for(path)
    return language.line_comment if language else "#" if path.endswith((".rb", ".exs")) else "//"


def _leads_in(line: str) -> bool:
    return line.lstrip().startswith(_COMMENT_STARTS) or line.endswith("\\")


def _ignore_comment(line: str) -> re.Match[str] | None:
    return _COMMENT.search(line, _comment_start(line)) if MARKER in line else None


def _comment_start(line: str) -> int:
    return next((match.start() for match in _STRING_OR_COMMENT.finditer(line) if match["comment"]), len(line))


def _rule_names(match: re.Match[str]) -> set[str]:
    return {EVERY_RULE} if match["rules"] is None else set(match["rules"].replace(",", " ").split())
