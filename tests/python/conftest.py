import pytest

from support.files import write_files
from testcritic.languages import read_source
from testcritic.pipeline.review import analyse
from testcritic.project.settings import load_settings


@pytest.fixture
def review(tmp_path):
    """Writes a project, and analyses the first of its files."""

    def run(files):
        write_files(tmp_path, {"testcritic.toml": "", **files})
        return analyse(read_source(str(tmp_path / next(iter(files)))), load_settings(str(tmp_path)))

    return run
