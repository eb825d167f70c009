"""What a run of pytest reads or looks for, beyond the files that it read in the copy."""

import os

from testcritic.base.paths import folders_upward
from testcritic.proof.footprint import Footprint
from testcritic.proof.processes import Events

_BESIDE_TESTS = (
    *("conftest.py", "__init__.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)


def note_pytest(footprint: Footprint, test_file: str) -> None:
    folders = folders_upward(os.path.dirname(test_file))
    footprint.add_files(os.path.join(folder, name) for folder in folders for name in _BESIDE_TESTS)
    footprint.add_variables(("PYTEST_ADDOPTS", "PYTEST_PLUGINS"))


def note_events(footprint: Footprint, events: Events) -> None:
    for kind, path in events["look"]:
        if kind == "database":
            # SQLite may keep its latest changes beside the file.
            footprint.add_files((path, f"{path}-wal"))
        else:
            footprint.add(kind, path, "*" if kind == "names" else "")
    for folder, name in events["import"]:
        if os.path.basename(folder) in ("site-packages", "dist-packages"):
            # Installing, upgrading or removing a package changes these.
            footprint.add("names", folder, "*.dist-info")
        else:
            footprint.add_files(os.path.join(folder, name + end) for end in ("", ".py", "/__init__.py"))
    footprint.add_variables(name for (name,) in events["variable"])
