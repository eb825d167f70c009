"""Which paths a search leaves out: what git ignores, and what the settings exclude."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct

from testcritic.paths import relative_path


class Patterns:
    """The lines of one .gitignore file or `exclude` setting, which speak of paths below `folder`."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self.folder = folder
        # The last line that matches decides.
        self._lines = [_Line(line) for line in lines if line.strip() and not line.startswith("#")][::-1]
        self._hints = re.compile("|".join(re.escape(line.hint) for line in self._lines))

    @classmethod
    def read(cls, folder: str, name: str) -> "Patterns":
        with (
            suppress(OSError),
            open(os.path.join(folder, name), encoding="utf-8-sig", errors="surrogateescape") as file,
        ):
            return cls(folder, file.read().split("\n"))
        return cls(folder, ())

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """True to leave it out, False where a `!` line takes it back, and None where no line speaks of it."""
        relative = relative_path(path, self.folder) + ("/" if is_folder else "")
        if self._hints.search(relative):
            for line in self._lines:
                if line.hint in relative and line.matches(relative):
                    return not line.text.startswith("!")
        return None


class _Line:
    """Compiling a few hundred patterns takes longer than a warm run, so each waits for a path that holds its hint."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Text that every matching path contains.
        literal = re.sub(r"\[.*\]|\\.", "*", text.removeprefix("!").strip())
        self.hint: str = max(re.split(r"[*?/\\\[]", literal), key=len)
        self._regex: re.Pattern[str] | None = None

    def matches(self, relative: str) -> bool:
        if self._regex is None:
            self._regex = _compile(self.text)
        match = self._regex.search(relative)
        # A match that stops short is about a folder above, on which the search has already decided.
        return match is not None and match.end() >= len(relative.removesuffix("/"))


def _compile(line: str) -> re.Pattern[str]:
    from pathspec import GitIgnoreSpec

    # Git takes a malformed pattern to match nothing.
    with suppress(ValueError, re.error):
        for pattern in GitIgnoreSpec.from_lines([line]).patterns:
            if pattern.regex is not None:
                return re.compile(pattern.regex.pattern.replace("(?P<ps_d>/)", "/"))
    return re.compile("(?!)")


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
