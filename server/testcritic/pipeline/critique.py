"""Puts many files before the critic. The pool prepares the questions, and one process asks them."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import aclosing, closing
from functools import cache
from typing import TypeVar

from msgspec import Struct, field

from testcritic.critic.critic import Critic
from testcritic.critic.opinions import Counters, Failure
from testcritic.critic.plan import Plan, make_plan
from testcritic.languages import Sources
from testcritic.pipeline.batch import Advance, lost
from testcritic.pipeline.policy import apply_policy
from testcritic.pipeline.pool import run_each
from testcritic.pipeline.review import analyse_path
from testcritic.project.discovery import Target
from testcritic.project.settings import Settings
from testcritic.project.withholding import Withholding
from testcritic.proof.prover import clear_proven
from testcritic.results.types import FileResult, Usage
from testcritic.store.store import Store

_TICK_SECONDS = 0.2
# Each process of the pool reads the rules once, and not once for each file.
_withholding = cache(Withholding)

Planned = tuple[Target, Plan]
Result = TypeVar("Result")


class Critique(Struct, frozen=True):
    # By path.
    results: dict[str, FileResult]
    usage: Usage = Usage()
    counters: Counters = field(default_factory=Counters)
    unmetered_calls: int = 0
    plans: Sequence[Plan] = ()


def prepare_plans(
    targets: Sequence[Target], only: Mapping[str, Collection[str]] | None, advance: Advance, jobs: int | None = None
) -> list[Planned]:
    """Analyses each file. `only` holds the ids of the tests to ask about, by path."""
    plans = {}
    _withholding.cache_clear()
    for target, plan in run_each(_plan, targets, jobs):
        plan = plan or Plan(lost(target))
        plans[target.path] = plan if only is None else plan.narrowed(only[target.path])
        advance(1)
    return [(target, plans[target.path]) for target in targets]


def lasting_failure(settings: Settings) -> Failure | None:
    """Why no test can get an opinion, from the model or from the cache, if that is certain before any is prepared."""
    return _with_critic(settings, lambda critic, _: critic.lasting_failure())


def critique(plans: Sequence[Planned], advance: Advance, warn: Callable[[str], None]) -> Critique:
    """`advance` hears of each settled question, and is called with 0 while the model thinks."""

    async def review_all(critic: Critic, store: Store) -> Critique:
        ticker = asyncio.create_task(_tick(advance))
        try:
            estimate = await critic.estimate(plan for _, plan in plans)
            if estimate.over_budget:
                warn(estimate.warning)
            results = await asyncio.gather(*(_review(critic, store, *planned, advance) for planned in plans))
        finally:
            ticker.cancel()
        by_path = {result.path: result for result in results}
        return Critique(by_path, critic.usage, critic.counters, critic.unmetered_calls, [plan for _, plan in plans])

    # Only the user sets the model and the cache, so they are the same in every project.
    return _with_critic(plans[0][0].settings, review_all)


def question_count(plan: Plan) -> int:
    return len(plan.questions) + bool(plan.unlisted)


def _with_critic(settings: Settings, work: Callable[[Critic, Store], Awaitable[Result]]) -> Result:
    async def working(store: Store) -> Result:
        async with aclosing(Critic(settings.model, store)) as critic:
            return await work(critic, store)

    with closing(Store(settings.cache_dir if settings.use_cache else None)) as store:
        return asyncio.run(working(store))


def _plan(target: Target) -> Plan:
    return make_plan(analyse_path(target.path, target.settings), withholding=_withholding())


async def _review(critic: Critic, store: Store, target: Target, plan: Plan, advance: Advance) -> FileResult:
    done = 0

    def advance_to(count: int) -> None:
        nonlocal done
        advance(count - done)
        done = count

    result = await critic.review(plan, lambda progress: advance_to(progress.done))
    advance_to(question_count(plan))
    if not any(finding.basis == "model" for finding in result.all_findings()):
        return result
    source = Sources()[target.path]
    return apply_policy(source, clear_proven(result, source, store), target.settings)


async def _tick(advance: Advance) -> None:
    while True:
        await asyncio.sleep(_TICK_SECONDS)
        advance(0)
