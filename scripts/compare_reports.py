"""Shows how two JSON reports differ, to read what a change does on real suites.

    python scripts/compare_reports.py BEFORE.json AFTER.json

Exits with 1 if they differ.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def facts_in(report: Path) -> dict[tuple[str, str, str], str]:
    """Each finding, unjudged test and unlisted file by its kind, place and test, with its message."""
    files = json.loads(report.read_bytes())["files"]
    return {(kind, place, test): text for file in files for kind, place, test, text in _facts_of(file)}


def _facts_of(file: dict[str, Any]) -> Iterator[tuple[str, str, str, str]]:
    if not file["listed"]:
        yield "unlisted", file["path"], "", file["problem"]
    for test in (file, *file["tests"]):
        for finding in test["findings"]:
            kind = f"{finding['severity']}[{finding['rule']}]"
            yield kind, f"{file['path']}:{finding['line']}", test.get("id", ""), finding["message"]
        if test.get("cause"):
            yield test["cause"], f"{file['path']}:{test['line']}", test["id"], test["detail"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    options = parser.parse_args()
    before, after = facts_in(options.before), facts_in(options.after)
    for sign, own, other in (("-", before, after), ("+", after, before)):
        for key in sorted(own.keys() - other.keys()):
            print(sign, *key, own[key], sep="\t")
    return int(before.keys() != after.keys())


if __name__ == "__main__":
    sys.exit(main())
