"""Deletes the failure calls from a seeded third of real Go tests. Exactly those should become vacuous.

python benchmarks/go_deletions.py FOLDER…

Only the text in memory is edited. A test takes part if its text shows no other way to fail than its own calls.
"""

import random
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from testcritic.base.source import Edit
from testcritic.languages import close_languages, read_source
from testcritic.pipeline.review import analyse
from testcritic.project.root import find_root
from testcritic.project.settings import load_settings

FAILURE = re.compile(r"(?m)^\t+(?:t\.(?:Errorf?|Fatalf?|Fail|FailNow)\(|(?:assert|require)\.(?!New)\w+\(t,)")
TOKEN = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|//.*|[()])"""
HARMLESS = re.compile(r"\bt\.(?:Logf?|Parallel|TempDir|Setenv|Helper)\(|\bt\.Run\(.*func\(t \*testing\.T\)")
OTHER_WAYS = re.compile(r"\bt\b|\bpanic\(|\blog\.(?:Fatal|Panic)|\bos\.Exit\(")


def deletion(source, test):
    body = source.excerpt(test.body)
    if FAILURE.search(body) and not OTHER_WAYS.search(HARMLESS.sub("", FAILURE.sub("", body))):
        return Edit(test.body, without_failures(body))
    return None


def without_failures(body):
    while call := FAILURE.search(body):
        depth = 0
        for token in re.finditer(TOKEN, body[call.start() :]):
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if depth == 0:
                break
        # The lines stay, so that tests are still found where they are in the file.
        end = call.start() + token.end()
        body = body[: call.start()] + "\n" * body.count("\n", call.start(), end) + body[end:]
    return body


def outcome_of_deletion(test):
    if test.verdict in ("vacuous", "dead_check"):
        return "flagged"
    return "still has a check, in a helper" if test.checks else "excused"


def try_file(path, settings, chance, counts):
    source = read_source(str(path))
    before = analyse(source, settings)
    sound = {test.id for test in before.result.tests if test.verdict == "sound"}
    candidates = {test.id: deletion(source, test) for test in before.listing.tests if test.id in sound}
    edits = {test_id: edit for test_id, edit in candidates.items() if edit and chance.random() < 1 / 3}
    after = analyse(source.edited(edits.values()), settings).result
    for old, new in zip(before.result.tests, after.tests, strict=True):
        if old.id in edits:
            outcome = outcome_of_deletion(new)
        else:
            outcome = "untouched" if new.verdict == old.verdict else "changed though untouched"
        counts[outcome] += 1
        if outcome not in ("flagged", "untouched"):
            lines = [check.span.line for check in new.checks]
            print(f"{outcome}: {path}:{new.line} {new.id}: {new.detail or f'checks on lines {lines}'}")


def main(folders):
    chance, counts, settings_for = random.Random(0), Counter(), cache(load_settings)
    for folder in folders:
        for path in sorted(Path(folder).resolve().rglob("*_test.go")):
            if not {"testdata", "vendor"} & set(path.parts):
                try_file(path, settings_for(find_root(str(path))), chance, counts)
    close_languages()
    print(dict(counts))


if __name__ == "__main__":
    main(sys.argv[1:])
