from pathlib import Path

import pytest

from testcritic.project.settings.sources import user_file


@pytest.fixture
def root(tmp_path):
    (tmp_path / ".git").mkdir()
    return tmp_path


@pytest.fixture
def write_user_file():
    def write(text):
        path = Path(user_file())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write
