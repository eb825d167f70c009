"""The project that a file belongs to."""

import os

from msgspec import Struct

ROOT_MARKERS = (
    "testcritic.toml",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "go.work",
    "go.mod",
    "package.json",
    ".git",
)


class Project(Struct, frozen=True):
    """All that a front end may know about a file's surroundings, besides the files under `root`."""

    root: str
    # Glob patterns for the names of functions that the user declares to be checks.
    assertion_helpers: tuple[str, ...] = ()


def find_root(path: str) -> str:
    """The nearest folder with a project marker, or the file's own folder where there is none."""
    start = folder = path if os.path.isdir(path) else os.path.dirname(path)
    while not any(os.path.exists(os.path.join(folder, marker)) for marker in ROOT_MARKERS):
        parent = os.path.dirname(folder)
        if parent == folder:
            return start
        folder = parent
    return folder
