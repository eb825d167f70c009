"""Narrows a run to one shard, and says so when nothing is left."""

import os
from collections.abc import Sequence

from testcritic.discovery import Target
from testcritic.paths import relative_path


def in_shard(targets: Sequence[Target], index: int, count: int) -> list[Target]:
    """By a hash of the path within its project, so that a file stays in its shard, whose cache stays warm."""
    from zlib import crc32

    def shard_of(target: Target) -> int:
        return crc32(os.fsencode(relative_path(target.path, target.settings.project.root))) % count + 1

    return [target for target in targets if shard_of(target) == index]


def no_files_note(paths: Sequence[str]) -> str:
    where = ", ".join(paths) if len(paths) <= 3 else f"the {len(paths)} paths given"
    return (
        f"No test files found in {'this folder' if where == '.' else where}. "
        "testcritic looks for the names that pytest, `go test` and Jest look for; name a file to have it read anyway."
    )
