"""Which paths a search leaves out: what git ignores, and what the settings exclude."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property

from msgspec import Struct

from testcritic.base.paths import relative_path

_ESCAPE = re.compile(r"\\(.)")


class Patterns:
    """The lines of one .gitignore file or `exclude` setting, which speak of paths below `folder`."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self.folder = folder
        # The last line that matches decides.
        self._lines = [_Line(line) for line in lines if line.strip() and not line.startswith("#")][::-1]
        self._by_name: dict[str, list[_Line]] = {}

    @classmethod
    def read(cls, folder: str, name: str) -> "Patterns":
        path = os.path.join(folder, name)
        if os.path.isfile(path):
            with suppress(OSError), open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
                return cls(folder, file.read().split("\n"))
        return cls(folder, ())

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True to leave it out, False where a `!` line takes it back, and None where no line speaks of it.

        As in git, this is about the path itself. The search has already decided on the folders above it.
        """
        name = path.rpartition(os.sep)[2]
        if name not in self._by_name:
            self._by_name[name] = [line for line in self._lines if line.hint in name]
        for line in self._by_name[name]:
            if (is_folder or not line.wants_folder) and line.matches(relative_path(path, self.folder).split("/")):
                return not line.takes_back
        return None


class _Line:
    def __init__(self, text: str) -> None:
        self.takes_back = text.startswith("!")
        text = re.sub(r"(?<!\\) +$", "", text.removeprefix("!"))
        text = _ESCAPE.sub(lambda match: f"[{match[1]}]" if match[1] in "*?[" else match[1], text)
        self.wants_folder = text.endswith("/")
        text = text.removesuffix("/").replace("[^", "[!")
        self._globs = text.removeprefix("/").split("/") if "/" in text else ["**", text.replace("**", "*")]
        if self._globs[-1] == "**":
            self._globs.append("*")
        # Text that every matching name contains. Compiling hundreds of globs would take longer than a warm run.
        self.hint: str = max(re.split(r"\[.*\]|[*?]", self._globs[-1]), key=len)

    def matches(self, names: list[str]) -> bool:
        # How many of the names the globs so far can have used up.
        used = {0}
        for glob in self._globs:
            if glob == "**":
                used = set(range(min(used), len(names) + 1))
            elif not (used := {count + 1 for count in used if count < len(names) and fnmatchcase(names[count], glob)}):
                return False
        return len(names) in used


class Tracked:
    """The files that a repository tracks. Git ignores none of them, whatever its patterns say."""

    def __init__(self, repository: str) -> None:
        self._repository = repository

    def holds(self, path: str) -> bool:
        """Whether it is a tracked file, or a folder with one somewhere below it."""
        name = os.fsencode(relative_path(path, self._repository))
        names, name = (self._index, name) if self._names is None else (self._names, b"\0" + name)
        return name + b"/" in names or name + b"\0" in names

    @cached_property
    def _index(self) -> bytes:
        """For when git is missing, or refuses another user's checkout. The names stand in it as plain text."""
        with suppress(OSError), open(os.path.join(self._repository, ".git", "index"), "rb") as file:
            return file.read()
        return b""

    @cached_property
    def _names(self) -> bytes | None:
        import subprocess

        # A repository's configuration must not run a program.
        command = ["git", "-C", self._repository, "-c", "core.fsmonitor=false", "ls-files", "-z"]
        try:
            return b"\0" + subprocess.run(command, input=b"", capture_output=True, check=True).stdout
        except (OSError, subprocess.CalledProcessError):
            return None


class Ignores(Struct, frozen=True):
    """All the patterns that hold in one folder, innermost first."""

    git: tuple[Patterns, ...] = ()
    excludes: tuple[Patterns, ...] = ()
    tracked: Tracked | None = None

    def leaves_out(self, path: str, is_folder: bool) -> bool:
        if _innermost_verdict(self.excludes, path, is_folder):
            return True
        return _innermost_verdict(self.git, path, is_folder) and not self._is_tracked(path)

    def inside(self, folder: str) -> "Ignores | None":
        """What holds in a subfolder, or None to leave it out. In a hidden or ignored one, only tracked files count."""
        if _innermost_verdict(self.excludes, folder, True):
            return None
        if not os.path.basename(folder).startswith(".") and not _innermost_verdict(self.git, folder, True):
            return self
        return Ignores((Patterns(folder, ["*"]),), self.excludes, self.tracked) if self._is_tracked(folder) else None

    def _is_tracked(self, path: str) -> bool:
        return self.tracked is not None and self.tracked.holds(path)


def _innermost_verdict(layers: tuple[Patterns, ...], path: str, is_folder: bool) -> bool:
    for patterns in layers:
        verdict = patterns.verdict(path, is_folder)
        if verdict is not None:
            return verdict
    return False
