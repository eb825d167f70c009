"""Decides which findings a project is shown, and how loudly."""

from collections.abc import Callable

from msgspec.structs import replace

from testcritic.base.source import Source
from testcritic.base.wording import unknown_name
from testcritic.languages import Sources
from testcritic.pipeline.ignore_comments import EVERY_RULE, Suppressions
from testcritic.project.settings import Settings
from testcritic.results.repeats import LocatedFinding, definition_of
from testcritic.results.types import FileResult, Finding, TestResult
from testcritic.rules.catalogue import rules

# Gives the finding to keep in its place, or None to suppress it.
Revision = Callable[[LocatedFinding], Finding | None]


def apply_policy(source: Source, result: FileResult, settings: Settings) -> FileResult:
    """Applies rule selection, ignore comments and severities. Applying it again changes nothing."""
    comments = _Comments(source)

    def revised(located: LocatedFinding) -> Finding | None:
        finding, rule = located.finding, located.finding.rule
        ignored = comments.rules_ignored_for(located)
        is_selected = rule not in settings.ignore and (not settings.select or rule in settings.select)
        if not is_selected or rule in ignored or EVERY_RULE in ignored:
            return None
        hint = _with_typos(finding.hint, ignored)
        return replace(finding, severity=settings.severity.get(rule, finding.severity), hint=hint)

    return revise_findings(result, revised)


def revise_findings(result: FileResult, revision: Revision) -> FileResult:
    """Counts what is suppressed. A test that loses its last finding no longer reads as flagged."""
    if not any(result.all_findings()):
        return result

    def kept_of(test: TestResult | None, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return tuple(filter(None, (revision(LocatedFinding(result.path, test, finding)) for finding in findings)))

    tests = tuple(_left_with(test, kept_of(test, test.findings)) if test.findings else test for test in result.tests)
    kept = kept_of(None, result.findings)
    return replace(result, tests=tests, findings=kept, suppressed=result.suppressed + len(result.findings) - len(kept))


def _left_with(test: TestResult, kept: tuple[Finding, ...]) -> TestResult:
    judges = test.suppressed_judges | {one.basis for one in test.findings} - {one.basis for one in kept}
    count = test.suppressed + len(test.findings) - len(kept)
    return replace(test, findings=kept, suppressed=count, suppressed_judges=judges)


def _with_typos(hint: str, ignored: set[str]) -> str:
    """A comment that misspells the rule leaves the finding standing, which is where its author will look."""
    for name in sorted(ignored - rules().keys()):
        remark = f" The ignore comment names an {unknown_name('rule', name, rules())}"
        hint += "" if remark in hint else remark
    return hint


class _Comments:
    """The ignore comments of a file, and of the files that it inherits tests from."""

    def __init__(self, source: Source) -> None:
        self._sources = Sources({source.path: source})
        self._by_path: dict[str, Suppressions] = {}

    def rules_ignored_for(self, located: LocatedFinding) -> set[str]:
        span, test = located.finding.span, located.test
        here = self._of(located.path)
        names = here.on_lines(span.line, span.end_line)
        if test is not None:
            home = definition_of(located.path, test)
            names |= here.on_test(test.span, test.line) | self._of(home.path).on_test(home.span)
        if place := located.written_place():
            names |= self._of(place.path).on_lines(place.span.line, place.span.end_line)
        return names

    def _of(self, path: str) -> Suppressions:
        if path not in self._by_path:
            self._by_path[path] = Suppressions(self._sources[path])
        return self._by_path[path]
