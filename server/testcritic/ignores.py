"""Which paths a search leaves out: what git ignores, and what the settings exclude."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase

from msgspec import Struct

from testcritic.paths import relative_path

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


class Ignores(Struct, frozen=True):
    """All the patterns that hold in one folder, innermost first."""

    git: tuple[Patterns, ...] = ()
    excludes: tuple[Patterns, ...] = ()

    def leaves_out(self, path: str, is_folder: bool) -> bool:
        return _innermost_verdict(self.excludes, path, is_folder) or _innermost_verdict(self.git, path, is_folder)


def _innermost_verdict(layers: tuple[Patterns, ...], path: str, is_folder: bool) -> bool:
    for patterns in layers:
        verdict = patterns.verdict(path, is_folder)
        if verdict is not None:
            return verdict
    return False
