"""A record of the findings that a project has for now, so that only new ones fail."""

import json
import os
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence

import msgspec
from msgspec import Struct

from testcritic.errors import UsageError
from testcritic.files import Sources, replace_file
from testcritic.identity import code_digest, own_name
from testcritic.paths import relative_path
from testcritic.policy import revise_findings
from testcritic.repeats import Sighting, group_repeats
from testcritic.verdicts import Basis, FileResult

VERSION = 1


class Entry(Struct, frozen=True, order=True, omit_defaults=True):
    """One finding, however many tests share it. It has no line number, so moving code does not change it."""

    # Absolute in memory, and relative to the baseline in its file.
    path: str
    test: str
    rule: str
    code: str = ""
    # The file that the flaw is written in, if that is another.
    home: str = ""
    basis: Basis = "analysis"


class Comparison(Struct, frozen=True):
    # Without the findings that the baseline records.
    files: list[FileResult]
    matched: int
    # Entries that this run would have matched, if their findings were still there.
    stale: list[Entry]
    # The other entries that matched nothing.
    unseen: list[Entry]


# Whether the run would have seen the entry's finding.
Coverage = Callable[[Entry], bool]


def entries_for(files: Iterable[FileResult]) -> list[Entry]:
    sources = Sources()
    return [_entry(shown, sources) for shown, *_ in group_repeats(files)]


def compare(files: Sequence[FileResult], baseline: Sequence[Entry], is_covered: Coverage) -> Comparison:
    """Each entry excuses one finding, so a second copy of an old flaw is new."""
    sources = Sources()
    groups = group_repeats(files)
    new = {number: _entry(group[0], sources) for number, group in enumerate(groups)}
    unmatched = _match(new, baseline, lambda entry: (entry.home or entry.path, entry.test))
    # Another heir of the test may now be the one that is shown.
    unmatched = _match(new, unmatched, lambda entry: (entry.home or entry.path, own_name(entry.test)))
    # A test that has left its file may have moved to another, or its file may have been renamed.
    present = {(file.path, test.id) for file in files for test in file.tests}
    moved, stayed = _split(
        unmatched, lambda one: (one.path, one.test) not in present and (is_covered(one) or not os.path.exists(one.path))
    )
    moved = _match(new, moved, lambda entry: (entry.test, os.path.basename(entry.home or entry.path)))
    moved = _match(new, moved, lambda entry: entry.test)
    old = {sighting.key for number, group in enumerate(groups) if number not in new for sighting in group}
    revised = [revise_findings(file, lambda one: None if one.key in old else one.finding) for file in files]
    return Comparison(revised, len(groups) - len(new), *_split(sorted(moved + stayed), is_covered))


def read_baseline(path: str) -> list[Entry]:
    """Raises `UsageError`."""
    try:
        with open(path, "rb") as file:
            document = json.loads(file.read())
        version = msgspec.convert(document, _Header).version
        if version != VERSION:
            raise UsageError(
                f"{path} is a baseline of version {version}, and this testcritic reads version {VERSION}. "
                "Upgrade testcritic, or delete the file and write it again."
            )
        entries = msgspec.convert(document, _Document).findings
    except FileNotFoundError:
        raise UsageError(f"The baseline {path} does not exist. Create it with --write-baseline.") from None
    except OSError as error:
        raise UsageError(f"The baseline {path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UsageError(f"{path} is not a testcritic baseline ({error}). Repair it, or name another file.") from None
    folder = os.path.dirname(os.path.abspath(path))
    return [_with_paths(entry, lambda name: os.path.normpath(os.path.join(folder, name))) for entry in entries]


def write_baseline(path: str, entries: Iterable[Entry]) -> None:
    """Sorted, with an entry a line, so that it reads well in a diff. Raises `UsageError`."""
    folder = os.path.dirname(os.path.abspath(path))
    portable = sorted(_with_paths(entry, lambda name: relative_path(name, folder)) for entry in entries)
    lines = ",".join(f"\n    {json.dumps(msgspec.to_builtins(entry))}" for entry in portable)
    try:
        replace_file(path, f'{{\n  "version": {VERSION},\n  "findings": [{lines}\n  ]\n}}\n'.encode())
    except OSError as error:
        raise UsageError(f"The baseline {path} cannot be written: {error.strerror}.") from None


class _Header(Struct):
    version: int


class _Document(Struct):
    findings: list[Entry]


def _entry(sighting: Sighting, sources: Sources) -> Entry:
    finding = sighting.finding
    home = "" if sighting.home_path == sighting.path else sighting.home_path
    return Entry(sighting.path, sighting.owner, finding.rule, code_digest(sighting, sources), home, finding.basis)


def _match(new: dict[int, Entry], old: Sequence[Entry], place: Callable[[Entry], Hashable]) -> list[Entry]:
    """Takes from `new` each finding that an entry matches, and returns the entries that matched none."""
    waiting: dict[Hashable, deque[Entry]] = {}
    for entry in old:
        waiting.setdefault((place(entry), entry.rule, entry.code), deque()).append(entry)
    for number, entry in list(new.items()):
        if matches := waiting.get((place(entry), entry.rule, entry.code)):
            matches.popleft()
            del new[number]
    return [entry for entries in waiting.values() for entry in entries]


def _split(entries: Sequence[Entry], holds: Callable[[Entry], bool]) -> tuple[list[Entry], list[Entry]]:
    return [entry for entry in entries if holds(entry)], [entry for entry in entries if not holds(entry)]


def _with_paths(entry: Entry, convert: Callable[[str], str]) -> Entry:
    return msgspec.structs.replace(entry, path=convert(entry.path), home=entry.home and convert(entry.home))
