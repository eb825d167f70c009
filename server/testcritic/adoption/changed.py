"""Narrows results to the tests that a git diff touches, also through a helper, and to the findings that it brought."""

import os
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from testcritic.adoption.brought import new_among, results_before
from testcritic.adoption.git import Diff, Hunk, real_path
from testcritic.analysis.slice import Slicer
from testcritic.base.errors import UsageError
from testcritic.base.paths import folders_upward, repository_root
from testcritic.base.source import Place
from testcritic.ir.definitions import Definition
from testcritic.ir.frontend import ListedTest
from testcritic.languages import SOURCE_SUFFIXES, spec_for
from testcritic.pipeline.pool import run_each
from testcritic.pipeline.review import list_path
from testcritic.project.discovery import Target
from testcritic.results.repeats import LocatedFinding, findings_in
from testcritic.results.types import FileResult, Finding


class Choice(Struct, frozen=True):
    """What a change answers for."""

    # The ids of the tests, for each file that may have something to report.
    tests: dict[str, set[str]]
    # Whether it answers for a finding of the file itself.
    has_finding: Callable[[str, Finding], bool]
    notes: list[str]

    def narrow(self, results: Iterable[FileResult]) -> list[FileResult]:
        """Leaves out the rest, and each file that then has nothing to report."""
        narrowed = (self._narrowed(result) for result in results if result.path in self.tests)
        return [result for result in narrowed if result.tests or result.findings or not result.listed]

    def _narrowed(self, result: FileResult) -> FileResult:
        findings = tuple(finding for finding in result.findings if self.has_finding(result.path, finding))
        tests = tuple(test for test in result.tests if test.id in self.tests[result.path])
        return replace(result, tests=tests, findings=findings, suppressed=0)


class Changes:
    """What differs from `ref` in the repositories that hold `paths`. Raises `UsageError`."""

    def __init__(self, paths: Iterable[str], ref: str) -> None:
        self._diff = Diff()
        for repository in dict.fromkeys(map(_repository_of, paths)):
            self._diff.add(repository, ref)

    def choose(self, targets: Sequence[Target], results: Sequence[FileResult], jobs: int | None = None) -> Choice:
        """`results` are the analysis of `targets`, in their order."""
        affected = {result.path: result for result in results if self._is_affected(result)}
        answers = run_each(self._reaching_a_change, [target for target in targets if target.path in affected], jobs)
        tests = {target.path: self._with_flagged(affected[target.path], ids) for target, ids in answers}
        hidden = {result.path: self._untouched(result, tests.get(result.path, set())) for result in results}
        suspects = [
            (target, result)
            for target, result in zip(targets, results, strict=True)
            if hidden[result.path] or not (result.listed or result.path in tests)
        ]
        notes = []
        try:
            before = results_before(self._diff, suspects, jobs)
        except (OSError, UsageError) as error:
            before = {target.path: None for target, _ in suspects}
            notes.append(f"The files could not be read as they were, so old findings are reported too ({error}).")
        new: set[tuple[str, Finding]] = set()
        for target, result in suspects:
            if target.path in before:
                earlier = before[target.path]
                brought = new_among(hidden[target.path], earlier, self._diff)
                if brought or (not result.listed and (earlier is None or earlier.listed)):
                    tests.setdefault(target.path, set()).update(one.test.id for one in brought if one.test)
                    new |= {(one.path, one.finding) for one in brought}
        return Choice(
            tests, lambda path, finding: (path, finding) in new or self._touches_finding(path, finding), notes
        )

    def _untouched(self, result: FileResult, ids: set[str]) -> list[LocatedFinding]:
        """The findings that the changed lines alone would leave out."""
        return [
            one
            for one in findings_in(result)
            if not (one.test.id in ids if one.test else self._touches_finding(one.path, one.finding))
        ]

    def _is_affected(self, result: FileResult) -> bool:
        if not result.listed and spec_for(result.path).shares_folder:
            # Its helpers are unknown, but most would be in its package.
            folder = os.path.dirname(real_path(result.path))
            return any(os.path.dirname(path) == folder for path in (*self._diff.hunks, *self._diff.untracked))
        others = (path for path in result.dependencies if path.endswith(SOURCE_SUFFIXES))
        return any(map(self._has_changed, (result.path, *others, *_implicit_files(result.path))))

    def _reaching_a_change(self, target: Target) -> set[str] | None:
        listing = list_path(target.path, target.settings).listing
        if listing is None:
            return None
        slicer = Slicer(listing)
        return {test.id for test in listing.tests if self._touches_test(target.path, test, slicer)}

    def _with_flagged(self, result: FileResult, ids: set[str] | None) -> set[str]:
        """Adds each test whose finding points at a changed line. Where `ids` are not known, it is every test."""
        flagged = (test for test in result.tests for one in test.findings if self._touches_finding(result.path, one))
        return {test.id for test in result.tests} if ids is None else ids | {test.id for test in flagged}

    def _has_changed(self, path: str) -> bool:
        return bool(self._diff.hunks.get(real_path(path))) or self._diff.is_new(path)

    def _touches_test(self, path: str, test: ListedTest, slicer: Slicer) -> bool:
        try:
            return self._touches(Place(path, test.span)) or any(
                map(self._touches_definition, slicer.test_code_of(test))
            )
        except Exception:
            # A test that may be touched is better checked than left out.
            return True

    def _touches_finding(self, path: str, finding: Finding) -> bool:
        return any(map(self._touches, (Place(path, finding.span), *(related.place for related in finding.related))))

    def _touches(self, place: Place) -> bool:
        first, last = place.span.line, place.span.end_line
        hunks = self._diff.hunks.get(real_path(place.path), ())
        return self._diff.is_new(place.path) or any(_is_within(hunk, first, last) for hunk in hunks)

    def _touches_definition(self, definition: Definition) -> bool:
        path = real_path(definition.path)
        first, last = definition.line, definition.line + definition.text.count("\n")
        return self._diff.is_new(path) or any(
            _is_within(hunk, first, last) or _trims_an_edge(hunk, definition, last)
            for hunk in self._diff.hunks.get(path, ())
        )


def _is_within(hunk: Hunk, first: int, last: int) -> bool:
    if hunk.added:
        return hunk.line <= last and first < hunk.line + hunk.added
    return first <= hunk.line < last


def _trims_an_edge(hunk: Hunk, definition: Definition, last: int) -> bool:
    """Whether lines that were removed just outside a definition were its own, and not its neighbour's."""
    removed = [line for line in hunk.removed if line.strip()]
    if not removed:
        return False
    before, after = (hunk.line - 1, hunk.line + hunk.added) if hunk.added else (hunk.line, hunk.line + 1)
    # Git may count a blank line below the definition as unchanged, though it stood in the body.
    was_in_body = last <= before <= last + 1 and _indent_of(removed[0]) > _indent_of(definition.text)
    led_in = hunk.removed[-1].lstrip().startswith("@") or spec_for(definition.path).comments.fills(hunk.removed[-1])
    return was_in_body or (after == definition.line and led_in)


def _indent_of(text: str) -> int:
    return len(text) - len(text.lstrip())


def _implicit_files(path: str) -> list[str]:
    """The analysis reads fixtures only for a test that has no check of its own, so they may not be dependencies."""
    name = spec_for(path).implicit_file
    return [os.path.join(folder, name) for folder in folders_upward(os.path.dirname(path))] if name else []


def _repository_of(path: str) -> str:
    repository = repository_root(os.path.realpath(path))
    if repository is None:
        raise UsageError(f"--changed needs a git repository, and {os.path.abspath(path)} is in none.")
    return repository
