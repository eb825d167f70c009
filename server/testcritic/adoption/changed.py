"""Narrows results to the tests that a git diff touches or weakens, and to the findings that it brought."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

from msgspec import Struct
from msgspec.structs import replace

from testcritic.adoption.brought import new_among
from testcritic.adoption.former import Inquiry, read_former
from testcritic.adoption.git import Diff, real_path
from testcritic.adoption.portrait import Former
from testcritic.adoption.reach import Look, Reach
from testcritic.adoption.silenced import silenced_in
from testcritic.adoption.weakened import Portraits, losses
from testcritic.base.errors import UsageError
from testcritic.base.paths import is_inside, relative_path, repository_root
from testcritic.languages import SOURCE_SUFFIXES, Sources, spec_for
from testcritic.pipeline.policy import Policy
from testcritic.pipeline.pool import run_each
from testcritic.project.discovery import Target, find_targets
from testcritic.project.root import find_root
from testcritic.project.settings import load_settings
from testcritic.project.settings.sources import PROJECT_FILES
from testcritic.results.fingerprint import own_name
from testcritic.results.repeats import LocatedFinding
from testcritic.results.types import FileResult, Finding, TestResult
from testcritic.results.verdict import Judgement

_NO_MODEL = {"use_model": False}


class Choice(Struct, frozen=True):
    """What a change answers for."""

    # The ids of the tests, for each file that may have something to report.
    tests: dict[str, set[str]]
    # Whether it answers for a finding of the file itself.
    has_finding: Callable[[str, Finding], bool]
    # By path: why its tests could not be compared with their former selves.
    problems: dict[str, str]
    # What tests have lost: by path, and then by id. "" is for the file itself.
    losses: dict[str, dict[str, list[Finding]]]

    def narrow(self, results: Sequence[FileResult]) -> list[FileResult]:
        """Adds the losses and leaves out the rest, and each file that then has nothing to report."""
        present = {result.path for result in results}
        deleted = (FileResult(path, spec_for(path).name) for path in self.tests if path not in present)
        narrowed = (self._narrowed(result) for result in (*results, *deleted) if result.path in self.tests)
        return [result for result in narrowed if result.tests or result.findings or not result.listed]

    def _narrowed(self, result: FileResult) -> FileResult:
        lost = self.losses.get(result.path, {})
        findings = tuple(one for one in result.findings if self.has_finding(result.path, one))
        # Tests that are no longer collected look deleted.
        unrun = {name for one in findings for name in one.lost_tests}
        findings += tuple(
            one for one in lost.get("", ()) if not (one.lost_tests and unrun.issuperset(map(own_name, one.lost_tests)))
        )
        chosen = (test for test in result.tests if test.id in self.tests[result.path])
        tests = tuple(_with_losses(test, lost[test.id]) if test.id in lost else test for test in chosen)
        if result.listed and (why := self.problems.get(result.path)):
            problem = f"Its tests could not be compared with their former selves: {why}"
            result = replace(result, listed=False, partly_listed=True, problem=problem, problem_kind="tool")
        return replace(result, tests=tests, findings=findings, suppressed=0)


def _with_losses(test: TestResult, losses: list[Finding]) -> TestResult:
    if any(one.severity == "warning" and one.basis == "analysis" for one in test.findings):
        losses = [one for one in losses if one.rule != "gutted-test"]
    if any(one.rule == "gutted-test" for one in losses) and test.analysis.says != "unjudged":
        judges = test.suppressed_judges - {"analysis"}
        # The warning says as much.
        findings = tuple(one for one in test.findings if one.rule != "no-check")
        test = replace(test, analysis=Judgement("vacuous"), suppressed_judges=judges, findings=findings)
    # A new ignore comment is reported as that. It may be what silences a loss, and so not be needless.
    added = {one.span for one in losses if one.rule == "added-ignore"}
    kept = (one for one in test.findings if not (one.rule == "needless-ignore" and one.span in added))
    return replace(test, findings=(*kept, *losses))


class Changes:
    """What differs from `ref` in the repositories that hold `paths`, which are absolute. Raises `UsageError`."""

    def __init__(self, paths: Sequence[str], ref: str) -> None:
        self._paths = paths
        self.diff = Diff()
        for repository in dict.fromkeys(map(_repository_of, paths)):
            self.diff.add(repository, ref)

    def choose(
        self,
        targets: Sequence[Target],
        results: Sequence[FileResult],
        jobs: int | None = None,
        has_deleted: bool = True,
    ) -> Choice:
        """`results` are the analysis of `targets`, in their order. `has_deleted`: it answers for deleted files."""
        reach = Reach(self.diff)
        affected = {result.path: result for result in results if reach.is_affected(result)}
        answers = run_each(partial(reach.look_at, affected), [one for one in targets if one.path in affected], jobs)
        looks = {target.path: look or Look(None, problem="its process died.") for target, look in answers}
        tests = {path: reach.with_flagged(affected[path], look.ids) for path, look in looks.items()}
        portraits = {path: look.portraits for path, look in looks.items() if look.ids is not None}
        problems = {path: look.problem for path, look in looks.items() if look.problem}
        hidden = {result.path: reach.untouched(result, tests.get(result.path, set())) for result in results}
        inquiries = [Inquiry(target, None, False, set()) for target in self._deleted() if has_deleted]
        for target, result in zip(targets, results, strict=True):
            path = target.path
            is_suspect = bool(hidden[path]) or not (result.listed or path in tests)
            is_compared = path in portraits and (is_suspect or bool(tests[path] or self.diff.changed_name(path)))
            if is_suspect or is_compared:
                untouched = {one.test.id for one in portraits[path] if not one.checks} if is_compared else None
                inquiries.append(Inquiry(target, result, is_suspect, untouched))
        try:
            before = read_former(self.diff, inquiries, jobs) if self.diff.paths else {}
        except (OSError, UsageError) as error:
            failed = Former(FileResult("", ""), problem=f"{error}. Old findings are reported too.")
            before = {one.target.path: failed for one in inquiries}
        problems |= {path: former.problem for path, former in before.items() if former and former.problem}
        new: set[tuple[str, Finding]] = set()
        for result in (one.now for one in inquiries if one.now and one.wants_findings and one.target.path in before):
            earlier = former.result if (former := before[result.path]) else None
            brought = new_among(hidden[result.path], earlier, self.diff)
            if brought or (not result.listed and (earlier is None or earlier.listed)):
                tests.setdefault(result.path, set()).update(one.test.id for one in brought if one.test)
                new |= {(one.path, one.finding) for one in brought}
        lost = self._losses([one for one in inquiries if one.untouched is not None], before, portraits)
        lost |= self._silenced() if has_deleted else {}
        for path in (*lost, *problems):
            tests.setdefault(path, set()).update(filter(None, lost.get(path, ())))
        return Choice(
            tests, lambda path, finding: (path, finding) in new or reach.touches_finding(path, finding), problems, lost
        )

    def _losses(
        self, inquiries: Sequence[Inquiry], before: Mapping[str, Former | None], portraits: Portraits
    ) -> dict[str, dict[str, list[Finding]]]:
        asked = {one.target.path: one for one in inquiries if one.target.path in before}
        old = {path: former.portraits for path in asked if (former := before[path])}
        new = {path: portraits[path] for path in asked if path in portraits}
        lost: dict[str, dict[str, list[Finding]]] = {}
        sources = Sources()
        policy_of = cache(lambda path: Policy(sources[path], asked[path].target.settings))
        for path, test_id, finding in losses(old, new, self.diff):
            now = asked[path].now
            test = next((one for one in now.tests if one.id == test_id), None) if now else None
            if kept := policy_of(path).revised(LocatedFinding(path, test, finding)):
                lost.setdefault(path, {}).setdefault(test_id, []).append(kept)
        return lost

    def _silenced(self) -> dict[str, dict[str, list[Finding]]]:
        """For each settings file that has changed, in or above what was named."""
        named = list(map(real_path, self._paths))
        found = {}
        for path in (one for one in self.diff.paths if os.path.basename(one) in PROJECT_FILES):
            if any(is_inside(path, one) or is_inside(one, os.path.dirname(path)) for one in named):
                found[path] = {"": list(silenced_in(path, self.diff))}
        return found

    def _deleted(self) -> Iterator[Target]:
        """Each deleted source file in the folders that were named, unless it is a test file under its new name."""
        gone = {path for path in self.diff.hunks if path.endswith(SOURCE_SUFFIXES) and not os.path.lexists(path)}
        renamed = [path for path in self.diff.hunks if self.diff.old_name(path) in gone and path not in gone]
        gone -= {self.diff.old_name(one.path) for one in find_targets(renamed, _NO_MODEL, filter_named=True)}
        for path in sorted(gone):
            if folder := next((one for one in self._paths if is_inside(path, real_path(one))), None):
                named = os.path.normpath(os.path.join(folder, relative_path(path, real_path(folder))))
                yield Target(named, load_settings(find_root(named), _NO_MODEL))


def _repository_of(path: str) -> str:
    repository = repository_root(os.path.realpath(path))
    if repository is None:
        raise UsageError(f"--changed needs a git repository, and {os.path.abspath(path)} is in none.")
    return repository
