"""The small projects that hold each rule's faults beside their sound look-alikes."""

from pathlib import Path

import pytest

from support.tools import require_tool
from testcritic.languages import language_for, read_source
from testcritic.project.settings import load_settings

FIXTURES = Path(__file__).parents[1] / "fixtures" / "rules"
PROJECTS = sorted(path for path in FIXTURES.glob("*/*") if path.is_dir())

each_project = pytest.mark.parametrize("project", PROJECTS, ids=lambda path: f"{path.parent.name}/{path.name}")


def sources_in(project):
    if project.parent.name == "go":
        require_tool("go")
    settings = load_settings(str(project))
    for path in sorted(project.rglob("*")):
        language = language_for(str(path))
        if language and language.is_test_file(str(path), settings.project):
            yield read_source(str(path)), settings
