"""The part of `check` that asks the model."""

import gc
import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from testcritic.cli.progress import ProgressBar
from testcritic.cli.terminal import counted, say
from testcritic.critic.merge import with_failure
from testcritic.critique import Critique, critique, lasting_failure, prepare_plans, question_count
from testcritic.discovery import Target
from testcritic.verdicts import FileResult

# From this many files on, preparing questions for a model that is not there would be a noticeable wait.
MANY_FILES = 10


def ask_model(
    targets: Sequence[Target],
    chosen: Mapping[str, Collection[str]] | None,
    analyse: Callable[[], list[FileResult]],
    jobs: int | None,
) -> Critique:
    """`chosen` holds the ids of the tests to ask about, by path. `analyse` gives the results without the model."""
    if len(targets) >= MANY_FILES and (failure := lasting_failure(targets[0].settings)):
        files = {file.path: file for file in analyse()}
        paths = (target.path for target in targets)
        return Critique({path: with_failure(files[path], failure, chosen[path] if chosen else None) for path in paths})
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
    if done.counters.cached:
        yield f"The model's opinion of {counted(done.counters.cached, 'test')} came from the cache."
    if done.counters.withdrawn:
        yield f"The model withdrew {counted(done.counters.withdrawn, 'flag')} when it was asked again."
    if done.unmetered_calls:
        yield f"The token counts leave out {counted(done.unmetered_calls, 'call')} for which the server gave none."


class _PlainHandler(logging.Handler):
    """The log quotes replies that could not be read."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
