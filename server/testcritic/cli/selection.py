"""Narrows a run to one shard, and tells a search that found nothing from a clean one."""

import os
from collections.abc import Iterable, Sequence

from testcritic.base.paths import relative_path
from testcritic.cli.terminal import shown_path
from testcritic.project.discovery import Target
from testcritic.results.types import FileResult

_NAMED = 5


def in_shard(targets: Sequence[Target], index: int, count: int) -> list[Target]:
    """By a hash of the path within its project, so that a file stays in its shard, whose cache stays warm."""
    from zlib import crc32

    def shard_of(target: Target) -> int:
        return crc32(os.fsencode(relative_path(target.path, target.settings.project.root))) % count + 1

    return [target for target in targets if shard_of(target) == index]


def search_problem(paths: Sequence[str], files: Iterable[FileResult]) -> str | None:
    """The `Report.problem` of a search that found no test. `files` are all that it found, before any narrowing."""
    empty = []
    for file in files:
        if file.tests or file.findings or file.suppressed or not file.listed:
            return None
        empty.append(file.path)
    where = _some(map(os.path.abspath, paths))
    if not empty:
        return (
            f"No test files found in {where}. testcritic looks for the names that the test runners look for. "
            "Check the path and the `exclude` setting, or name a file to have it read anyway."
        )
    return (
        f"No tests found in {where}: there is none in {_some(map(shown_path, empty))}. "
        "Check the path, and that the tests are named as their runner expects."
    )


def _some(paths: Iterable[str]) -> str:
    names = list(paths)
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")
