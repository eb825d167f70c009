"""What the Go tool is asked for a proof, and what it answers. languages/go/tool/prove.go is the other side."""

from msgspec import Struct

from testcritic.base.source import Span
from testcritic.proof.outline import Arm
from testcritic.proof.records import Supplier
from testcritic.results.types import TestResult


class ProbedCheck(Struct, frozen=True):
    span: Span
    kind: str


class ProbedTest(Struct, frozen=True):
    id: str
    checks: list[ProbedCheck]

    @classmethod
    def of(cls, test: TestResult) -> "ProbedTest":
        return cls(test.id, [ProbedCheck(check.span, check.kind) for check in test.checks])


class Instrumentation(Struct, frozen=True):
    # The import path of the probe package.
    probe: str
    tests: list[ProbedTest]


class Switch(Struct, frozen=True):
    """A breakage as it is compiled into the binary. Its path is absolute."""

    probe: int
    path: str
    key: str
    line: int
    function: str
    description: str
    subtlety: int


class Comparison(Struct, frozen=True):
    """A check of a snapshot against a later reading."""

    check: int
    probe: int
    sides: tuple[str, str]
    supplier: Supplier | None = None


class Outline(Struct, frozen=True):
    body: Arm
    # For each arm's probe, the names that its condition rests on.
    names: dict[int, list[str]]
    # For the probe of each arm that needs something to be present, the names in its condition.
    present: dict[int, list[str]]
    # For each check, the probe that forces it to fail.
    forcings: dict[int, int]
    comparisons: tuple[Comparison, ...] = ()
    calls: frozenset[str] = frozenset()
    # For a suite's method, the tests that mention the suite.
    runners: frozenset[str] = frozenset()


class Instrumented(Struct, frozen=True):
    package: str
    # A build constraint leaves the file out, unless GOFLAGS sets its tag.
    constrained: bool
    # The new text of each changed file.
    sources: dict[str, str]
    outlines: dict[str, Outline]
    # Every file of the module that is compiled into the tests.
    files: list[str]
    breakages: list[Switch] = []
