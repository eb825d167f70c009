"""Where an edit changed a file's lines, and how it moves the results that it leaves standing."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, count
from operator import ne

from msgspec import Struct
from msgspec.structs import replace

from testcritic.base.source import Place, Source, Span
from testcritic.results.types import CheckSite, Excused, Finding, TestResult

LINE_MENTION = re.compile(r"\b([Ll]ines? )(\d+)")


class Shift(Struct, frozen=True):
    """Moves what stands on line `start` or below in the file at `path`."""

    path: str
    start: int
    lines: int

    def span(self, span: Span) -> Span:
        if span.end_line < self.start:
            return span
        if span.line >= self.start:
            return span.shifted(self.lines)
        return Span(span.line, span.column, max(span.line, span.end_line + self.lines), span.end_column)

    def line_range(self, lines: tuple[int, int]) -> tuple[int, int]:
        first, last = lines
        return first + self.lines if first >= self.start else first, last + self.lines if last >= self.start else last

    def place(self, place: Place) -> Place:
        return Place(place.path, self.span(place.span)) if place.path == self.path else place

    def finding(self, finding: Finding) -> Finding:
        fix = finding.fix
        if fix:
            fix = replace(fix, edits=tuple(replace(edit, span=self.span(edit.span)) for edit in fix.edits))
        related = tuple(replace(one, place=self.place(one.place)) for one in finding.related)
        origin = finding.origin and self.place(finding.origin)
        return replace(finding, span=self.span(finding.span), fix=fix, related=related, origin=origin)

    def test(self, test: TestResult) -> TestResult:
        if not self.lines or (test.span.end_line < self.start and not test.findings):
            return test
        checks_are_here = test.home is None or test.home.path == self.path
        return replace(
            test,
            span=self.span(test.span),
            name_span=self.span(test.name_span),
            findings=tuple(map(self.finding, test.findings)),
            checks=tuple(self._check(one) if checks_are_here or one.kind == "implicit" else one for one in test.checks),
            home=test.home and self.place(test.home),
            excused=tuple(self._excused(test, one) for one in test.excused),
        )

    def _excused(self, test: TestResult, excused: Excused) -> Excused:
        is_here = test.home is None or test.home.path == self.path or excused.span == test.name_span
        return replace(excused, span=self.span(excused.span)) if is_here else excused

    def _check(self, check: CheckSite) -> CheckSite:
        return replace(check, span=self.span(check.span), guard=check.guard and self.span(check.guard))


class Change(Struct, frozen=True):
    """The old text's lines from `start` up to `end`, which is excluded, were replaced. The rest moved by `shift`."""

    start: int
    end: int
    shift: Shift

    # Several steps ask about the same keystroke.
    @staticmethod
    @lru_cache(maxsize=2)
    def between(old: Source, new: Source) -> "Change":
        before, after = old.lines, new.lines
        same_head = count_equal(before, after)
        same_tail = count_equal(before[same_head:][::-1], after[same_head:][::-1])
        end = len(before) - same_tail + 1
        return Change(same_head + 1, end, Shift(old.path, end, len(after) - len(before)))

    @property
    def new_end(self) -> int:
        """The first line after the change, in the new text."""
        return self.end + self.shift.lines

    def touches(self, span: Span) -> bool:
        return span.line < self.end and span.end_line >= self.start


def carried_over(old: TestResult, now: TestResult, path: str) -> TestResult:
    """`now`, with what the model and execution said of `old`, which has the same text and may stand elsewhere."""
    shift = Shift(path, 0, now.span.line - old.span.line)

    def renumbered(text: str) -> str:
        return LINE_MENTION.sub(moved_mention, text) if shift.lines else text

    def moved_mention(match: re.Match[str]) -> str:
        line = int(match[2])
        return f"{match[1]}{line + shift.lines}" if old.span.line <= line <= old.span.end_line else match[0]

    def moved(finding: Finding) -> Finding:
        return replace(shift.finding(finding), message=renumbered(finding.message), hint=renumbered(finding.hint))

    checks = now.checks
    if not all(check.live for check in old.checks):
        checks = tuple(replace(one, live=then.live) for one, then in zip(checks, old.checks, strict=True))
    proof = old.proof and replace(old.proof, evidence=tuple(map(renumbered, old.proof.evidence)))
    findings = (moved(finding) for finding in old.findings if finding.basis != "analysis")
    return replace(now, checks=checks).judged(old.opinion, proof, findings)


def count_equal(left: Sequence[str], right: Sequence[str]) -> int:
    """How many items at their starts are the same."""
    return next(compress(count(), map(ne, left, right)), min(len(left), len(right)))
