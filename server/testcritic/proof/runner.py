"""What a language gives the prover: a way to run one test of a file, unbroken or broken."""

import os
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module

from testcritic.analysis.outline.written import WrittenTest
from testcritic.base.source import Source
from testcritic.ir.frontend import Listing
from testcritic.ir.spec import LanguageSpec
from testcritic.languages import SPECS, spec_for, titles_of
from testcritic.project.withholding import Withholding
from testcritic.proof.options import ProofError, ProofOptions
from testcritic.proof.records import EMPTIED, UNLISTED_CHECK, Mutation, Observation, Run
from testcritic.proof.scratch import Scratch, open_scratch
from testcritic.results.types import TestResult

# Broken code often loops for ever, so it gets a small multiple of the unbroken run's time.
_SLOWDOWN = 3
_GRACE_SECONDS = 0.25
# Where a finding hangs on the run, a busy machine must not cut it short.
_LONG_GRACE_SECONDS = 2.0


class Runner(ABC):
    """Runs the tests of one file in a scratch copy, one run at a time."""

    def __init__(self, source: Source, tests: Sequence[TestResult], options: ProofOptions, scratch: Scratch) -> None:
        self.source = source
        self.tests = tests
        self.options = options
        self.scratch = scratch
        # Mutations that made an earlier test hang or crash, or changed nothing in it. They are tried later.
        self.fruitless: set[Mutation] = set()
        # An unbroken run has failed or hung.
        self.has_seen_red = False
        self.withholding = Withholding()
        self._unbroken_seconds: dict[str, float] = {}

    @staticmethod
    @abstractmethod
    def root_to_copy(path: str, root: str) -> str:
        """The folder that holds all that the tests in `path` need: `root`, or one above it."""

    @staticmethod  # noqa: B027 - most runners have no option of their own
    def check_options(options: ProofOptions) -> None:
        """Raises `ProofError` if an option that only this runner uses is wrong."""

    @staticmethod
    def equality(check: str, actual: str, expected: str) -> str | None:
        """A check that two values are equal, in the style of `check`. For an empty one: a guard that they are not."""
        return None

    @abstractmethod
    async def start(self) -> None:
        """Collects or builds the tests. Raises `ProofError`."""

    @abstractmethod
    async def close(self) -> None:
        """Ends every process."""

    @abstractmethod
    async def run_untouched(self, test: TestResult) -> Run:
        """Runs the test with as little instrumentation as the language allows."""

    @abstractmethod
    async def _observe(self, test: TestResult) -> Observation: ...

    @abstractmethod
    async def _run(
        self, test: TestResult, seconds: float, mutation: Mutation | None, force: int | None, lenient: bool
    ) -> Run: ...

    def last_resorts(self, test: TestResult) -> tuple[Mutation, ...]:
        """For the test that was last observed: mutations of what it reads without calling it."""
        return ()

    def keeps_loaded(self, path: str) -> bool:
        """Whether the runner holds on to its own version of this file of the copy, so that it must not be changed."""
        return False

    def written_tests(self, listing: Listing) -> dict[str, WrittenTest]:
        """The full form of each of its tests, by id."""
        wanted = {test.id for test in self.tests}
        forms = {test.id: listing.lower_in_full(test) for test in listing.tests if test.id in wanted}
        if wanted - forms.keys():
            raise ProofError("The file's tests changed since it was read. Try again.")
        source_at = cache(listing.source_at)
        return {test_id: WrittenTest(full, source_at(full.function.path)) for test_id, full in forms.items()}

    def _relative(self, path_in_copy: str) -> str:
        return os.path.relpath(path_in_copy, self.scratch.copy)

    async def observe(self, test: TestResult) -> Observation:
        observation = await self._observe(test)
        self._note_unbroken(test, observation.run)
        return observation

    def _note_unbroken(self, test: TestResult, run: Run) -> None:
        self._unbroken_seconds[test.id] = run.seconds
        self.has_seen_red |= run.outcome in ("failed", "timed_out")

    async def run(
        self, test: TestResult, mutation: Mutation | None = None, *, force: int | None = None, lenient: bool = False
    ) -> Run:
        """`force` makes that check fail. With `lenient`, the test goes on after a failed check."""
        if mutation is None and force is None:
            run = await self._run(test, self.options.timeout, None, None, lenient)
            self._note_unbroken(test, run)
            return run
        if test.id not in self._unbroken_seconds:
            await self.run(test)
        grace = _GRACE_SECONDS if force is None and not lenient else _LONG_GRACE_SECONDS
        seconds = min(self.options.timeout, grace + _SLOWDOWN * self._unbroken_seconds[test.id])
        if mutation and mutation.key == EMPTIED:
            return await self._run_emptied(test, seconds, mutation.path)
        run = await self._run(test, seconds, mutation, force, lenient)
        self.scratch.may_be_damaged = True
        is_idle = mutation and mutation.gives_a_value and not run.gave and run.outcome == "passed"
        if mutation and (is_idle or (run.outcome != "passed" and not run.failed)):
            self.fruitless.add(mutation)
        return Run("unchanged", seconds=run.seconds) if is_idle else run

    async def _run_emptied(self, test: TestResult, seconds: float, path: str) -> Run:
        async with self.scratch.emptying(path):
            try:
                return await self._run(test, seconds, None, None, False)
            except ProofError as error:  # The runner may need the file to start.
                return Run("failed", str(error))


def unplaced_checks(test: TestResult) -> list[int]:
    """Those that a failure counts for when it came from no check in the test's own body."""
    return [index for index, check in enumerate(test.checks) if check.kind == "implicit"] or [UNLISTED_CHECK]


@asynccontextmanager
async def open_runner(source: Source, tests: Sequence[TestResult], options: ProofOptions) -> AsyncIterator[Runner]:
    """`source` may hold any text, and `tests` come from the analysis of that text. Raises `ProofError`."""
    runner_class = _runner_class(source.path)
    root = runner_class.root_to_copy(source.path, options.project.root)
    async with open_scratch(root, options) as scratch:
        runner = runner_class(source, tests, options, scratch)
        try:
            await runner.start()
            yield runner
        finally:
            await runner.close()


def _runner_class(path: str) -> type[Runner]:
    language = spec_for(path)
    if not language.has_front_end:
        raise ProofError(f"`prove` runs only tests in {titles_of(SPECS)}. Use `testcritic check` for this file.")
    if os.name != "posix":
        raise ProofError("`prove` needs Linux or macOS. On Windows, run it under WSL.")
    return runner_of(language)


def runner_of(language: LanguageSpec) -> type[Runner]:
    runner_class: type[Runner] = import_module(f"testcritic.proof.{language.name}.runner").LanguageRunner
    return runner_class
