"""The project that a file belongs to."""

import os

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


def find_root(path: str) -> str:
    """The nearest folder with a project marker, or the file's own folder where there is none."""
    start = folder = path if os.path.isdir(path) else os.path.dirname(path)
    while not any(os.path.exists(os.path.join(folder, marker)) for marker in ROOT_MARKERS):
        parent = os.path.dirname(folder)
        if parent == folder:
            return start
        folder = parent
    return folder
