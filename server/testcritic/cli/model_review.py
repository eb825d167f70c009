"""The part of `check` that asks the model."""

import gc
import logging
from collections.abc import Collection, Mapping, Sequence

from testcritic.cli.progress import ProgressBar
from testcritic.cli.terminal import say
from testcritic.critique import critique, prepare_plans, question_count
from testcritic.discovery import Target
from testcritic.verdicts import FileResult, Usage


def ask_model(
    targets: Sequence[Target], chosen: Mapping[str, Collection[str]] | None, jobs: int | None
) -> tuple[Mapping[str, FileResult], Usage]:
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


class _PlainHandler(logging.Handler):
    """The log quotes replies that could not be read."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
