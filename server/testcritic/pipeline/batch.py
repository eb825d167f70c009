"""The pipeline for many files: the result cache in front, and the process pool behind."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec import msgpack

from testcritic.pipeline.pool import run_each
from testcritic.pipeline.review import analyse_path, list_path, unlisted
from testcritic.project.discovery import Target
from testcritic.results.types import FileResult

if TYPE_CHECKING:
    from testcritic.pipeline.result_cache import ResultCache

# Is told how many more files are done.
Advance = Callable[[int], None]


def analyse_targets(targets: Sequence[Target], advance: Advance, jobs: int | None = None) -> list[FileResult]:
    """One result for each target, in their order."""
    cache = _open_cache(targets)
    results = cache.recall(targets) if cache else {}
    advance(len(results))
    fresh = []
    for target, answer in run_each(_analyse, [target for target in targets if target.path not in results], jobs):
        if isinstance(answer, bytes):
            results[target.path] = msgpack.decode(answer, type=FileResult)
            fresh.append((target, results[target.path], answer))
        else:
            results[target.path] = answer or lost(target)
        advance(1)
    if cache:
        cache.keep(fresh)
    return [results[target.path] for target in targets]


def list_targets(targets: Sequence[Target], jobs: int | None = None) -> list[FileResult]:
    results = {target.path: result or lost(target) for target, result in run_each(_list, targets, jobs)}
    return [results[target.path] for target in targets]


def lost(target: Target) -> FileResult:
    """The result for a file whose worker process died."""
    return unlisted(target.path, "The process that was reading this file died, perhaps for lack of memory. Try again.")


def _open_cache(targets: Sequence[Target]) -> "ResultCache[FileResult] | None":
    """Whoever checks a single file has just changed it, so the cache could only cost time."""
    # Only the user sets the cache, so it is the same in every project.
    if len(targets) < 2 or not targets[0].settings.use_cache:
        return None
    from testcritic.pipeline.result_cache import ResultCache

    return ResultCache(targets[0].settings.cache_dir, "results", FileResult)


def _analyse(target: Target) -> bytes | FileResult:
    """Encoded once, for both the pipe and the cache: that is several times as fast as pickling."""
    result = analyse_path(target.path, target.settings).result
    try:
        return msgpack.encode(result)
    except UnicodeEncodeError:
        # A lone surrogate, as in a file name that is not UTF-8.
        return result


def _list(target: Target) -> FileResult:
    return list_path(target.path, target.settings).result
