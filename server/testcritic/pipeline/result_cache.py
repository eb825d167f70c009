"""Keeps each file's analysis for as long as nothing that it rests on has changed.

Validity is by content, never by a time stamp, so the cache survives a fresh checkout in CI.
"""

import os
import stat
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha1

from msgspec import DecodeError, Raw, Struct, msgpack

from testcritic.languages import LANGUAGE_BY_SUFFIX
from testcritic.pipeline.review import MAX_FILE_BYTES
from testcritic.project.discovery import Target
from testcritic.results.types import FileResult
from testcritic.store.sqlite import Database

# File systems stamp changes from a clock that lags by up to a tick.
_CLOCK_TICK_NS = 10_000_000
_GO_VARIABLES = ("GOROOT", "GOOS", "GOARCH", "GOFLAGS", "GOEXPERIMENT", "GOWORK", "CGO_ENABLED")


class _Entry(Struct, array_like=True):
    digest: bytes
    result: Raw


class ResultCache:
    """For one run: it reads each file at most once."""

    def __init__(self, directory: str) -> None:
        self._database = Database(os.path.join(directory, "results.sqlite"))
        self._opened_ns = time.time_ns()
        self._digests = _Digests()

    def recall(self, targets: Sequence[Target]) -> dict[str, FileResult]:
        """The results that still hold, by path."""
        stored = self._database.get_many(target.path for target in targets)
        # A connection must not be open across a fork.
        self._database.close()
        valid = {}
        for target in targets:
            if target.path in stored:
                with suppress(DecodeError):
                    entry = msgpack.decode(stored[target.path], type=_Entry)
                    result = msgpack.decode(entry.result, type=FileResult)
                    if entry.digest == self._digest(target, result):
                        valid[target.path] = result
        return valid

    def keep(self, analysed: Iterable[tuple[Target, FileResult, bytes]]) -> None:
        """Each result comes with its encoding. Failures are not kept, since they may lie with the machine."""
        is_settled = cache(self._is_settled)
        entries = {}
        for target, result, encoded in analysed:
            if result.was_read:
                digest = self._digest(target, result)
                if all(map(is_settled, (target.path, *result.dependencies))):
                    entries[target.path] = msgpack.encode(_Entry(digest, Raw(encoded)))
        self._database.put_many(entries)
        self._database.close()

    def _digest(self, target: Target, result: FileResult) -> bytes:
        settings = target.settings
        policy = (settings.project, settings.select, settings.ignore, settings.severity)
        contents = map(self._digests.__getitem__, (target.path, *result.dependencies))
        return _hash(b"".join((_tools_digest(LANGUAGE_BY_SUFFIX.get(_suffix(target))), _hash_of(policy), *contents)))

    def _is_settled(self, path: str) -> bool:
        """False for what changed during the run: the analysis and the digest may have seen different contents."""
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return self._digests[path] == _ABSENT
        return status.st_ctime_ns < self._opened_ns - _CLOCK_TICK_NS


class _Digests(dict[str, bytes]):
    def __missing__(self, path: str) -> bytes:
        digest = self[path] = _content_digest(path)
        return digest


def _hash(data: bytes) -> bytes:
    return sha1(data, usedforsecurity=False).digest()


def _hash_of(value: object) -> bytes:
    return _hash(ascii(value).encode())


_ABSENT = _hash_of(FileNotFoundError)


def _content_digest(path: str) -> bytes:
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            return _hash_of(sorted(name for name in os.listdir(path) if name != "__pycache__"))
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
            return _hash_of((status.st_mode, status.st_size, status.st_mtime_ns))
        with open(path, "rb", buffering=0) as file:
            return _hash(file.read())
    except PermissionError:
        return _hash_of(PermissionError)
    except (OSError, ValueError):
        return _ABSENT


def _suffix(target: Target) -> str:
    return target.path[target.path.rfind(".") :]


@cache
def _tools_digest(language: str | None) -> bytes:
    """Covers the programs that judge a file of this language."""
    if language == "go":
        from shutil import which

        go = os.path.realpath(which("go") or "go")
        version = _content_digest(os.path.join(os.path.dirname(os.path.dirname(go)), "VERSION"))
        return _hash_of((_own_digest(), go, version, [os.environ.get(name) for name in _GO_VARIABLES]))
    if language == "javascript":
        return _hash_of((_own_digest(), _installed_grammars()))
    return _own_digest()


@cache
def _own_digest() -> bytes:
    """Of testcritic's source and not its version number, which an install from git does not change."""
    contents = []
    for folder, subfolders, names in os.walk(os.path.dirname(os.path.dirname(__file__))):
        # These only show results.
        subfolders[:] = sorted(set(subfolders) - {"__pycache__", "bench", "cli", "lsp", "providers"})
        contents += [_content_digest(os.path.join(folder, name)) for name in sorted(names)]
    return _hash_of((sys.version, sys.platform, contents))


def _installed_grammars() -> list[str]:
    """The names of their `.dist-info` folders hold the versions, at a fraction of `importlib.metadata`'s cost."""
    folders = filter(os.path.isdir, sys.path)
    with suppress(OSError):
        return sorted(name for folder in folders for name in os.listdir(folder) if name.startswith("tree_sitter"))
    return []
