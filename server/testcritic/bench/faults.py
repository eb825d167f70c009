"""The kinds of fault, and what a language must offer to have them planted."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Literal, get_args

from msgspec import Struct

from testcritic.base.source import Edit, Source, Span
from testcritic.results.types import TestResult

Kind = Literal["deleted", "swallowed", "self-comparison", "false-guard", "empty-loop"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Fault(Struct, frozen=True):
    """One way to spoil one test. It is only a candidate until execution has proven it."""

    edits: tuple[Edit, ...]
    # The indexes of the checks that it is meant to disable.
    checks: frozenset[int]


class FaultPlanter(ABC):
    """Rewrites the tests of one file. Each method yields its ways to plant a kind, the most natural first."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def faults(self, test: TestResult, kind: Kind) -> Iterator[Fault]:
        planters = {
            "deleted": self.deleted,
            "swallowed": self.swallowed,
            "self-comparison": self.self_comparison,
            "false-guard": self.false_guard,
            "empty-loop": self.empty_loop,
        }
        return (fault for fault in planters[kind](test) if fault.edits and fault.checks)

    @abstractmethod
    def deleted(self, test: TestResult) -> Iterator[Fault]:
        """Every check is gone."""

    @abstractmethod
    def swallowed(self, test: TestResult) -> Iterator[Fault]:
        """The checks run, and their failures do not reach the runner."""

    @abstractmethod
    def self_comparison(self, test: TestResult) -> Iterator[Fault]:
        """Each check of equality has the actual value on both sides."""

    @abstractmethod
    def false_guard(self, test: TestResult) -> Iterator[Fault]:
        """The checks sit under a condition that only the code under test shows to be false."""

    @abstractmethod
    def empty_loop(self, test: TestResult) -> Iterator[Fault]:
        """The loops that hold checks have nothing to go over."""

    def removal(self, span: Span) -> Edit:
        """Takes a statement's lines with it, and a comment at their end, where it has them to itself."""
        before = self.source.lines[span.line - 1].encode()[: span.column]
        after = self.source.lines[span.end_line - 1].encode()[span.end_column :].strip()
        if before.strip() or (after and not after.startswith((b"#", b"//"))):
            return Edit(span, "")
        # The line end before it goes, since the file's last line may have none of its own.
        previous, last = (self.source.lines[line - 1].encode() for line in (span.line - 1, span.end_line))
        return Edit(Span(span.line - 1, len(previous), span.end_line, len(last)), "")

    def indentation(self, span: Span) -> str:
        line = self.source.lines[span.line - 1]
        return line[: len(line) - len(line.lstrip())]

    def nested(self, span: Span, header: str, footer: Iterable[str], step: str) -> Edit:
        """Puts the statements of `span` into a block."""
        indent = self.indentation(span)
        body = [step + line if line.strip() else "" for line in (indent + self.source.excerpt(span)).split("\n")]
        return Edit(span, "\n".join([header, *body, *(indent + line for line in footer)]))


def checks_in(test: TestResult, spans: Iterable[Span]) -> frozenset[int]:
    regions = list(spans)
    return frozenset(
        index for index, check in enumerate(test.checks) if any(region.contains(check.span) for region in regions)
    )


def every_check(test: TestResult) -> frozenset[int]:
    return frozenset(range(len(test.checks)))
