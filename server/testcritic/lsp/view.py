"""All that is known about one text of a file. Every answer to the editor is rendered from this."""

from collections import Counter

from msgspec import Struct

from testcritic.base.source import Source, Span
from testcritic.lsp.positions import Positions
from testcritic.results.types import FileResult, Finding, TestResult


class View(Struct, frozen=True):
    version: int
    source: Source
    positions: Positions
    result: FileResult
    # The text cannot be listed, and `result` holds what was found in an earlier one, so that nothing flickers.
    carried_over: bool = False
    # Why the defaults stand in for the user's settings.
    settings_problem: str = ""
    # By the place of the test's name.
    bodies: dict[Span, Span | None] = {}
    # The ids of the tests that the model is yet to read in this text.
    unread: frozenset[str] = frozenset()
    # The ids of the tests whose findings all wait, since they may be half-written.
    waiting: frozenset[str] = frozenset()
    # The user is still typing, so a syntax error is no news.
    typing: bool = False
    uses_model: bool = False
    # Why its tests cannot be proven. Empty when they can.
    cannot_prove: str = ""

    @property
    def uri(self) -> str:
        return self.positions.uri

    def tests_at(self, line: int) -> list[TestResult]:
        """The innermost test on the line. There are several when classes inherit it."""
        around = [test for test in self.result.tests if test.span.line <= line <= test.span.end_line]
        innermost = max((test.span for test in around), default=None)
        return [test for test in around if test.span == innermost]

    def findings_on(self, first_line: int, last_line: int) -> list[tuple[TestResult | None, Finding]]:
        owned: list[tuple[TestResult | None, Finding]] = [(None, finding) for finding in self.result.findings]
        owned += [(test, finding) for test in self.result.tests for finding in test.findings]
        return [(test, one) for test, one in owned if one.span.line <= last_line and first_line <= one.span.end_line]

    @property
    def failures(self) -> list[TestResult]:
        """The tests for which something that was asked for failed."""
        return [test for test in self.result.tests if not test.complete]

    @property
    def verdict_counts(self) -> Counter[str]:
        return Counter("waiting" if test.id in self.waiting else test.verdict for test in self.result.tests)
