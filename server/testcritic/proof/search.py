"""Breaks the code that a test executed, until its checks notice."""

import math
import os
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from testcritic.proof.options import DEFAULT_TIMEOUT
from testcritic.proof.records import UNLISTED_CHECK, Mutation, Run, Trial
from testcritic.proof.runner import Runner
from testcritic.results.types import TestResult
from testcritic.results.verdict import Stop

_MAX_MUTATIONS = 300
# For a search that no failure stops.
_THOROUGH_TRIES = 80
# Once a check is live the verdict is settled, and the others get this many more tries after each success,
# or fewer if they take longer than this.
_PATIENCE = 6
_PATIENCE_SECONDS = 3.0
# The time for one search. A slow test gets that of several runs instead, up to the deadline.
_SECONDS = 15.0
_SLOW_RUNS = 10


class Search(Struct):
    # The first mutation that made each check fail.
    caught: dict[int, Mutation] = {}
    # Those that changed anything.
    trials: list[Trial] = []
    stopped: Stop = "exhausted"

    @property
    def tried(self) -> int:
        return len(self.trials)

    @property
    def unnoticed(self) -> list[Mutation]:
        return [trial.mutation for trial in self.trials if trial.run.outcome == "passed"]

    def then(self, later: "Search") -> "Search":
        """For a search that caught nothing."""
        is_ended = later.caught or self.stopped == "exhausted"
        return Search(later.caught, self.trials + later.trials, later.stopped if is_ended else self.stopped)


def ranked(mutations: Iterable[Mutation], direct: Collection[str], test_file: str) -> tuple[Mutation, ...]:
    """Takes the functions in turn, and coarse changes first.

    Those that the test calls itself, or that are in the file that it is named after, come twice as often as others.
    """
    turns: Counter[tuple[str, str]] = Counter()
    order = {}
    for mutation in sorted(mutations, key=lambda mutation: mutation.subtlety):
        turns[mutation.path, mutation.function] += 1
        turn = turns[mutation.path, mutation.function] + mutation.subtlety
        if mutation.function.rpartition(".")[2] not in direct:
            turn = turn + 1 if _topic(mutation.path) == _topic(test_file) else 2 * turn + 2
        order[mutation] = turn
    return tuple(sorted(order, key=order.__getitem__))


@cache
def _topic(path: str) -> str:
    return re.sub(r"^test_|_test$", "", os.path.basename(path).partition(".")[0]).strip("_")


async def broken_runs(
    runner: Runner, test: TestResult, baseline: Run, mutations: Sequence[Mutation], lenient: bool = False
) -> AsyncIterator[tuple[Mutation, Run]]:
    """Runs the test under each mutation, for as long as the budget lasts."""
    seconds = max(_SECONDS * _effort(runner), _SLOW_RUNS * baseline.seconds)
    deadline = time.monotonic() + min(runner.options.timeout, seconds)
    places = {one: 3 * place + 10 if one in runner.fruitless else place for place, one in enumerate(mutations)}
    for mutation in sorted(mutations, key=places.__getitem__)[: _limit(runner)]:
        if time.monotonic() > deadline:
            return
        run = await runner.run(test, mutation, lenient=lenient)
        yield replace(mutation, gave=run.gave), run


def _effort(runner: Runner) -> float:
    return max(1.0, runner.options.timeout / DEFAULT_TIMEOUT)


def _limit(runner: Runner) -> int:
    return int(_MAX_MUTATIONS * _effort(runner))


async def search(
    runner: Runner, test: TestResult, baseline: Run, mutations: Sequence[Mutation], wanted: Collection[int] | None
) -> Search:
    """Stops when every check in `wanted` has failed, or any check if it is empty. With None, no failure stops it."""
    patience = int(_THOROUGH_TRIES * _effort(runner)) if wanted is None else math.inf
    found, seconds, left = Search(), math.inf, len(mutations)
    async for mutation, run in broken_runs(runner, test, baseline, mutations):
        # One that changes nothing is no try, while the verdict is open.
        patience -= bool(found.caught and wanted is not None) or run.outcome != "unchanged"
        seconds, left = seconds - run.seconds, left - 1
        failed = _failed_checks(test, run, baseline)
        if (news := failed - found.caught.keys()) and await _is_to_blame(runner, test, mutation, run):
            found.caught |= dict.fromkeys(news, mutation)
            if wanted is not None:
                patience, seconds = _PATIENCE, _PATIENCE_SECONDS
        if run.outcome != "unchanged":
            found.trials.append(Trial(mutation, run, failed.intersection(found.caught)))
        if found.caught and wanted is not None and found.caught.keys() >= set(wanted):
            return replace(found, stopped="settled")
        if left and (patience == 0 or seconds < baseline.seconds):
            return replace(found, stopped="patience")
    is_cut = len(mutations) - left >= _limit(runner)
    return replace(found, stopped="exhausted" if not left else "patience" if is_cut else "time")


async def find_mutation(runner: Runner, test: TestResult, checks: Collection[int] | None = None) -> Mutation | None:
    """One that makes a check of the test fail; with `checks`, one of those and no other."""
    await runner.scratch.restore()
    observation = await runner.observe(test)
    if observation.run.outcome != "passed":
        return None
    async for mutation, run in broken_runs(runner, test, observation.run, observation.mutations):
        failed = _failed_checks(test, run, observation.run) - {UNLISTED_CHECK}
        if failed and (checks is None or failed <= set(checks)) and await _is_to_blame(runner, test, mutation, run):
            return mutation
    return None


def _failed_checks(test: TestResult, run: Run, baseline: Run) -> frozenset[int]:
    """Less those that are known to be dead, and those that are meant to fail, as in a test of error handling."""
    dead = {index for index, check in enumerate(test.checks) if not check.live}
    return run.failed - dead - baseline.failed if run.outcome == "failed" else frozenset()


async def _is_to_blame(runner: Runner, test: TestResult, mutation: Mutation, run: Run) -> bool:
    """A flaky test, or a file that an earlier mutation deleted, would fail the unbroken code as well."""
    if (await runner.run(test)).outcome == "passed":
        return True
    await runner.scratch.restore()
    again = await runner.run(test, mutation)
    await runner.scratch.restore()
    return again.failed == run.failed and (await runner.run(test)).outcome == "passed"
