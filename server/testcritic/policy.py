"""Decides which findings a project is shown, and how loudly."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from testcritic.settings import Settings
from testcritic.source import Source
from testcritic.suppressions import Suppressions
from testcritic.verdicts import FileResult, Finding, TestResult

# Is given None for the test of a finding that belongs to the file.
FindingFilter = Callable[[TestResult | None, Finding], bool]


def apply_policy(source: Source, result: FileResult, settings: Settings) -> FileResult:
    """Applies rule selection, ignore comments and severities. Applying it again changes nothing."""
    if not any(result.all_findings()):
        return result
    comments = _Comments(source)

    def is_suppressed(test: TestResult | None, finding: Finding) -> bool:
        is_selected = not settings.select or finding.rule in settings.select
        return not is_selected or finding.rule in settings.ignore or comments.cover(test, finding)

    def graded(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return tuple(replace(one, severity=settings.severity.get(one.rule, one.severity)) for one in findings)

    result = suppress_findings(result, is_suppressed)
    if not settings.severity:
        return result
    tests = tuple(replace(test, findings=graded(test.findings)) for test in result.tests)
    return replace(result, tests=tests, findings=graded(result.findings))


def suppress_findings(result: FileResult, is_suppressed: FindingFilter) -> FileResult:
    """Takes findings away and counts them. A test that loses its last one no longer reads as flagged."""
    kept = tuple(finding for finding in result.findings if not is_suppressed(None, finding))
    tests = tuple(_suppress_in(test, is_suppressed) if test.findings else test for test in result.tests)
    return replace(result, tests=tests, findings=kept, suppressed=result.suppressed + len(result.findings) - len(kept))


def show_once(results: Iterable[FileResult]) -> list[FileResult]:
    """Leaves each finding of an inherited test on one of its heirs. All of them keep their verdicts.

    Call it last, just before showing the results: suppressions and baselines need to see every repeat.
    """
    files = list(results)
    flagged = [(file.path, test) for file in files for test in file.tests if test.findings]
    # A test that is listed where it is written comes first, since its finding points at the flaw itself.
    flagged.sort(key=lambda pair: _is_from_elsewhere(*pair))
    seen: set[Hashable] = set()
    trimmed: dict[int, TestResult] = {}
    for path, test in flagged:
        keys = [_repeat_keys(path, test, finding) for finding in test.findings]
        fresh = tuple(finding for finding, its in zip(test.findings, keys, strict=True) if seen.isdisjoint(its))
        seen.update(*keys)
        if len(fresh) < len(test.findings):
            trimmed[id(test)] = replace(test, findings=fresh)
    if not trimmed:
        return files
    return [replace(file, tests=tuple(trimmed.get(id(test), test) for test in file.tests)) for file in files]


def _is_from_elsewhere(path: str, test: TestResult) -> bool:
    return test.home is not None and test.home.path != path


def _repeat_keys(path: str, test: TestResult, finding: Finding) -> Sequence[Hashable]:
    # Check numbers can differ between heirs, whose fixtures differ; the check's place in its home cannot.
    check = None if finding.check is None else test.checks[finding.check]
    within = None if check is None or check.kind == "implicit" else check.span
    if test.home is not None and test.home.path != path:
        return [(test.home.path, test.home.span, finding.rule, within)]
    return [(path, test.span, finding.rule, within), (path, finding.span, finding.rule)]


def _suppress_in(test: TestResult, is_suppressed: FindingFilter) -> TestResult:
    kept = tuple(finding for finding in test.findings if not is_suppressed(test, finding))
    if len(kept) == len(test.findings):
        return test
    test = replace(test, findings=kept, suppressed=test.suppressed + len(test.findings) - len(kept))
    if kept or test.verdict not in ("vacuous", "dead_check"):
        return test
    if test.cause is not None:
        return replace(test, verdict="unjudged")
    return replace(test, verdict="sound", detail="Its findings are suppressed.")


class _Comments:
    """The ignore comments of a file, and of the files that it inherits tests from."""

    def __init__(self, source: Source) -> None:
        self._path = source.path
        self._by_path = {source.path: Suppressions(source)}

    def cover(self, test: TestResult | None, finding: Finding) -> bool:
        here, rule = self._by_path[self._path], finding.rule
        if here.covers(rule, finding.span.line, finding.span.end_line):
            return True
        if test is None:
            return False
        if here.covers(rule, test.span.line, test.name_span.end_line):
            return True
        if test.home is None or test.home.path == self._path:
            return False
        home = self._of(test.home.path)
        spans = [related.place.span for related in finding.related if related.place.path == test.home.path]
        if finding.check is not None and test.checks[finding.check].kind != "implicit":
            spans = [test.checks[finding.check].span]
        return home.covers_definition(rule, test.home.span) or any(
            home.covers(rule, span.line, span.end_line) for span in spans
        )

    def _of(self, path: str) -> Suppressions:
        if path not in self._by_path:
            source = Source(path, "")
            with suppress(OSError, UnicodeError, SyntaxError):
                source = Source.read(path)
            self._by_path[path] = Suppressions(source)
        return self._by_path[path]
