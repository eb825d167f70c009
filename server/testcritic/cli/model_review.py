"""The part of `check` that asks the model."""

import gc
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
    with ProgressBar("Asking the model", total) as bar:
        return critique(plans, bar.advance, say)
