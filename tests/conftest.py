import os
import socket
import time

import pytest

from testcritic.project.settings.effective import USER_SETTINGS
from testcritic.project.settings.sources import variable_for

pytest_plugins = ["support.model_server", "support.ollama"]

MODEL_VARIABLES = (*map(variable_for, USER_SETTINGS), "AWS_", "OLLAMA_")
# Each takes a minute or so to make.
COSTLY_FIXTURES = ("vsix", "real_ollama")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `--dist loadgroup`, one worker takes all users of a costly fixture, and takes them first."""

    def costly_fixture(item):
        return next((name for name in COSTLY_FIXTURES if name in item.fixturenames), None)

    items.sort(key=lambda item: costly_fixture(item) is None)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(costly_fixture(item) or item.nodeid.partition("::")[0]))


@pytest.fixture(scope="session")
def refusing_address():
    """A loopback port that is ours and refuses connections, so that no test can reach the user's own Ollama."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path_factory, refusing_address):
    for name in os.environ:
        if name.startswith(MODEL_VARIABLES) or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("OLLAMA_HOST", refusing_address)
    monkeypatch.setenv("TESTCRITIC_CACHE_DIR", str(home / "cache"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))


@pytest.fixture
def files_settled(monkeypatch):
    """The result cache keeps nothing about a file that changed as the run began. So its clock is put forward."""
    monkeypatch.setattr("testcritic.pipeline.result_cache.time_ns", lambda: time.time_ns() + 3600 * 10**9)
