"""What is compared of a test and its former self. It holds no syntax tree, so it can pass between processes."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from testcritic.adoption.code import Code
from testcritic.adoption.demands import Demand, Reading, Skip
from testcritic.analysis.judge import judge_test
from testcritic.base.source import Place, Source, Span
from testcritic.ir import form
from testcritic.ir.frontend import ListedTest, Listing
from testcritic.ir.walk import contains
from testcritic.pipeline.ignore_comments import Comment, Suppressions
from testcritic.results.types import FileResult
from testcritic.results.verdict import Cause

# A decorator, a mark or a modifier by which a runner skips a test, or expects it to fail.
_SWITCH = re.compile(
    r"[ \t]*(?:@[\w.]*?|\w*mark\s*=.*?|.*\bmarks\s*=.*?|(?:describe|suite|context|it|test)(?:\.\w+)*\.)"
    r"(?i:skip|xfail|expectedfailure|failing\b|fails?\b|fixme\b|runif\b)"
)
_HINT = re.compile("[sS]kip|[fF]ail|fixme|runIf")


class Checks(Struct, frozen=True):
    # Those that work, and those of which a finding says that they do not.
    demands: list[Demand]
    skips: list[Skip]
    waits: list[Code]
    loops: list[Code]
    # By name.
    helpers: dict[str, Code]
    unknowns: dict[str, bool]
    can_fail: bool
    # It states that some code throws nothing.
    expects_no_error: bool
    # Why the analysis does not judge it, as a word and as a sentence.
    cause: Cause | None
    detail: str
    # Of its findings, before any is ignored.
    rules: set[str]


class Portrait(Struct, frozen=True):
    test: ListedTest
    # Where it is written.
    place: Place
    header: Code
    body: Code
    # The lines above it that skip it, or expect it to fail.
    switches: list[Skip]
    ignores: list[Comment]
    # None where it is known not to have changed.
    checks: Checks | None = None

    @property
    def demands(self) -> list[Demand]:
        return self.checks.demands if self.checks else []

    @property
    def work(self) -> Code:
        """Its body. Where it leaves all checking to helpers, theirs too."""
        if not self.checks or not all(one.helper or one.is_call for one in self.demands):
            return self.body
        return Code("\n".join(one.text for one in (self.body, *self.checks.helpers.values())), self.body.path)

    @property
    def extent(self) -> int:
        """How much it states: its firm checks and its rows."""
        return sum(one.is_firm for one in self.demands) + len(self.rows)

    @property
    def rows(self) -> list[Code]:
        """Of the tables that are written in the test: a list above it, or one that its checks loop over."""
        tables = [item for one in self.header.brackets() for item in one.items if item.startswith("[")]
        for over in dict.fromkeys(one.line for one in (self.checks.loops if self.checks else ())):
            assigned = over.isidentifier() and re.search(
                rf"(?s)\b{over}(?: ?:[^=\n]*| )?=(\s*(?:map)?[(\[{{].*)", self.body.text
            )
            tables += [assigned[1]] if assigned else [over] * over.startswith(("[", "(", "map["))
        literals = (Code(text, self.body.path).brackets() for text in tables)
        rows = (row for each in literals for row in next((one.items for one in each if one.ends_statement), ()))
        return [Code(f"{row},", self.body.path) for row in rows]


class Former(Struct, frozen=True):
    """A file as it was."""

    result: FileResult
    portraits: list[Portrait] = []
    # Why its tests cannot be compared.
    problem: str = ""


def portray(listing: Listing, may_differ: Callable[[ListedTest], bool]) -> list[Portrait]:
    homes = {test.home.path if test.home else listing.source.path for test in listing.tests}
    files = {path: _File(listing.source_at(path)) for path in homes}
    listing.expect(list(filter(may_differ, listing.tests)))
    portraits = []
    for test in listing.tests:
        place = test.home or Place(listing.source.path, test.span)
        portrait = files[place.path].portrait(test, place)
        portraits.append(replace(portrait, checks=_checks(listing, test, place)) if may_differ(test) else portrait)
    return portraits


def _checks(listing: Listing, test: ListedTest, place: Place) -> Checks:
    result, function = judge_test(listing, test), listing.lower(test)
    reading = Reading(listing, function, place.path)
    sites = {site.span for site in result.checks}
    # A check of the test's own that the analysis does not count is none.
    demands = [one for one in reading.demands if one.helper or one.place.span in sites]
    live = [site for site in result.checks if site.live]
    # A site that is no demand may only say that nothing is thrown, which any test does.
    has_other = contains(function.body, form.Expectation, form.WayToFail, form.Finish)
    can_fail = bool(live) and (bool(demands) or has_other or any(one.kind in ("implicit", "helper") for one in live))
    rules = {finding.rule for finding in result.findings}
    return Checks(
        demands,
        reading.skips,
        reading.waits,
        reading.loops,
        {name: _definition_at(listing.source_at(one.path), one.span) for name, one in reading.helpers.items()},
        reading.unknowns,
        can_fail,
        contains(function.body, form.Completes),
        result.cause,
        result.detail or "",
        rules,
    )


def _definition_at(source: Source, name: Span) -> Code:
    return Code("\n".join(source.lines[name.line - 1 : _end_of_statement(source.lines, name.line - 1)]), source.path)


class _File:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._comments = Suppressions(source)
        self._switches = list(self._find_switches())

    def portrait(self, test: ListedTest, place: Place) -> Portrait:
        span, source = place.span, self._source
        body = test.body if test.body and not test.home else span
        header = Span(span.line, span.column, body.line, body.column)
        switches = [
            Skip(code, None if span.line <= line <= span.end_line else Place(place.path, Span(line, 0, line, 0)))
            for lines, line, code in self._switches
            if lines.start <= body.line and (span.end_line in lines or lines.start >= span.line)
        ]
        header_code, body_code = (Code(source.excerpt(one), source.path) for one in (header, body))
        return Portrait(
            test, place, header_code, body_code, switches, self._comments.on_lines(span.line, span.end_line)
        )

    def _find_switches(self) -> Iterator[tuple[range, int, Code]]:
        """Each with the lines of what it stands on, and its own."""
        lines = self._source.lines
        for index, line in enumerate(lines):
            if _HINT.search(line) and _SWITCH.match(line):
                is_of_file = re.match(r"\w*mark\b", line)
                text = "\n".join(
                    lines[index : _end_of_statement(lines, index) if "@" in line or is_of_file else index + 1]
                )
                start, end = (0, len(lines)) if is_of_file else (index, _end_of_block(lines, index))
                yield range(start + 1, end + 1), index + 1, Code(text, self._source.path)


def _end_of_block(lines: list[str], index: int) -> int:
    """The last line of the statement that starts at `index`, or of the definition that it decorates."""
    while lines[index].lstrip().startswith("@") and _end_of_statement(lines, index) < len(lines):
        index = _end_of_statement(lines, index)
    return _end_of_statement(lines, index)


def _end_of_statement(lines: list[str], index: int) -> int:
    indents = (len(lines[at]) - len(lines[at].lstrip()) for at in range(index, len(lines)))
    own = next(indents)
    later = enumerate(indents, index + 1)
    return next((at for at, indent in later if indent <= own and lines[at].lstrip()[:1] not in ")]}"), len(lines))
