"""The one pipeline for a file: list its tests, judge them by analysis, and apply the project's policy."""

import os
import stat
import sys
from collections.abc import Callable, Collection

from msgspec.structs import replace

from testcritic.base.disk import MAX_FILE_BYTES
from testcritic.base.errors import describe_failure
from testcritic.base.source import Source
from testcritic.ir.frontend import Analysed, ListedTest, Listing
from testcritic.languages import SPECS, language_for, read_source, spec_for, titles_of
from testcritic.pipeline.policy import apply_policy as apply_policy
from testcritic.project.settings import Settings
from testcritic.results.types import FileResult, TestResult
from testcritic.results.verdict import Judgement

# A level of nesting, or a helper in a chain, takes about a dozen frames. This many still fit in a thread's stack.
_RECURSION_LIMIT = 10_000


def analyse(source: Source, settings: Settings, only: Collection[str] | None = None) -> Analysed:
    """Judges the tests whose ids are in `only`, or all of them. Never raises for bad input."""

    def judged(listing: Listing) -> FileResult:
        # A run that finds every result in the cache does without the analysis and its import.
        from testcritic.analysis.judge import judge_file, judge_test

        tests = tuple(judge_test(listing, test) for test in listing.tests if only is None or test.id in only)
        findings = tuple(replace(one, lost_tests=listing.tests_lost_at(one.span)) for one in judge_file(listing))
        dependencies = tuple(sorted(listing.dependencies()))
        result = replace(_coverage(listing), tests=tests, findings=findings, dependencies=dependencies)
        return apply_policy(source, result, settings)

    return _with_listing(source, settings, judged)


def analyse_path(path: str, settings: Settings, only: Collection[str] | None = None) -> Analysed:
    """`analyse` for a file on disk, which may be unreadable."""
    source = _read(path)
    return source if isinstance(source, Analysed) else analyse(source, settings, only)


def list_path(path: str, settings: Settings) -> Analysed:
    """Lists a file's tests and judges none: only their ids and spans mean anything."""

    def listed(listing: Listing) -> FileResult:
        return replace(_coverage(listing), tests=tuple(map(_unjudged, listing.tests)))

    source = _read(path)
    return source if isinstance(source, Analysed) else _with_listing(source, settings, listed)


def language_name(path: str) -> str:
    return spec_for(path).name


def unlisted(path: str, problem: str) -> FileResult:
    return FileResult(path, language_name(path), listed=False, problem=problem)


_TOO_LARGE = f"The file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB. Split it."
NO_LISTER = f"testcritic lists tests only in {titles_of(SPECS)}, so this file's tests are unknown."


def _coverage(listing: Listing) -> FileResult:
    """A result that says only whether every test of the file is listed."""
    path = listing.source.path
    if not listing.unread:
        return FileResult(path, language_name(path))
    first = min(listing.unread, key=lambda unread: unread.line)
    if listing.tests:
        problem = (
            f"Only some of its tests are read: others, first on line {first.line}, are declared with {first.form}, "
            "which testcritic cannot list. Write them as plain tests, or move them to a file that you exclude."
        )
    else:
        # With no line, so that a report can give all of a framework's files under one message.
        problem = (
            f"Its tests are declared with {first.form}, which testcritic cannot list. "
            "Write them as plain tests, or exclude the file."
        )
    return replace(unlisted(path, problem), partly_listed=True)


def _with_listing(source: Source, settings: Settings, work: Callable[[Listing], FileResult]) -> Analysed:
    def failed(problem: str) -> Analysed:
        return Analysed(source, None, unlisted(source.path, problem))

    if len(source.text) > MAX_FILE_BYTES:
        return failed(_TOO_LARGE)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    try:
        language = language_for(source.path)
        if language is None:
            return failed(NO_LISTER)
        listing = language.list_tests(source, settings.project)
        return Analysed(source, listing, work(listing))
    except Exception as error:
        return failed(describe_failure(error))


def _read(path: str) -> Source | Analysed:
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            problem = "The folder cannot be searched. Check its permissions."
        elif not stat.S_ISREG(status.st_mode):
            # Reading a named pipe or a device might never end.
            problem = "It is not a regular file."
        elif status.st_size > MAX_FILE_BYTES:
            problem = _TOO_LARGE
        else:
            return read_source(path)
    except OSError as error:
        problem = f"The file cannot be read: {error.strerror}."
    except (UnicodeError, SyntaxError, LookupError) as error:
        problem = f"The file's text cannot be decoded ({error}). Save it as UTF-8."
    return Analysed(Source(path, ""), None, unlisted(path, problem))


def _unjudged(test: ListedTest) -> TestResult:
    return TestResult(test.id, test.span, test.name_span, Judgement("unjudged"), home=test.home)
