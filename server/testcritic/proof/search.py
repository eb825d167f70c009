"""Breaks the code that a test executed, until its checks notice."""

import math
import time
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from testcritic.proof.records import UNLISTED_CHECK, Mutation, Observation, Run
from testcritic.proof.runner import Runner
from testcritic.results.types import TestResult

_MAX_MUTATIONS = 300
# A check that can fail mostly does so within a few mutations, so a search gives up long before that.
_FIRST_PATIENCE = 80
# Once a check is live the verdict is settled, and the others get this many more tries after each success,
# or fewer if they take longer than this.
_PATIENCE = 15
_PATIENCE_SECONDS = 3.0
# The time for one search. A slow test gets that of several runs instead, up to the deadline.
_SECONDS = 15.0
_SLOW_RUNS = 10


class Search(Struct):
    # The first mutation that made each check fail.
    caught: dict[int, Mutation] = {}
    unnoticed: list[Mutation] = []
    tried: int = 0


def ranked(mutations: Iterable[Mutation], direct: Collection[str]) -> tuple[Mutation, ...]:
    """Takes the functions in turn, those that the test calls itself twice as often, and coarse changes first."""
    turns: Counter[tuple[str, str]] = Counter()
    order = {}
    for mutation in sorted(mutations, key=lambda mutation: mutation.subtlety):
        turns[mutation.path, mutation.function] += 1
        turn = turns[mutation.path, mutation.function] + mutation.subtlety
        order[mutation] = turn if mutation.function.rpartition(".")[2] in direct else 2 * turn + 2
    return tuple(sorted(order, key=order.__getitem__))


async def broken_runs(
    runner: Runner, test: TestResult, baseline: Run, mutations: Sequence[Mutation], lenient: bool = False
) -> AsyncIterator[tuple[Mutation, Run]]:
    """Runs the test under each mutation, for as long as the budget lasts."""
    deadline = time.monotonic() + min(runner.options.timeout, max(_SECONDS, _SLOW_RUNS * baseline.seconds))
    for mutation in sorted(mutations, key=runner.fruitless.__contains__)[:_MAX_MUTATIONS]:
        if time.monotonic() > deadline:
            return
        run = await runner.run(test, mutation, lenient=lenient)
        yield replace(mutation, gave=run.gave), run


async def search(runner: Runner, test: TestResult, observation: Observation, wanted: Collection[int]) -> Search:
    """Stops when every check in `wanted` has failed, or any check at all if it is empty."""
    found, patience, seconds = Search(), _FIRST_PATIENCE, math.inf
    async for mutation, run in broken_runs(runner, test, observation.run, observation.mutations):
        found.tried += run.outcome != "unchanged"
        patience, seconds = patience - 1, seconds - run.seconds
        news = _failed_checks(test, run, observation) - found.caught.keys()
        if run.outcome == "passed":
            found.unnoticed.append(mutation)
        elif news and await _is_to_blame(runner, test, mutation, run):
            found.caught |= dict.fromkeys(news, mutation)
            patience, seconds = _PATIENCE, _PATIENCE_SECONDS
        is_done = found.caught and found.caught.keys() >= set(wanted)
        if is_done or patience == 0 or seconds < observation.run.seconds:
            break
    return found


async def find_mutation(runner: Runner, test: TestResult, checks: Collection[int] | None = None) -> Mutation | None:
    """One that makes a check of the test fail; with `checks`, one of those and no other."""
    await runner.scratch.restore()
    observation = await runner.observe(test)
    if observation.run.outcome != "passed":
        return None
    async for mutation, run in broken_runs(runner, test, observation.run, observation.mutations):
        failed = _failed_checks(test, run, observation) - {UNLISTED_CHECK}
        if failed and (checks is None or failed <= set(checks)) and await _is_to_blame(runner, test, mutation, run):
            return mutation
    return None


def _failed_checks(test: TestResult, run: Run, observation: Observation) -> frozenset[int]:
    """Less those that are known to be dead, and those that are meant to fail, as in a test of error handling."""
    dead = {index for index, check in enumerate(test.checks) if not check.live}
    return run.failed - dead - observation.run.failed if run.outcome == "failed" else frozenset()


async def _is_to_blame(runner: Runner, test: TestResult, mutation: Mutation, run: Run) -> bool:
    """A flaky test, or a file that an earlier mutation deleted, would fail the unbroken code as well."""
    if (await runner.run(test)).outcome == "passed":
        return True
    await runner.scratch.restore()
    again = await runner.run(test, mutation)
    await runner.scratch.restore()
    return again.failed == run.failed and (await runner.run(test)).outcome == "passed"
