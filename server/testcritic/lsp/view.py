"""All that is known about one text of a file. Every answer to the editor is rendered from this."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from testcritic.base.source import Source, Span
from testcritic.critic.providers.errors import ErrorKind
from testcritic.ir.frontend import ListedTest
from testcritic.lsp.outcome import Outcome
from testcritic.lsp.positions import Positions
from testcritic.results.types import FileResult, Finding, TestResult
from testcritic.results.words import Standing, standing_of

if TYPE_CHECKING:
    from testcritic.critic.first_steps import FirstSteps

State = Standing | Literal["waiting"]


class ModelTrouble(Struct, frozen=True):
    """How the last call to the model failed."""

    kind: ErrorKind | None = None
    first_steps: "FirstSteps | None" = None
    has_ollama: bool = False
    # A key that the editor stores would go to this server.
    takes_key: bool = False


class View(Struct, frozen=True, dict=True):
    source: Source
    positions: Positions
    outcome: Outcome
    # None for a file that is not open.
    version: int | None = None
    # The text cannot be listed, and `result` holds what was found in an earlier one, so that nothing flickers.
    carried_over: bool = False
    listed: Sequence[ListedTest] = ()
    # The ids of the tests whose findings all wait, since they may be half-written.
    waiting: frozenset[str] = frozenset()
    # The user is still typing, so a syntax error is no news.
    typing: bool = False
    trouble: ModelTrouble = ModelTrouble()
    # Why its tests cannot be proven. Empty when they can.
    cannot_prove: str = ""

    @property
    def uri(self) -> str:
        return self.positions.uri

    @property
    def result(self) -> FileResult:
        return self.outcome.result

    def tests_at(self, line: int) -> list[TestResult]:
        """The innermost test on the line. There are several when classes inherit it."""
        around = [test for test in self.result.tests if test.span.line <= line <= test.span.end_line]
        innermost = max((test.span for test in around), default=None)
        return [test for test in around if test.span == innermost]

    def findings_on(self, first_line: int, last_line: int) -> list[tuple[TestResult | None, Finding]]:
        owned: list[tuple[TestResult | None, Finding]] = [(None, finding) for finding in self.result.findings]
        owned += [(test, finding) for test in self.result.tests for finding in test.findings]
        return [(test, one) for test, one in owned if one.span.line <= last_line and first_line <= one.span.end_line]

    def body_of(self, test: TestResult) -> Span | None:
        return next((one.body for one in self.listed if one.name_span == test.name_span), None)

    def state_of(self, test: TestResult) -> State:
        return "waiting" if test.id in self.waiting else standing_of(test)

    @cached_property
    def counts(self) -> Counter[State]:
        return Counter(map(self.state_of, self.result.tests))

    @cached_property
    def failures(self) -> list[TestResult]:
        """The tests for which something that was asked for failed."""
        return [test for test in self.result.tests if not test.complete]
