"""The project that a file belongs to."""

import os

from testcritic.languages import SPECS

SETTINGS_FILES = ("testcritic.toml", "pyproject.toml")
ROOT_MARKERS = (*SETTINGS_FILES, *(marker for spec in SPECS for marker in spec.root_markers), ".git")


def find_root(path: str) -> str:
    """The nearest folder with a project marker, or the file's own folder where there is none."""
    start = folder = path if os.path.isdir(path) else os.path.dirname(path)
    while not any(os.path.exists(os.path.join(folder, marker)) for marker in ROOT_MARKERS):
        parent = os.path.dirname(folder)
        if parent == folder:
            return start
        folder = parent
    return folder
