"""Analyses an edited file again without reading all of it, for any language.

Parsing alone is too slow for a keystroke in a long file. So the tests that an edit left alone get empty bodies, that
skeleton is analysed, and their old results are moved to their new lines. This rests on a test's verdict depending only
on its own text and on the text between the tests. Whenever that is in doubt, the whole file is analysed.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from testcritic.base.source import Place, Source, Span
from testcritic.ir.frontend import Analysed, Language, ListedTest
from testcritic.languages import language_for, spec_for
from testcritic.pipeline.review import analyse
from testcritic.project.settings import Settings
from testcritic.results.types import CheckSite, FileResult, Finding, TestResult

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
        if not self.lines:
            return test
        checks_are_here = test.home is None or test.home.path == self.path
        return replace(
            test,
            span=self.span(test.span),
            name_span=self.span(test.name_span),
            findings=tuple(map(self.finding, test.findings)),
            checks=tuple(self._check(one) if checks_are_here or one.kind == "implicit" else one for one in test.checks),
            home=test.home and self.place(test.home),
        )

    def _check(self, check: CheckSite) -> CheckSite:
        return replace(check, span=self.span(check.span), guard=check.guard and self.span(check.guard))


class Change(Struct, frozen=True):
    """The old text's lines from `start` up to `end`, which is excluded, were replaced. The rest moved by `shift`."""

    start: int
    end: int
    shift: Shift

    @classmethod
    def between(cls, old: Source, new: Source) -> "Change":
        before, after = old.lines, new.lines
        same_head = _count_equal(before, after)
        same_tail = _count_equal(before[same_head:][::-1], after[same_head:][::-1])
        end = len(before) - same_tail + 1
        return cls(same_head + 1, end, Shift(old.path, end, len(after) - len(before)))

    def touches(self, span: Span) -> bool:
        return span.line < self.end and span.end_line >= self.start


class Snapshot:
    """The analysis of one text. It holds no syntax tree, so an editor can keep many."""

    def __init__(self, source: Source, result: FileResult, bodies: Sequence[Span | None], whole: bool) -> None:
        self.source = source
        self.result = result
        # In the order of `result.tests`.
        self.bodies = bodies
        # False where the analysis read a skeleton.
        self.whole = whole

    @classmethod
    def of(cls, analysed: Analysed) -> "Snapshot":
        bodies = [test.body for test in analysed.listing.tests] if analysed.listing else []
        return cls(analysed.source, analysed.result, bodies, whole=True)

    @cached_property
    def reused_names(self) -> set[str]:
        return _reused_names(self.source, self.result.tests)

    @cached_property
    def surroundings(self) -> list[str]:
        """The lines outside every test, without blank lines and plain comments."""
        comment = spec_for(self.source.path).comments.line
        gaps = _gaps(self.source, {test.span for test in self.result.tests if test.span != test.name_span})
        lines = (line.rstrip("; \t") for gap in gaps for line in self.source.excerpt(gap).split("\n"))
        # Every directive holds a colon: `go:build`, `coding:`, `testcritic: ignore`.
        return [line for line in lines if line and (":" in line or not line.lstrip().startswith(comment))]


def reanalyse(before: Snapshot | None, source: Source, settings: Settings) -> Snapshot:
    """The analysis of `source`, given that of an earlier text under the same settings and the same files on disk.

    A skeleton with a syntax error is taken at its word, since most keystrokes leave one. That is wrong only where the
    edit opens a string or a comment that another test's body closes.
    """
    language = language_for(source.path) if before and before.bodies else None
    partial = _Reanalysis(before, source, language).run(settings) if before and language else None
    return partial or Snapshot.of(analyse(source, settings))


