"""What a Go build and its tests look for. The files that they read in the copy show by themselves."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from testcritic.base.paths import folders_upward
from testcritic.proof.footprint import Footprint

_SOURCES = ("*.go", "*.[chsS]", "*.cc", "*.cpp", "*.syso")
_MODULE_FILES = ("go.mod", "go.sum", "go.work", "vendor/modules.txt")
_EMBED = re.compile(r"^\s*//go:embed (.*)", re.MULTILINE)
_PATTERN = re.compile(r'"([^"]+)"|`([^`]+)`|(\S+)')
_FILE_NAME = re.compile(r'"([\w./-]*[./][\w-]+)"')
_VARIABLE = re.compile(r'\b(?:Getenv|LookupEnv)\("(\w+)"')


def note_build(footprint: Footprint, files: Collection[str], package: str) -> set[str]:
    """Gives the variables that the sources name, since Go logs nothing that `init` or `TestMain` looks for."""
    footprint.add_files([*files, *(f"{folder}/{name}" for folder in folders_upward(package) for name in _MODULE_FILES)])
    variables = set()
    for file in files:
        folder, text = os.path.dirname(file), Path(file).read_text(encoding="utf-8", errors="replace")
        embedded = [
            "".join(one).removeprefix("all:") for line in _EMBED.findall(text) for one in _PATTERN.findall(line)
        ]
        for pattern in (*_SOURCES, *embedded, *(f"{one}/**" for one in embedded)):
            footprint.add("names", folder, pattern)
        footprint.add_files(os.path.join(package, name) for name in _FILE_NAME.findall(text))
        variables.update(_VARIABLE.findall(text))
    footprint.add("names", package, "testdata/**")
    footprint.add_variables({"GOFLAGS", "CGO_ENABLED", *variables})
    return variables


def note_run(footprint: Footprint, log: str, folder: str) -> set[str]:
    """Gives the variables that a run asked for, from the log that `go test` keeps for its own cache."""
    variables, lines = set(), []
    with suppress(FileNotFoundError):
        lines = Path(log).read_text(encoding="utf-8", errors="replace").splitlines()
    for action, _, name in (line.partition(" ") for line in lines):
        path = os.path.join(folder, name)
        if action == "getenv":
            variables.add(name)
        elif action == "chdir":
            folder = path
        elif action == "open" and os.path.isdir(path):
            footprint.add("names", path, "*")
        elif action in ("open", "stat"):
            footprint.add("file", path)
    footprint.add_variables(variables)
    return variables
