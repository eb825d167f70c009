"""Replays a repository's last commits that touch tests, and prints what `--changed` says about weakened tests.

python benchmarks/replay_changes.py GIT_DIRECTORY [COUNT [LEFT_OUT…]]

To save time, it checks only the test files that a commit changes, and the folders of those that it deletes.
LEFT_OUT are patterns of source files that the clone lacks, and that would keep a commit from being checked out.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import chdir, redirect_stderr, redirect_stdout

from testcritic.adoption.elsewhere import DATA_SUFFIXES
from testcritic.adoption.git import real_path
from testcritic.cli.main import main
from testcritic.languages import SOURCE_SUFFIXES
from testcritic.rules.catalogue import rules

TEST_FILES = [f":(glob)**/{name}{suffix}" for name in ("*test*", "*spec*", "test*/**/*") for suffix in SOURCE_SUFFIXES]
# A clone may lack its largest files.
READ = [f"*{suffix}" for suffix in (*SOURCE_SUFFIXES, *DATA_SUFFIXES, ".toml", ".ini", ".cfg", ".mod", ".work")]


def git(*arguments: str) -> str:
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


def weakened_since(ref: str, *paths: str) -> list[tuple[str, str, str]]:
    """The place, the rule and the message of each finding."""
    real_path.cache_clear()
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as errors:
        main(["check", *paths, "--no-model", "--force-exclude", "--jobs=1", "--format=json", f"--changed={ref}"])
    if not out.getvalue():
        raise RuntimeError(errors.getvalue())
    return [
        (f"{file['path']}:{finding['line']} {owner.get('id', '')}", finding["rule"], finding["message"])
        for file in json.loads(out.getvalue())["files"]
        for owner in (file, *file["tests"])
        for finding in owner["findings"]
        if rules()[finding["rule"]].owner == "adoption"
    ]


def changed_tests(commit: str, kinds: str) -> list[str]:
    names = git(
        "diff", "-z", "--name-only", "--no-renames", f"--diff-filter={kinds}", f"{commit}~", commit, "--", *TEST_FILES
    )
    return names.split("\0")[:-1]


def nearest_that_exists(path: str) -> str:
    return path if os.path.exists(path) else nearest_that_exists(os.path.dirname(path) or os.curdir)


def replay(commits: list[str]) -> None:
    counts: Counter[str] = Counter()
    for commit in commits:
        if not changed_tests(commit, "MD"):
            continue
        try:
            git("checkout", "--force", "--detach", commit)
            found = weakened_since("HEAD~", *set(map(nearest_that_exists, changed_tests(commit, "AMD"))))
        except (subprocess.CalledProcessError, RuntimeError) as error:
            found = [("", "not-replayed", str(error))]
        if found:
            print(git("log", "-1", "--format=%n%h %s"), end="")
        for place, rule, message in found:
            print(f"  {rule} {place}: {message}")
            counts[rule] += 1
    print(f"\n{len(commits)} commits: {dict(counts)}")


if __name__ == "__main__":
    source, count = os.path.abspath(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "200"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        git("clone", "--shared", "--no-checkout", source, ".")
        git("sparse-checkout", "set", "--no-cone", *READ, *(f"!{pattern}" for pattern in sys.argv[3:]))
        replay(
            git("rev-list", "--no-merges", "--min-parents=1", f"--max-count={count}", "HEAD", "--", *TEST_FILES).split()
        )
