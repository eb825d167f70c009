"""Decides which findings wait because the code that they are about may be half-written."""

import re

from msgspec.structs import replace

from testcritic.base.source import Source
from testcritic.ir.sections import Lines
from testcritic.pipeline.memo import Snapshot
from testcritic.results.shift import Change, count_equal
from testcritic.results.types import FileResult, Finding, TestResult


def is_mid_word(old: Source, new: Source) -> bool:
    """Whether the edit is one letter or space, so that `total` may be on its way to `total_before` or `total + 1`."""
    shorter, longer = sorted((old, new), key=lambda source: len(source.text))
    if len(longer.text) != len(shorter.text) + 1 or len(longer.lines) != len(shorter.lines):
        return False
    index = Change.between(shorter, longer).start - 1
    column = count_equal(shorter.lines[index], longer.lines[index])
    return re.match(r"[\w ]", longer.lines[index][column:]) is not None


def edited_lines(before: Snapshot, after: Snapshot, earlier: Lines | None) -> Lines | None:
    """The lines of the definitions that the edit is in. A blank line or a comment leaves it where it was `earlier`."""
    if before.source.text == after.source.text:
        return earlier
    change = Change.between(before.source, after.source)
    touched = [one for one in after.sections if one.line < change.new_end and one.end_line >= change.start]
    if touched:
        return min(one.line for one in touched), max(one.end_line for one in touched)
    return earlier and change.shift.line_range(earlier)


def is_elsewhere(place: Lines, old: Source, new: Source) -> bool:
    """Whether the edit is neither on the lines of `place` in the old text, nor goes on below them, further indented."""
    change, (first, last) = Change.between(old, new), place
    edited = (*old.lines[change.start - 1 : change.end - 1], *new.lines[change.start - 1 : change.new_end - 1])
    if not "".join(edited).strip():
        return False
    if change.start <= last:
        return change.end < first
    below = (*old.lines[last : change.end - 1], *new.lines[last : change.new_end - 1])
    return any(line.strip() and _indent(line) <= _indent("".join(old.lines[first - 1 : first])) for line in below)


def without_waiting(
    snapshot: Snapshot, place: Lines | None, is_mid_word: bool, shown: FileResult, shown_source: Source
) -> FileResult:
    """The result without the new findings that the next keys may cure. What is `shown` on other lines stays."""
    source, result = snapshot.source, snapshot.result
    shown_texts = {(one.rule, shown_source.whole_lines(one.span)) for one in shown.all_findings()}
    shown_lines = {(one.rule, one.span.line) for one in shown.all_findings()}

    def waits(finding: Finding, test: TestResult | None) -> bool:
        is_new = (finding.rule, source.whole_lines(finding.span)) not in shown_texts
        if not finding.may_be_unfinished:
            return is_mid_word and is_new and (finding.rule, finding.span.line) not in shown_lines
        return is_new or (test is not None and finding.span == test.name_span and is_edited(test))

    def is_edited(test: TestResult) -> bool:
        return place is not None and test.span.line <= place[0] and place[1] <= test.span.end_line

    def standing(findings: tuple[Finding, ...], test: TestResult | None) -> tuple[Finding, ...]:
        return tuple(finding for finding in findings if not waits(finding, test))

    tests = (replace(test, findings=standing(test.findings, test)) if test.findings else test for test in result.tests)
    result = replace(result, tests=tuple(tests), findings=standing(result.findings, None))
    # A half-written declaration can look like one in a form that cannot be listed.
    return result if shown.partly_listed else replace(result, listed=True, partly_listed=False, problem=None)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
