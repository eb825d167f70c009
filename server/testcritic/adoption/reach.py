"""The test code that a test rests on: its own definition, and each helper and fixture that it reaches."""

import os
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import astuple

from testcritic.base.source import Span
from testcritic.ir.form import Check, Fail, Function, Helper, IfNoOtherCheck, Node
from testcritic.ir.frontend import ListedTest, Listing, Snippet
from testcritic.languages import Sources

_CLOSERS = (")", "]", "}")


class Reach:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._sources = Sources({listing.source.path: listing.source})
        self._helpers: dict[str, tuple[Snippet, list[str]]] = {}

    def of(self, test: ListedTest) -> Iterator[Snippet]:
        # The context has the tables and constants, but stops a few helpers deep, to keep prompts short.
        yield from filter(self._is_test_code, self._listing.context(test))
        waiting = _helpers_of(self._listing.lower(test))
        seen = set()
        while waiting:
            if (key := waiting.pop()) not in seen:
                seen.add(key)
                snippet, called = self._helper(key)
                yield snippet
                waiting += called

    def _is_test_code(self, snippet: Snippet) -> bool:
        """Long tables and automatic fixtures are background to a reader, and so is some of the code under test."""
        is_in_test_file = snippet.path == self._listing.source.path or "test" in os.path.basename(snippet.path)
        return snippet.role in ("test", "helper") or (snippet.role == "background" and is_in_test_file)

    def _helper(self, key: str) -> tuple[Snippet, list[str]]:
        if key not in self._helpers:
            function = self._listing.helper(key)
            self._helpers[key] = self._definition(function), _helpers_of(function)
        return self._helpers[key]

    def _definition(self, function: Function) -> Snippet:
        """The form does not say where a function ends, but its indentation does."""
        path, first = function.path or self._listing.source.path, function.span.line
        lines = self._sources[path].lines
        margin, last = indent_of(self._sources.line(path, first)), first
        for number in range(first + 1, len(lines) + 1):
            line = lines[number - 1]
            if line.strip():
                if indent_of(line) <= margin and not line[margin:].startswith(_CLOSERS):
                    break
                last = number
        return Snippet(path, first, "\n".join(lines[first - 1 : last]), "helper")


def indent_of(text: str) -> int:
    return len(text) - len(text.lstrip())


def _helpers_of(function: Function) -> list[str]:
    parts = list(_parts(function.body))
    # As in the analysis, the slow search for a hidden helper is only for a function with no check of its own.
    if not any(isinstance(part, Check | Fail) for part in parts):
        searches = [part.lower for part in parts if isinstance(part, IfNoOtherCheck) and part.lower]
        parts += (part for search in searches for part in _parts(search()))
    return [part.key for part in parts if isinstance(part, Helper)]


def _parts(body: list[Node]) -> Iterator[Struct]:
    waiting: list[object] = [body]
    while waiting:
        part = waiting.pop()
        if isinstance(part, list):
            waiting += part
        elif isinstance(part, Function):
            waiting += part.body
        elif isinstance(part, Struct) and not isinstance(part, Span):
            yield part
            waiting += astuple(part)
