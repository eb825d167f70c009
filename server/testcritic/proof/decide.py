"""Settles one test's verdict from what its runs show. Written once, for every language."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct

from testcritic.analysis.outline.steps import routes_to_checks
from testcritic.project.settings.naming import option
from testcritic.proof.dead import DeadCheckSearch
from testcritic.proof.evidence import Evidence
from testcritic.proof.findings import with_dead_checks
from testcritic.proof.pointer import settle
from testcritic.proof.reach import was_evaluated
from testcritic.proof.read_files import emptied_files
from testcritic.proof.records import Observation, Run, explained
from testcritic.proof.runner import Runner
from testcritic.proof.search import Search, search
from testcritic.proof.weak.blind import Blind
from testcritic.proof.weak.evaded import Evaded
from testcritic.proof.weak.idle import Idle
from testcritic.proof.weak.sign import Weakness
from testcritic.results.types import TestResult
from testcritic.results.verdict import Cause, Judgement

# For a test that cannot fail, only an example is wanted.
_EXAMPLES = 4
_SIGNS: tuple[type[Idle | Blind | Evaded], ...] = (Idle, Blind, Evaded)


class Decision(Struct, frozen=True):
    test: TestResult
    # The same without the values that the runs saw, for the cache. None where the next run may well differ.
    to_keep: TestResult | None = None


async def decide(runner: Runner, test: TestResult, is_shared: bool) -> Decision:
    """`is_shared` says that other classes inherit the same test."""
    observation = await runner.observe(test)
    if observation.run.outcome == "failed" and runner.scratch.may_be_damaged:
        await runner.scratch.restore()
        observation = await runner.observe(test)
    baseline = observation.run
    if baseline.outcome != "passed":
        return Decision(await _not_passing(runner, test, baseline))
    if test.cause != "opaque" and not any(check.live for check in test.checks):
        idle = test.judged(proof=Judgement(evidence=("It passes, and has no check that could be made to fail.",)))
        return Decision(idle, idle)

    dead_checks = await DeadCheckSearch(runner, test, observation, is_shared).dead_checks()
    if dead_checks and baseline.hindrances:
        # Code that cannot reach its server may well return nothing, and so leave a sound check unreached.
        detail = f"A check looks dead, but may not be. {explained(baseline.hindrances)}"
        return Decision(unjudged(test, "inconclusive", detail))
    test = with_dead_checks(test, dead_checks, runner.source)
    settlement = await settle(runner, test, observation)
    if dead_checks and not any(check.live for check in test.checks):
        found, weakness = await search(runner, test, baseline, observation.mutations[:_EXAMPLES], ()), None
    else:
        found, weakness = await _search_all(runner, test, observation)
    evidence = Evidence(runner, test, observation, dead_checks, found, weakness, settlement)
    is_repeatable = not baseline.hindrances and (found.caught or found.stopped != "time")
    return Decision(evidence.judged(), evidence.for_keeping().judged() if is_repeatable else None)


async def _search_all(runner: Runner, test: TestResult, observation: Observation) -> tuple[Search, Weakness | None]:
    evaluated = _evaluated(test, observation)
    wanted = [index for index in evaluated if not test.checks[index].excused]
    # A check that narrows a type is only the way to the others, unless there are none.
    weighed = [index for index in evaluated if index in wanted or test.checks[index].guard or not wanted]
    # What was skipped, hindered or cannot be read may hold the check that matters.
    is_unseen = observation.partial or observation.unbreakable or observation.run.hindrances or test.cause == "opaque"
    is_unseen = is_unseen or any(check.kind == "implicit" and check.live for check in test.checks)
    signs = [sign(test, observation, weighed) for sign in _SIGNS] if weighed and not is_unseen else []
    is_thorough = any(sign.needs_every_breakage for sign in signs)
    found = await search(runner, test, observation.run, observation.mutations, None if is_thorough else wanted)
    again = await runner.run(test) if is_thorough else observation.run
    weakness = next(filter(None, (sign.find(found.trials, again) for sign in signs)), None)
    if not (found.caught or weakness):
        found = found.then(await search(runner, test, observation.run, runner.last_resorts(test), wanted))
    if not (found.caught or weakness):
        found = found.then(await search(runner, test, observation.run, await emptied_files(runner, test), wanted))
    return found, weakness


def unjudged(test: TestResult, cause: Cause, detail: str) -> TestResult:
    return test.judged(proof=Judgement("unjudged", cause, detail))


async def _not_passing(runner: Runner, test: TestResult, run: Run) -> TestResult:
    hindered = explained(run.hindrances)
    if run.outcome == "skipped":
        detail = f"It is skipped here: {run.detail}" if run.detail else "It is skipped here."
        return unjudged(test, "skipped", f"{hindered} {detail}".strip())
    if run.outcome == "missing":
        return unjudged(test, "run_failed", f"{run.detail} Check that the project's own runner finds it.")
    if run.outcome == "timed_out":
        seconds = runner.options.timeout
        detail = f"It did not finish in {seconds:g} s. {hindered or '`testcritic prove --timeout` can allow more.'}"
        return unjudged(test, "run_failed", detail)
    plain = await runner.run_untouched(test)
    if plain.outcome == "passed":
        detail = "It failed while traced and passed without. It is flaky, or it measures time, memory or the stack."
        return unjudged(test, "inconclusive", detail)
    cure = hindered or _cure_for_failure(await asyncio.to_thread(runner.scratch.removed_variables_in_use))
    detail = f"It fails on unbroken code, run alone in a scratch copy. {cure} {plain.detail or run.detail}"
    return unjudged(test, "run_failed", detail)


def _cure_for_failure(removed: Sequence[str]) -> str:
    if not removed:
        return "Make it pass first."
    flags = " ".join(option("allow_env", name) for name in removed)
    return f"`prove` removes {', '.join(removed)}, which the project names. If the test needs that, pass {flags}."


def _evaluated(test: TestResult, observation: Observation) -> list[int]:
    routes, run = routes_to_checks(observation.body), observation.run
    return [
        index
        for index, check in enumerate(test.checks)
        if check.live and index not in run.failed
        if index not in routes or was_evaluated(routes[index], check, run.ran)
    ]
