"""What each test runner does with a test, and how to tell which one a file is written for."""

import re
from collections.abc import Iterable

from msgspec import Struct

from testcritic.languages.javascript.scopes import Module


class Runner(Struct, frozen=True, eq=False):
    title: str
    # What its functions are imported from.
    modules: tuple[str, ...]
    # Where they are globals: code that gives it away, and its names in `package.json`.
    sign: re.Pattern[bytes] | None = None
    packages: tuple[str, ...] = ()
    # Its own words for declaring tests, in those that most runners share.
    synonyms: dict[str, tuple[str, ...]] = {}
    # Which of a test's parameters is `done`, if any.
    done_at: int | None = None
    # A test's first parameter has the checks of this runner's library, and any others are the test's data.
    passes_checks: bool = False
    # It fails a test in which no check has run.
    requires_check: bool = False
    # A failed `expect` is recorded, and not thrown.
    records_failures: bool = False
    # A rejection that comes after the test has passed still fails the run, or another test.
    reports_late_failures: bool = True
    # It waits for `resolves` and `rejects` by itself, and `toThrow` waits for an async function.
    waits_for_matchers: bool = False
    waits_for_throws: bool = False
    # It says nothing about a test that another test declares, and never runs it.
    ignores_nested_tests: bool = False
    # A suite with no function holds the tests that follow it, and `each` and `if` take the title themselves.
    has_flat_suites: bool = False


JEST = Runner("Jest", ("@jest/globals", "@fast-check/jest"), re.compile(rb"\bjest\."), ("jest",), done_at=0)
VITEST = Runner(
    "Vitest",
    ("vitest", "@fast-check/vitest"),
    re.compile(rb"['\"]vitest['\"]|\bvi\."),
    ("vitest",),
    waits_for_matchers=True,
)
AVA = Runner("AVA", ("ava", "@fast-check/ava"), synonyms={"always": ()}, passes_checks=True, requires_check=True)
PLAYWRIGHT = Runner(
    "Playwright", ("@playwright/test",), re.compile(rb"@playwright/test"), synonyms={"fail": ("failing",)}
)
# Of those that a `package.json` names, the first is taken.
RUNNERS = (
    VITEST,
    JEST,
    Runner(
        "Jasmine",
        ("jasmine",),
        re.compile(rb"\bjasmine\.(?:createSpy|clock)|\bexpectAsync\(|\.withContext\("),
        ("jasmine", "jasmine-core", "karma-jasmine"),
        done_at=0,
        records_failures=True,
    ),
    Runner("Mocha", ("mocha",), packages=("mocha",), done_at=0, reports_late_failures=False, ignores_nested_tests=True),
    Runner("Node.js", ("test",), done_at=1),
    Runner("Bun", ("bun:test",), done_at=0, waits_for_matchers=True, waits_for_throws=True),
    Runner("Deno", ("Deno", "@std/testing"), synonyms={"step": ("test",), "ignore": ("skip",)}),
    AVA,
    Runner(
        "QUnit",
        ("qunit",),
        re.compile(rb"\bQUnit\."),
        synonyms={"module": ("describe",)},
        passes_checks=True,
        requires_check=True,
        has_flat_suites=True,
    ),
    PLAYWRIGHT,
)
UNKNOWN = Runner("the runner", (), done_at=0)
BY_MODULE = {module: runner for runner in RUNNERS for module in runner.modules}


def runner_of_globals(module: Module, manifests: Iterable[str]) -> Runner:
    """By the file's own code, or else by the nearest `package.json` that names a runner."""
    for runner in RUNNERS:
        if runner.sign and module.mentions(runner.sign):
            return runner
    for manifest in manifests:
        for runner in RUNNERS:
            if any(f'"{package}":' in manifest for package in runner.packages):
                return runner
    return UNKNOWN
