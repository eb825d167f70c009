import pytest

from support.files import write_files
from testcritic.ir.frontend import Project
from testcritic.languages import read_source
from testcritic.languages.javascript.frontend import Frontend


@pytest.fixture
def frontend():
    return Frontend()


@pytest.fixture
def listed(tmp_path, frontend):
    """Writes a project, and lists its test file."""

    def list_file(text, name="cart.test.js", others=None, helpers=()):
        root = write_files(tmp_path / "project", {name: text, **(others or {})})
        return frontend.list_tests(read_source(str(root / name)), Project(str(root), helpers))

    return list_file
