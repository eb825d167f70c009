import pytest

from support.editor import Editor
from support.editor_project import FILES, doubting
from support.files import write_files


@pytest.fixture
def project(tmp_path):
    return write_files(tmp_path / "my shop", FILES)


@pytest.fixture
def start(project, model_server, tmp_path):
    """Starts a server on the scripted model. It must end well, and log no crash."""
    model_server.behaviour = doubting()
    editors = []

    def start(*flags, status_bar=True, options=None, **more):
        options = {"statusNotifications": status_bar, **(options or {})}
        editors.append(Editor(project, *model_server.flags(), *flags, options=options, log=log, **more))
        return editors[-1]

    with (tmp_path / "server.log").open("w+") as log:
        yield start
        assert [editor.quit() for editor in editors] == [0] * len(editors)
        log.seek(0)
        assert "Traceback" not in (logged := log.read()), logged
