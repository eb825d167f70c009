"""Watches Jest, Vitest, Mocha and node:test. Their loaders are given a test file's text with the probes in it."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, pairwise, takewhile
from typing import Any

from testcritic.analysis.outline.outliner import Outline
from testcritic.analysis.outline.written import WrittenTest
from testcritic.base.paths import is_inside
from testcritic.ir.frontend import Listing
from testcritic.languages.javascript.discovery import is_test_file
from testcritic.languages.javascript.listing import JavaScriptListing
from testcritic.languages.javascript.runners import UNKNOWN
from testcritic.languages.javascript.spec import SPEC
from testcritic.languages.javascript.syntax import within
from testcritic.project.root import find_root
from testcritic.proof.javascript.probing import probed
from testcritic.proof.javascript.survey import outline_of
from testcritic.proof.plan import Plan, Probe
from testcritic.proof.watch.sightings import Case, Events, Sightings
from testcritic.proof.watch.watcher import Finder, Watcher
from testcritic.results.types import TestResult

_BY_NAME = re.compile(r"-[tgfo]|--(f?grep|test-?(name|skip)-?pattern|test-only|only-?failures)", re.IGNORECASE)
_BY_FILE = re.compile(
    r"related|--(\S*shard|\S*changed\S*|find-?related\S*|last-?commit|\S*projects?|test-?path\S*|exclude|ignore|dir)",
    re.IGNORECASE,
)
_INLINE_SNAPSHOT = re.compile(rb"InlineSnapshot\(")
_OTHER_RUNNERS = re.compile(r"\bcy\.|\bDeno\.|\bbrowser\.url\(")


class LanguageWatcher(Watcher):
    def files_asked(self, request: Sequence[Any]) -> list[str]:
        return [path for path in request if is_test_file(path, find_root(path))]

    def payload(self, listing: Listing, probes: Mapping[str, Sequence[Probe]]) -> object:
        assert isinstance(listing, JavaScriptListing)
        file = probed(listing, chain(*probes.values()))
        # A runner writes an inline snapshot at the column that it was called from.
        found = (one.start() for one in _INLINE_SNAPSHOT.finditer(file.module.data))
        nodes = filter(None, (file.module.root.descendant_for_byte_range(start, start + 1) for start in found))
        if moved := list(filter(file.moves, nodes)):
            unseen = [name for name, test in listing.declared.items() if any(within(one, test.call) for one in moved)]
            file = probed(listing, chain(*(some for name, some in probes.items() if name not in unseen)), unseen)
        return file.text(os.path.realpath(listing.source.path)) if listing.tests else None

    def outline(self, written: WrittenTest, test: TestResult, plan: Plan, root: str) -> Outline:
        return outline_of(written, test, plan)

    def covered(self, events: Events, find: Finder) -> Iterator[tuple[str, str]]:
        loaded = {fields[0] for fields in events["declared"]}
        for runner, folder, words in _commands(events) if not _is_filtered(events) else ():
            paths = (path for scope in _scopes(folder, words, loaded) for path in find(scope))
            yield from ((path, runner) for path in paths if path.endswith(SPEC.suffixes))

    def complete(self, seen: Sightings, events: Events) -> None:
        is_filtered = _is_filtered(events)
        # A hook that fails keeps its tests from being entered, just as a skip does.
        is_explained = is_filtered or seen.has_failed
        for path, test, name, kind in events["declared"]:
            seen.file(path).add(test, name, Case("not run" if is_explained or kind == "unseen" else "skipped"))
            if is_filtered and kind == "table":
                seen.file(path).add(test, "other rows", Case())

    def is_for(self, listing: Listing, runners: Collection[str]) -> bool:
        assert isinstance(listing, JavaScriptListing)
        runner = listing.context.runner
        return (runner is UNKNOWN or runner.title in runners) and not _OTHER_RUNNERS.search(listing.source.text)


def _commands(events: Events) -> set[tuple[str, str, tuple[str, ...]]]:
    return {(runner, folder, tuple(words)) for runner, folder, words in events["node command"]}


def _is_filtered(events: Events) -> bool:
    return any(_has_flag(_BY_NAME, words) for _, _, words in _commands(events)) or bool(events["filtered"])


def _has_flag(flags: re.Pattern[str], words: Sequence[str]) -> bool:
    return any(flags.fullmatch(word.partition("=")[0]) for word in words)


def _scopes(folder: str, words: Sequence[str], loaded: Collection[str]) -> set[str]:
    """The folders of which the runner, started in `folder`, was asked for every test."""
    if _has_flag(_BY_FILE, words):
        return set()
    scopes, files, is_narrowed = set(), [], False
    for previous, word in pairwise(["", *words]):
        parts = list(takewhile(lambda part: not re.search(r"[*?{]", part), word.split("/")))
        path = os.path.realpath(os.path.join(folder, "/".join(parts)))
        if word.startswith("-") or word in ("run", "watch"):
            continue
        if path in loaded:
            files.append(path)
        elif os.path.isdir(path) and any(is_inside(one, path) for one in loaded):
            scopes.add(path)
        else:
            # It may be a flag's value, or a pattern for the files' names.
            is_narrowed |= not previous.startswith("-") or all(word in one for one in loaded)
    # A shell has expanded `test/*.js`, which leaves out the folders below.
    for parent in {os.path.dirname(path) for path in files if len(files) > 1}:
        beside = (os.path.join(parent, name) for name in os.listdir(parent))
        scopes.update(
            [parent] * all(path in files for path in beside if is_test_file(path, folder) and os.path.isfile(path))
        )
    return set() if is_narrowed else scopes if scopes or files else {os.path.realpath(folder)}
