"""Asks git which lines differ between the working tree and the point where it left a ref."""

import ast
import os
import re
import subprocess

from msgspec import Struct

from testcritic.errors import UsageError

_HUNK_HEADER = re.compile(rb"@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@")
# A user's or a repository's configuration must neither run a program nor change the patch's form.
_DIFF = (
    *("diff", "--unified=0", "--inter-hunk-context=0", "--no-color", "--no-ext-diff", "--no-textconv"),
    *("--find-renames", "--ignore-cr-at-eol", "--submodule=diff", "--src-prefix=a/", "--dst-prefix=b/"),
)


class Hunk(Struct, frozen=True):
    # The first line that was added. Where none was, the line that the removed ones followed.
    line: int
    added: int
    removed: list[str]


class Diff(Struct, frozen=True):
    """By real path."""

    hunks: dict[str, list[Hunk]]
    # Files that git does not track: every line is new.
    untracked: set[str]


def read_diff(repository: str, ref: str) -> Diff:
    """Raises `UsageError`."""
    repository = os.path.realpath(repository)
    patch = _output(repository, *_DIFF, _base(repository, ref), "--")
    names = _output(repository, "ls-files", "--others", "--exclude-standard", "-z").split(b"\0")
    return Diff(_hunks(patch, repository), {_absolute(name, repository) for name in names if name})


def _names_a_commit(repository: str, ref: str) -> bool:
    return not ref.startswith("-") and _git(repository, "rev-parse", "--verify", f"{ref}^{{commit}}").returncode == 0


def _base(repository: str, ref: str) -> str:
    if not _names_a_commit(repository, ref):
        # This fails with git's own reason where it will not work at all, as in another user's repository.
        _output(repository, "rev-parse", "--git-dir")
        if ref == "HEAD":
            # Before the first commit, everything is compared with the empty tree.
            return _output(repository, "hash-object", "-t", "tree", "--stdin").decode().strip()
        cure = "Put paths before --changed." if os.path.exists(ref) else "In CI, fetch that branch first."
        raise UsageError(f"--changed: git knows no commit {ref!r} in {repository}. {cure}")
    base = _git(repository, "merge-base", ref, "HEAD").stdout.decode().strip()
    if not base:
        raise UsageError(
            f"--changed: {ref!r} and HEAD have no commit in common. In a shallow clone, run `git fetch --unshallow`."
        )
    return base


def _hunks(patch: bytes, repository: str) -> dict[str, list[Hunk]]:
    by_path: dict[str, list[Hunk]] = {}
    hunks: list[Hunk] = []
    in_header = False
    for line in patch.split(b"\n"):
        if line.startswith(b"diff --git "):
            in_header, hunks = True, []
        elif in_header and line.startswith((b"+++ b/", b'+++ "b/')):
            by_path[_absolute(_unquoted(line[4:])[2:], repository)] = hunks
        elif header := _HUNK_HEADER.match(line):
            in_header = False
            hunks.append(Hunk(int(header[1]), int(header[2] or 1), []))
        elif hunks and line.startswith(b"-"):
            hunks[-1].removed.append(line[1:].decode(errors="replace"))
    return by_path


def _unquoted(name: bytes) -> bytes:
    """Git ends a name that has a space with a tab, and writes an unusual one as a C string."""
    name = name.removesuffix(b"\t")
    return bytes(ast.literal_eval(f"b{name.decode()}")) if name.startswith(b'"') else name


def _absolute(name: bytes, repository: str) -> str:
    return os.path.normpath(os.path.join(repository, os.fsdecode(name)))


def _output(repository: str, *arguments: str) -> bytes:
    run = _git(repository, *arguments)
    if run.returncode:
        reason = " ".join(run.stderr.decode(errors="replace").split())
        raise UsageError(f"--changed: git failed in {repository}: {reason}")
    return run.stdout


def _git(repository: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    command = [
        "git",
        "-c",
        "core.quotePath=true",
        "-c",
        "core.fsmonitor=false",
        "-c",
        "diff.relative=false",
        *arguments,
    ]
    environment = {name: value for name, value in os.environ.items() if name != "GIT_DIFF_OPTS"}
    try:
        return subprocess.run(command, cwd=repository, env=environment, input=b"", capture_output=True)
    except FileNotFoundError:
        raise UsageError("--changed needs git, which is not on the PATH. Install it.") from None