class _Reanalysis:
    def __init__(self, before: Snapshot, source: Source, language: Language) -> None:
        self._before, self._source, self._language = before, source, language
        self._change = Change.between(before.source, source)
        self._edited = _tests_around(before.result.tests, self._change)
        # By id and new place, the old results that still stand, each with its body.
        self._carried: dict[tuple[str, Span], tuple[TestResult, Span | None]] = {}
        stale = {test.id for test in before.result.tests if test.span in self._edited or self._has_stale_text(test)}
        shift = self._change.shift
        for test, body in zip(before.result.tests, before.bodies, strict=True):
            if test.id not in stale:
                self._carried[test.id, shift.span(test.name_span)] = (shift.test(test), body and shift.span(body))
        self._stale_ids = stale

    def run(self, settings: Settings) -> Snapshot | None:
        """None where the edit may have changed the verdict of a test that it did not touch."""
        emptied = self._bodies_to_empty()
        if not emptied:
            return None
        skeleton = _emptied(self._source, emptied.values(), self._language.empty_body)
        analysed = analyse(skeleton, settings, only=self._stale_ids)
        if analysed.listing is None:
            return Snapshot(self._source, analysed.result, [], whole=False)
        listed = analysed.listing.tests
        fresh = [test for test in listed if (test.id, test.name_span) not in self._carried]
        if len(listed) - len(fresh) != len(self._carried) or any(test.name_span in emptied for test in fresh):
            return None
        if not (fresh_ids := {test.id for test in fresh}) <= self._stale_ids:
            analysed = analyse(skeleton, settings, only=fresh_ids)
        after = self._merged(listed, analysed.result)
        return after if after and self._is_contained(after, fresh) else None

    def _has_stale_text(self, test: TestResult) -> bool:
        """A message that names a line cannot be moved: it has to be worded again."""
        return bool(self._change.shift.lines) and any(map(LINE_MENTION.search, _texts(test)))

    def _bodies_to_empty(self) -> dict[Span, Span]:
        """By the place of the test's name."""
        shift, before = self._change.shift, self._before
        needed = [shift.span(test.span) for test in before.result.tests if test.id in self._stale_ids]
        needed += [shift.span(finding.span) for finding in before.result.findings]
        # A test that is named elsewhere may serve as a helper, and a call to it says that it is not forgotten.
        reused = _reused_names(self._source, [test for test, _ in self._carried.values()])
        mention = re.compile(rf"\b(?:{'|'.join(sorted(reused))})\b")
        return {
            test.name_span: body
            for test, body in self._carried.values()
            if body
            and body.line < body.end_line
            and not (reused and mention.search(self._source.whole_lines(test.span)))
            and not any(span.line <= body.end_line and body.line <= span.end_line for span in needed)
        }

    def _merged(self, listed: Sequence[ListedTest], partial: FileResult) -> Snapshot | None:
        judged = {(test.id, test.name_span): test for test in partial.tests}
        tests, bodies = [], []
        for one in listed:
            key = (one.id, one.name_span)
            test, body = self._carried.get(key) or (judged.get(key), one.body)
            if test is None:
                return None
            tests.append(test)
            bodies.append(body)
        dependencies = tuple(sorted({*self._before.result.dependencies, *partial.dependencies}))
        result = replace(partial, tests=tuple(tests), dependencies=dependencies)
        return Snapshot(self._source, result, bodies, whole=False)

    def _is_contained(self, after: Snapshot, fresh: Iterable[ListedTest]) -> bool:
        """Whether the edit changed nothing but tests, and only tests that no other code calls."""
        before, shift = self._before, self._change.shift
        unedited = {shift.span(test.span) for test in before.result.tests if test.span not in self._edited}
        names = {before.source.excerpt(test.name_span) for test in before.result.tests if test.span in self._edited}
        names |= {after.source.excerpt(test.name_span) for test in fresh if test.span not in unedited}
        are_helpers = not names.isdisjoint(before.reused_names | after.reused_names)
        return not are_helpers and before.surroundings == after.surroundings


def _count_equal(left: Sequence[str], right: Sequence[str]) -> int:
    differences = (index for index, (one, other) in enumerate(zip(left, right, strict=False)) if one != other)
    return next(differences, min(len(left), len(right)))


def _tests_around(tests: Sequence[TestResult], change: Change) -> set[Span]:
    """The spans of the edited tests, and of the neighbours that text typed between two tests may become part of."""
    spans = {test.span for test in tests}
    touched = {span for span in spans if change.touches(span)}
    above = [span for span in spans if span.end_line < change.start]
    below = [span for span in spans if span.line >= change.end]
    return touched | set(sorted(above)[-1:]) | set(sorted(below)[:1])


def _texts(test: TestResult) -> Iterable[str]:
    yield test.detail
    for finding in test.findings:
        yield from (finding.message, finding.hint, finding.fix.title if finding.fix else "")
        yield from (related.message for related in finding.related)


def _reused_names(source: Source, tests: Sequence[TestResult]) -> set[str]:
    """The names of those tests that the code mentions more often than it defines them."""
    spans = {test.name_span for test in tests if test.home is None or test.home.path == source.path}
    defined = Counter(name for name in map(source.excerpt, spans) if name.isidentifier())
    if not defined:
        return set()
    # Searching for the shared prefix is many times faster than reading every word.
    prefix, text = min(defined)[: _count_equal(min(defined), max(defined))], source.text
    mentioned = Counter(
        match[0]
        for match in re.finditer(rf"{prefix}\w*", text)
        if match[0] in defined and _is_code(text[text.rfind("\n", 0, match.start()) + 1 : match.start()])
    )
    return {name for name, count in defined.items() if mentioned[name] > count}


def _is_code(start_of_line: str) -> bool:
    """Go tests often name themselves in their comment and their messages."""
    return not start_of_line.lstrip().startswith(("#", "//")) and start_of_line.count('"') % 2 == 0


def _emptied(source: Source, bodies: Iterable[Span], empty_body: str) -> Source:
    """Everything outside `bodies` keeps its line and column."""
    lines = list(source.lines)
    done = 0
    for body in sorted(bodies):
        rest = lines[body.end_line - 1].encode()[body.end_column :].decode()
        # In Python, a `;` after the last statement cannot stand on a line of its own.
        if body.line <= done or rest.lstrip().startswith(";"):
            continue
        first = lines[body.line - 1].encode()[: body.column].decode() + empty_body
        last = " " * body.end_column + rest if rest else ""
        lines[body.line - 1 : body.end_line] = [first, *[""] * (body.end_line - body.line - 1), last]
        done = body.end_line
    return Source(source.path, "\n".join(lines))


def _gaps(source: Source, spans: Iterable[Span]) -> Iterator[Span]:
    line, column = 1, 0
    for span in sorted(spans):
        if (span.line, span.column) >= (line, column):
            yield Span(line, column, span.line, span.column)
            line, column = span.end_line, span.end_column
    yield Span(line, column, len(source.lines), len(source.lines[-1].encode()))
