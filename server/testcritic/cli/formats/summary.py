"""The end of a report: how many tests were judged, by what, and what was not."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct, json

from testcritic.base.paths import relative_path
from testcritic.base.wording import counted
from testcritic.cli.formats import ReportOptions
from testcritic.cli.terminal import Style, shown_path
from testcritic.project.root import find_root
from testcritic.project.settings import load_settings
from testcritic.results.repeats import definition_of
from testcritic.results.types import FileResult, Report, TestResult, Usage
from testcritic.results.verdict import FLAWS, Basis, Cause
from testcritic.results.words import WORDS, Standing, standing_of

_NAMED = 5
_GROUPS_SHOWN = 10
_JUDGES: dict[Basis, str] = {"analysis": "analysis", "model": "the model", "execution": "execution"}
_HARMLESS: dict[Cause, str] = {
    "skipped": "skipped",
    "opaque": "opaque (a helper that cannot be read may hold the check)",
    "inconclusive": "inconclusive (the runs could not decide)",
}


class Line(Struct, frozen=True):
    text: str
    label: str = ""
    style: Style = "bold"
    indent: int = 0

    def __str__(self) -> str:
        return " " * self.indent + (f"{self.label} {self.text}" if self.label else self.text)


class Gap(Struct, frozen=True):
    """The tests that one failure left unread. A failure of the whole search has none."""

    cause: str
    detail: str
    tests: list[tuple[FileResult, TestResult]]

    @property
    def message(self) -> str:
        deed = "proven" if self.cause == "run_failed" else "read"
        unread = f"{counted(len(self.tests), 'test')} not {deed} ({self.cause}). " if self.tests else ""
        return unread + self.detail

    def names(self, limit: int | None = _NAMED) -> list[str]:
        if not self.tests:
            return ["none"]
        names = [f"{shown_path(file.path)}::{test.id}" for file, test in self.tests[:limit]]
        return names + ([f"and {len(self.tests) - len(names):,} more"] if len(names) < len(self.tests) else [])


def gaps_in(report: Report) -> list[Gap]:
    """A model that is down is one failure, however many tests it cost."""
    gaps: dict[tuple[str, str], Gap] = {}
    for file in report.files:
        for test in file.tests:
            if not test.complete:
                key = (test.cause or "", test.failure)
                gaps.setdefault(key, Gap(*key, [])).tests.append((file, test))
    return [Gap("", report.problem, []), *gaps.values()] if report.problem else list(gaps.values())


def summarise(report: Report, options: ReportOptions) -> list[Line]:
    notes = [Line(note) for note in options.notes]
    if not report.files and report.complete:
        return [*notes, Line("No test was judged.")]
    return [*failures(report, options.verbose), *notes, *tally(report, options.verbose)]


def tally(report: Report, verbose: bool = False) -> Iterator[Line]:
    alike = _grouped(test for file in report.files for test in file.tests)
    yield Line(_judged(alike, sum(file.listed or bool(file.tests) for file in report.files)))
    unjudged = [test for group in alike if group[0].verdict == "unjudged" for test in group]
    for label, is_analysed in (("Not read by the model", True), ("Not judged", False)):
        if causes := Counter(test.cause for test in unjudged if test.cause and _only_model_failed(test) == is_analysed):
            parts = (f"{count:,} {_HARMLESS.get(cause, cause)}" for cause, count in causes.most_common())
            yield Line(f"{label}: {', '.join(parts)}.")
    if others := Counter(noun for file in report.files for noun in file.not_tests):
        yield Line(f"Not read: {', '.join(counted(count, noun) for noun, count in others.most_common())}.")
    if verbose:
        for file in report.files:
            harmless = (test for test in file.tests if test.cause and test.complete)
            yield from (Line(f"{shown_path(file.path)}::{test.id}: {test.detail}", indent=2) for test in harmless)
    yield from _outdated(report, verbose)
    yield from _excuses(report, verbose)
    if report.usage.calls:
        yield Line(_spent(report.usage))
    yield _outcome(report)


def _grouped(tests: Iterable[TestResult]) -> list[list[TestResult]]:
    """By all that their standing rests on, which is slow to derive for each of many thousands."""
    groups = defaultdict(list)
    for test in tests:
        groups[test.analysis, test.opinion, test.proof, test.suppressed_judges, test.suppressed].append(test)
    return list(groups.values())


def _only_model_failed(test: TestResult) -> bool:
    return test.basis == "model" and not test.complete and test.analysis.says == "sound"


def _outdated(report: Report, verbose: bool) -> Iterator[Line]:
    """A flaw that a run showed does not vanish without a word when the code changes."""
    found = [(file, test) for file in report.files for test in file.tests if test.proof and test.outdated in FLAWS]
    if found:
        count = counted(len(found), "test that a run flagged has", "tests that a run flagged have")
        yield Line(f"{count} changed since, or the code under test has. Run again.", "Out of date:", "yellow")
        yield from (Line(name, indent=2) for name in Gap("", "", found).names(None if verbose else _NAMED))


def _excuses(report: Report, verbose: bool) -> Iterator[Line]:
    excused = [(file, test, one) for file in report.files for test in file.tests for one in test.excused]
    if excused:
        counts = Counter(one.excuse for _, _, one in excused)
        yield Line(f"Excused: {', '.join(f'{count:,} {name}' for name, count in counts.most_common())}.")
    for file, test, one in excused if verbose else ():
        place = f"{shown_path(test.home.path if test.home else file.path)}:{one.span.line}"
        yield Line(f"{place}: {one.rule} in {test.id}, by {one.excuse}", indent=2)


def failures(report: Report, verbose: bool = False) -> Iterator[Line]:
    problems: dict[str, list[str]] = {}
    for file in report.files:
        if not file.listed:
            problems.setdefault(file.problem or "", []).append(shown_path(file.path))
    for problem, paths in problems.items():
        subject = paths[0] if len(paths) == 1 else counted(len(paths), "file")
        yield Line(f"{subject}: {problem}", "not listed:", "red")
        yield from (Line(path, indent=2) for path in (paths if len(paths) > 1 else ()))
    # Leaving the file out is no cure for a missing tool, or for another file that is wrong.
    broken = [file for file in report.files if not file.listed and file.problem_kind == "file"]
    if broken:
        yield Line(_how_to_exclude(broken[0].path), indent=2)
    gaps = gaps_in(report)
    for gap in gaps if verbose else gaps[:_GROUPS_SHOWN]:
        yield Line(gap.message, "incomplete:", "red")
        # When the model is down, it is every test.
        if gap.tests and (verbose or gap.cause != "model_unavailable"):
            yield from (Line(name, indent=2) for name in gap.names(None if verbose else _NAMED))
    if not verbose and len(gaps) > _GROUPS_SHOWN:
        yield Line(f"--verbose shows {counted(len(gaps) - _GROUPS_SHOWN, 'more failure')}.", "incomplete:", "red")


def _how_to_exclude(path: str) -> str:
    root = load_settings(find_root(path), {"use_model": False}).exclude_root
    pattern = re.sub(r"[\[\]*?\\]|^[#!]", r"\\\g<0>", relative_path(path, root))
    quoted = json.encode(pattern.encode(errors="replace").decode()).decode()
    own, shared = os.path.join(root, "testcritic.toml"), os.path.join(root, "pyproject.toml")
    is_shared = os.path.exists(shared) and not os.path.exists(own)
    where = f"under [tool.testcritic] in {shown_path(shared)}" if is_shared else f"in {shown_path(own)}"
    return f"To leave a file out on purpose: exclude = [{quoted}] {where}"


def _judged(alike: Sequence[Sequence[TestResult]], files: int) -> str:
    """What analysis established counts, also where the model then failed."""
    judged = Counter[tuple[Basis, Standing]]()
    for test, count in ((group[0], len(group)) for group in alike):
        if (standing := standing_of(test)) != "unjudged":
            # That an old proof found no flaw is no news.
            judged[test.basis, "no_flaw" if standing == "outdated" and test.outdated == "sound" else standing] += count
        elif _only_model_failed(test):
            judged["analysis", "no_flaw"] += count
    head = f"Judged {judged.total():,} of {counted(sum(map(len, alike)), 'test')} in {counted(files, 'file')}"
    if not judged:
        return f"{head}."
    bases, standings = Counter[Basis](), Counter[Standing]()
    for (basis, standing), count in judged.items():
        bases[basis] += count
        standings[standing] += count
    judges = [(bases[basis], judge) for basis, judge in _JUDGES.items() if bases[basis]]
    several = ", ".join(f"{count:,} by {judge}" for count, judge in judges)
    by = f"by {judges[0][1]} alone" if len(judges) == 1 else f"({several})"
    return f"{head} {by}: {', '.join(f'{standings[key]:,} {word}' for key, word in WORDS.items() if standings[key])}."


def _spent(usage: Usage) -> str:
    cost = "cost unavailable (set input-price and output-price)" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    tokens = f"{usage.input_tokens:,} input and {usage.output_tokens:,} output tokens"
    return f"Model: {counted(usage.calls, 'call')}, {tokens}, {cost}."


def _outcome(report: Report) -> Line:
    findings = [finding for file in report.files for finding in file.all_findings()]
    kinds = Counter("model" if finding.basis == "model" else finding.severity for finding in findings)
    nouns = {"warning": "warning", "model": "advisory flag from the model", "information": "information finding"}
    plurals = {"model": "advisory flags from the model"}
    parts = [counted(kinds[kind], noun, plurals.get(kind, "")) for kind, noun in nouns.items() if kinds[kind]]
    text = ", ".join(parts) or ("No findings" if report.complete else "No findings in what was read")
    if suppressed := _suppressed(report.files):
        text += f"; {suppressed:,} ignored"
    if fixes := report.count_fixes(safe=True):
        text += f". --fix can repair {fixes:,} (--diff shows how)"
    if guesses := report.count_fixes(safe=False):
        text += f". --fix --unsafe-fixes can repair {guesses:,}{' more' if fixes else ''} by guessing at the intent"
    if not report.complete:
        return Line(f"{text}.", "The review is incomplete.", "red")
    return Line(f"{text}.", "The review is complete.", "yellow" if kinds["warning"] else "green")


def _suppressed(files: Iterable[FileResult]) -> int:
    """The heirs of one test count once, as their findings would."""
    counts: Counter[object] = Counter()
    for file in files:
        counts[file.path] = file.suppressed
        for test in file.tests:
            if test.suppressed:
                home = definition_of(file.path, test)
                counts[home] = max(counts[home], test.suppressed)
    return counts.total()
