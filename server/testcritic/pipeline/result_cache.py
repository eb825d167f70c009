"""Keeps each file's analysis for as long as nothing that it rests on has changed.

Validity is by content, so the cache survives a fresh checkout in CI. Time stamps only spare reading it.
"""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from time import time_ns
from typing import Generic, Protocol, TypeVar

from msgspec import DecodeError, Raw, Struct, msgpack

from testcritic.base.disk import ABSENT, content_digest, digest, digest_of_value, stamp_of, status_of
from testcritic.ir.spec import LanguageSpec
from testcritic.languages import spec_for
from testcritic.project.discovery import Target
from testcritic.store.sqlite import Database

# File systems stamp changes from a clock that lags by up to a tick.
CLOCK_TICK_NS = 10_000_000
# On the coarsest of them, two changes this far apart can get one stamp.
_COARSEST_TICK_NS = 2_000_000_000

# Gives something that changes when the path's content does.
_State = Callable[[str], bytes]


class _Entry(Struct, array_like=True):
    by_stamps: bytes
    by_content: bytes
    result: Raw


class Keepable(Protocol):
    @property
    def dependencies(self) -> Sequence[str]: ...

    @property
    def was_read(self) -> bool: ...


T = TypeVar("T", bound=Keepable)


class ResultCache(Generic[T]):
    """For one run: it reads each file at most once."""

    def __init__(self, directory: str, name: str, kind: type[T]) -> None:
        self._kind = kind
        self._database = Database(os.path.join(directory, f"{name}.sqlite"))
        self._opened_ns = time_ns()
        self._content_digest, self._stamp = cache(content_digest), cache(self._read_stamp)
        self._own_digest = cache(_own_digest)

    def recall(self, targets: Sequence[Target]) -> dict[str, T]:
        """The results that still hold, by path."""
        stored = self._database.get_many(target.path for target in targets)
        valid, restamped = {}, {}
        for target in targets:
            if target.path in stored:
                with suppress(DecodeError):
                    entry = msgpack.decode(stored[target.path], type=_Entry)
                    result = msgpack.decode(entry.result, type=self._kind)
                    if entry.by_stamps == (by_stamps := self._digest(target, result, self._stamp)):
                        valid[target.path] = result
                    elif entry.by_content == self._digest(target, result, self._content_digest):
                        valid[target.path] = result
                        restamped[target.path] = msgpack.encode(_Entry(by_stamps, entry.by_content, entry.result))
        self._database.put_many(restamped)
        # A connection must not be open across a fork.
        self._database.close()
        return valid

    def keep(self, analysed: Iterable[tuple[Target, T, bytes]]) -> None:
        """Each result comes with its encoding. Failures are not kept, since they may lie with the machine."""
        is_settled = cache(self._is_settled)
        entries = {}
        for target, result, encoded in analysed:
            if result.was_read:
                by_stamps = self._digest(target, result, self._stamp)
                by_content = self._digest(target, result, self._content_digest)
                if all(map(is_settled, (target.path, *result.dependencies))):
                    entries[target.path] = msgpack.encode(_Entry(by_stamps, by_content, Raw(encoded)))
        self._database.put_many(entries)
        self._database.close()

    def _digest(self, target: Target, result: T, state: _State) -> bytes:
        settings = target.settings
        policy = (settings.project, settings.select, settings.ignore, settings.severity)
        tools = (self._own_digest(state), _tools_digest(spec_for(target.path)))
        return digest(b"".join((*tools, digest_of_value(policy), *map(state, (target.path, *result.dependencies)))))

    def _read_stamp(self, path: str) -> bytes:
        """That of a file which has only just changed holds for this run alone."""
        if (status := status_of(path)) is None:
            return ABSENT
        is_recent = max(status.st_mtime_ns, status.st_ctime_ns) > self._opened_ns - _COARSEST_TICK_NS
        return msgpack.encode(self._opened_ns if is_recent else (str(status.st_ino), stamp_of(status)))

    def _is_settled(self, path: str) -> bool:
        """False for what changed during the run: the analysis and the digest may have seen different contents."""
        status = status_of(path)
        if status is None:
            return self._content_digest(path) == ABSENT
        return status.st_ctime_ns < self._opened_ns - CLOCK_TICK_NS


@cache
def _tools_digest(spec: LanguageSpec) -> bytes:
    """Covers the other programs that judge a file of this language."""
    return digest_of_value(spec.tool_state())


def _own_digest(state: _State) -> bytes:
    """Of testcritic's source and not its version number, which an install from git does not change."""
    contents = []
    for folder, subfolders, names in os.walk(os.path.dirname(os.path.dirname(__file__))):
        # These only show results.
        subfolders[:] = sorted(set(subfolders) - {"__pycache__", "bench", "cli", "lsp", "providers"})
        contents += [state(os.path.join(folder, name)) for name in sorted(names)]
    return digest_of_value((sys.version, sys.platform, contents))
