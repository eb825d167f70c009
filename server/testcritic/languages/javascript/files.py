"""Finds and parses the other files of a project, and keeps them until they change."""

import os
from collections.abc import Iterator

from testcritic.base.source import Source
from testcritic.languages.javascript.parsing import BadSyntax, Parsers
from testcritic.languages.javascript.scopes import Module
from testcritic.languages.javascript.spec import SPEC

SUFFIXES = SPEC.suffixes
# TypeScript imports a file by the name that it will have when compiled.
_SOURCE_SUFFIXES = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
# A larger file is a bundle.
_MAX_IMPORTED_BYTES = 500_000
_MAX_KEPT_FILES = 400

_Stamp = tuple[int, int, int] | None


def import_candidates(place: str) -> Iterator[str]:
    base = os.path.normpath(place)
    stem, suffix = os.path.splitext(base)
    if not place.endswith(("/", ".")):
        if suffix in (*SUFFIXES, ".json"):
            yield base
        yield from (stem + other for other in _SOURCE_SUFFIXES.get(suffix, ()))
        yield from (base + other for other in SUFFIXES)
    yield from (os.path.join(base, "index" + other) for other in SUFFIXES)


class Files:
    def __init__(self) -> None:
        self._parsers = Parsers()
        self._sources: dict[str, tuple[_Stamp, Source | None]] = {}
        self._modules: dict[str, Module | None] = {}

    def parse(self, source: Source) -> Module:
        """Raises `BadSyntax`."""
        data = source.text.encode(errors="replace")
        return Module(source, data, self._parsers.parse(source.path, data))

    def source(self, path: str) -> Source | None:
        if path not in self._sources:
            if len(self._sources) >= _MAX_KEPT_FILES:
                self._forget(next(iter(self._sources)))
            stamp = _stamp(path)
            self._sources[path] = stamp, _read(path) if stamp and stamp[0] <= _MAX_IMPORTED_BYTES else None
        return self._sources[path][1]

    def module(self, path: str) -> Module | None:
        """None for a file that cannot be read or parsed."""
        if path not in self._modules:
            source = self.source(path)
            try:
                self._modules[path] = self.parse(source) if source and path.endswith(SUFFIXES) else None
            except BadSyntax:
                self._modules[path] = None
        return self._modules[path]

    def refresh(self) -> None:
        for path in [path for path, (stamp, _) in self._sources.items() if stamp != _stamp(path)]:
            self._forget(path)

    def _forget(self, path: str) -> None:
        del self._sources[path]
        self._modules.pop(path, None)


def _stamp(path: str) -> _Stamp:
    if not os.path.isfile(path):
        return None
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _read(path: str) -> Source | None:
    try:
        return SPEC.read(path)
    except (OSError, UnicodeError):
        return None
