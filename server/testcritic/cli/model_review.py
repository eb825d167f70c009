"""The part of `check` that asks the model."""

import gc
import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from testcritic.base.wording import counted
from testcritic.cli.progress import ProgressBar
from testcritic.cli.terminal import say
from testcritic.critic.merge import with_failure
from testcritic.critic.opinions import Withheld
from testcritic.pipeline.critique import Critique, critique, lasting_failure, prepare_plans, question_count
from testcritic.project.discovery import Target
from testcritic.project.withholding import Withholding
from testcritic.results.types import FileResult

# From this many files on, preparing questions for a model that is not there would be a noticeable wait.
MANY_FILES = 10
_NAMED_FILES = 3


def ask_model(
    targets: Sequence[Target],
    chosen: Mapping[str, Collection[str]] | None,
    analyse: Callable[[], list[FileResult]],
    jobs: int | None,
) -> Critique:
    """`chosen` holds the ids of the tests to ask about, by path. `analyse` gives the results without the model."""
    failed: dict[str, FileResult] = {}
    if len(targets) >= MANY_FILES and (failure := lasting_failure(targets[0].settings)):
        files, withholding = {file.path: file for file in analyse()}, Withholding()
        paths = (target.path for target in targets if not withholding.reason(target.path, target.path))
        failed = {path: with_failure(files[path], failure, chosen[path] if chosen else None) for path in paths}
    left = [target for target in targets if target.path not in failed]
    done = _ask(left, chosen, jobs) if left else Critique({})
    return replace(done, results=done.results | failed)


def _ask(targets: Sequence[Target], chosen: Mapping[str, Collection[str]] | None, jobs: int | None) -> Critique:
    with ProgressBar("Preparing questions", len(targets)) as bar:
        plans = prepare_plans(targets, chosen, bar.advance, jobs)
    # Asking can take hours, and makes cycles.
    gc.freeze()
    gc.enable()
    total = sum(question_count(plan) for _, plan in plans)
    logger, handler = logging.getLogger("testcritic"), _PlainHandler()
    logger.addHandler(handler)
    try:
        with ProgressBar("Asking the model", total) as bar:
            return critique(plans, bar.advance, say)
    finally:
        logger.removeHandler(handler)


def notes_on(done: Critique) -> Iterator[str]:
    questions = [question for plan in done.plans for question in plan.questions]
    if unread := [one.withheld.reason for one in questions if isinstance(one.withheld, Withheld)]:
        yield f"Only analysis read {counted(len(unread), 'test')} that the model may not see: {_some(unread)}."
    if partial := [one.unseen for one in questions if one.unseen]:
        unseen = _some([reason for reasons in partial for reason in reasons])
        yield f"The model cannot flag {counted(len(partial), 'test')}, since code behind each is withheld: {unseen}."
    if done.counters.cached:
        yield f"The model's opinion of {counted(done.counters.cached, 'test')} came from the cache."
    if done.counters.withdrawn:
        yield f"The model withdrew {counted(done.counters.withdrawn, 'flag')} when it was asked again."
    if done.unmetered_calls:
        yield f"The token counts leave out {counted(done.unmetered_calls, 'call')} for which the server gave none."


def _some(reasons: list[str]) -> str:
    distinct = sorted(set(reasons))
    more = len(distinct) - _NAMED_FILES
    return "; ".join(distinct[:_NAMED_FILES]) + (f"; and {counted(more, 'more file')}" if more > 0 else "")


class _PlainHandler(logging.Handler):
    """The log quotes replies that could not be read."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
