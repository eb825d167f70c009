"""Compares `testcritic list` with `pytest --collect-only`, on projects whose test dependencies are installed.

python benchmarks/python_listing.py PYTHON PROJECT…
"""

import json
import subprocess
import sys
from pathlib import Path


def output(project, *command):
    return subprocess.run(command, cwd=project, capture_output=True, text=True).stdout


def main(python, *projects):
    for project in projects:
        lines = output(
            project, python, "-m", "pytest", "--collect-only", "-q", "-m", "", "-p", "no:cacheprovider", "tests"
        )
        collected = {line.partition("[")[0] for line in lines.splitlines() if ".py::" in line and line[0] != " "}
        report = json.loads(output(project, sys.executable, "-m", "testcritic", "list", "tests", "--format", "json"))
        listed = {f"{file['path']}::{test['id']}" for file in report["files"] for test in file["tests"]}
        print(f"{Path(project).name}: {len(collected & listed)} in both")
        for side, ids in (("pytest", collected - listed), ("testcritic", listed - collected)):
            print(f"  {len(ids)} only in {side}", *sorted(ids)[:10], sep="\n    ")


if __name__ == "__main__":
    main(*sys.argv[1:])
