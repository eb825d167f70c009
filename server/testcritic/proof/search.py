"""Breaks the code that a test executed, until its checks notice."""

import math
import time
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from testcritic.proof.records import UNLISTED_CHECK, Breakage, Observation, Run
from testcritic.proof.runner import Runner
from testcritic.results.types import TestResult

_MAX_BREAKAGES = 300
# A check that can fail mostly does so within a few breakages, so a search gives up long before that.
_FIRST_PATIENCE = 80
# Once a check is live the verdict is settled, and the others get this many more tries after each success,
# or fewer if they take longer than this.
_PATIENCE = 15
_PATIENCE_SECONDS = 3.0
# The time for one search. A slow test gets that of several runs instead, up to the deadline.
_SECONDS = 15.0
_SLOW_RUNS = 10


class Search(Struct):
    # The first breakage that made each check fail.
    caught: dict[int, Breakage] = {}
    unnoticed: list[Breakage] = []
    tried: int = 0


def ranked(breakages: Iterable[Breakage], direct: Collection[str]) -> tuple[Breakage, ...]:
    """Takes the functions in turn, those that the test calls itself twice as often, and coarse changes first."""
    turns: Counter[tuple[str, str]] = Counter()
    order = {}
    for breakage in sorted(breakages, key=lambda breakage: breakage.subtlety):
        turns[breakage.path, breakage.function] += 1
        turn = turns[breakage.path, breakage.function] + breakage.subtlety
        order[breakage] = turn if breakage.function.rpartition(".")[2] in direct else 2 * turn + 2
    return tuple(sorted(order, key=order.__getitem__))


async def broken_runs(
    runner: Runner, test: TestResult, baseline: Run, breakages: Sequence[Breakage], lenient: bool = False
) -> AsyncIterator[tuple[Breakage, Run]]:
    """Runs the test under each breakage, for as long as the budget lasts."""
    deadline = time.monotonic() + min(runner.options.timeout, max(_SECONDS, _SLOW_RUNS * baseline.seconds))
    for breakage in sorted(breakages, key=runner.fruitless.__contains__)[:_MAX_BREAKAGES]:
        if time.monotonic() > deadline:
            return
        run = await runner.run(test, breakage, lenient=lenient)
        yield replace(breakage, gave=run.gave), run


async def search(runner: Runner, test: TestResult, observation: Observation, wanted: Collection[int]) -> Search:
    """Stops when every check in `wanted` has failed, or any check at all if it is empty."""
    found, patience, seconds = Search(), _FIRST_PATIENCE, math.inf
    async for breakage, run in broken_runs(runner, test, observation.run, observation.breakages):
        found.tried += run.outcome != "unchanged"
        patience, seconds = patience - 1, seconds - run.seconds
        news = _failed_checks(test, run, observation) - found.caught.keys()
        if run.outcome == "passed":
            found.unnoticed.append(breakage)
        elif news and await _is_to_blame(runner, test, breakage, run):
            found.caught |= dict.fromkeys(news, breakage)
            patience, seconds = _PATIENCE, _PATIENCE_SECONDS
        is_done = found.caught and found.caught.keys() >= set(wanted)
        if is_done or patience == 0 or seconds < observation.run.seconds:
            break
    return found


async def find_breakage(runner: Runner, test: TestResult, checks: Collection[int] | None = None) -> Breakage | None:
    """One that makes a check of the test fail; with `checks`, one of those and no other."""
    await runner.scratch.restore()
    observation = await runner.observe(test)
    if observation.run.outcome != "passed":
        return None
    async for breakage, run in broken_runs(runner, test, observation.run, observation.breakages):
        failed = _failed_checks(test, run, observation) - {UNLISTED_CHECK}
        if failed and (checks is None or failed <= set(checks)) and await _is_to_blame(runner, test, breakage, run):
            return breakage
    return None


def _failed_checks(test: TestResult, run: Run, observation: Observation) -> frozenset[int]:
    """Less those that are known to be dead, and those that are meant to fail, as in a test of error handling."""
    dead = {index for index, check in enumerate(test.checks) if not check.live}
    return run.failed - dead - observation.run.failed if run.outcome == "failed" else frozenset()


async def _is_to_blame(runner: Runner, test: TestResult, breakage: Breakage, run: Run) -> bool:
    """A flaky test, or a file that an earlier breakage deleted, would fail the unbroken code as well."""
    if (await runner.run(test)).outcome == "passed":
        return True
    await runner.scratch.restore()
    again = await runner.run(test, breakage)
    await runner.scratch.restore()
    return again.failed == run.failed and (await runner.run(test)).outcome == "passed"
