"""Proves the chosen tests of one file, with one runner."""

import os
from collections import Counter
from collections.abc import AsyncGenerator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from testcritic.proof import stored
from testcritic.proof.decide import decide, unjudged
from testcritic.proof.options import ProofError, ProofOptions
from testcritic.proof.runner import open_runner
from testcritic.source import Source
from testcritic.verdicts import TestResult

if TYPE_CHECKING:
    from testcritic.cache import Store


async def prove_tests(
    source: Source, listed: Sequence[TestResult], chosen: Sequence[TestResult], options: ProofOptions, store: "Store"
) -> AsyncGenerator[TestResult, None]:
    """Yields a result for each of `chosen`."""
    for test in chosen:
        if test.cause == "skipped":
            yield test
    runnable = [test for test in chosen if test.cause != "skipped"]
    if not runnable:
        return
    heirs = Counter(test.home.span if test.home else test.span for test in listed)
    done = 0
    try:
        async with open_runner(source, runnable, options) as runner:
            scratch = runner.scratch
            # Of the copy, which is what ran even if the user has saved an edit since.
            digest = cache(lambda file: stored.digest_of(os.path.join(scratch.copy, file)))
            for test in runnable:
                decision = await decide(runner, test, is_shared=test.home is not None or heirs[test.span] > 1)
                files = {os.path.join(scratch.root, file): digest(file) for file in decision.files}
                stored.save(store, source, decision.test, decision.live, files)
                done += 1
                yield decision.test
    except Exception as error:  # One odd file must not cost the results of the others.
        for test in runnable[done:]:
            yield unjudged(test, "run_failed", _describe(error))


def _describe(error: Exception) -> str:
    if isinstance(error, ProofError):
        return str(error)
    if isinstance(error, OSError):
        return f"The scratch copy failed: {error}. Check the cache folder, and try again."
    return f"testcritic failed on this file ({error!r}). Please report this bug."
