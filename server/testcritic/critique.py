"""Puts many files before the critic. The pool prepares the questions, and one process asks them."""

import asyncio
import os
from collections.abc import Callable, Collection, Mapping, Sequence

from msgspec.structs import replace

from testcritic.batch import Advance, lost
from testcritic.cache import Store
from testcritic.critic.critic import Critic
from testcritic.critic.merge import merge
from testcritic.critic.opinions import Failure
from testcritic.critic.plan import Plan, make_plan
from testcritic.discovery import Target
from testcritic.files import Sources
from testcritic.paths import is_inside, repository_root
from testcritic.policy import apply_policy
from testcritic.pool import run_each
from testcritic.proof.prover import clear_proven
from testcritic.review import analyse_path, describe_failure
from testcritic.verdicts import FileResult, Usage

_TICK_SECONDS = 0.2
_LINKED_OUTSIDE = Failure(
    "model_unavailable",
    "The file is a link to somewhere outside the project, so it is not sent to the model. Name its real path.",
)

Planned = tuple[Target, Plan]


def prepare_plans(
    targets: Sequence[Target], only: Mapping[str, Collection[str]] | None, advance: Advance, jobs: int | None = None
) -> list[Planned]:
    """Analyses each file. `only` holds the ids of the tests to ask about, by path."""
    plans = {}
    for target, plan in run_each(_plan, targets, jobs):
        plan = plan or Plan(lost(target))
        plans[target.path] = plan if only is None else plan.narrowed(only[target.path])
        advance(1)
    return [(target, plans[target.path]) for target in targets]


def critique(
    plans: Sequence[Planned], advance: Advance, warn: Callable[[str], None]
) -> tuple[dict[str, FileResult], Usage]:
    """The results by path. `advance` hears of each settled question, and is called with 0 while the model thinks."""
    # Only the user sets the model and the cache, so they are the same in every project.
    settings = plans[0][0].settings
    store = Store(settings.cache_dir if settings.use_cache else None)

    async def review_all() -> tuple[dict[str, FileResult], Usage]:
        critic = Critic(settings.model, store)
        ticker = asyncio.create_task(_tick(advance))
        try:
            estimate = await critic.estimate(plan for _, plan in plans)
            if estimate.over_budget:
                warn(estimate.warning)
            results = await asyncio.gather(*(_review(critic, store, *planned, advance) for planned in plans))
            return {result.path: result for result in results}, critic.usage
        finally:
            ticker.cancel()
            await critic.aclose()

    try:
        return asyncio.run(review_all())
    finally:
        store.close()


def question_count(plan: Plan) -> int:
    return len(plan.questions) + bool(plan.unlisted)


def _plan(target: Target) -> Plan:
    analysed = analyse_path(target.path, target.settings)
    try:
        plan = make_plan(analysed)
    except Exception as error:
        # What analysis found still stands.
        return Plan(replace(analysed.result, listed=False, problem=describe_failure(error)))
    root = target.settings.project.root
    if is_inside(os.path.realpath(target.path), os.path.realpath(repository_root(root) or root)):
        return plan
    return Plan(merge(plan.result, ((question, _LINKED_OUTSIDE) for question in plan.questions)))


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
