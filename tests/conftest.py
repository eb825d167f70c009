import os
import socket
from pathlib import Path

import pytest

pytest_plugins = [f"support.{n}" for n in ("model_server", "ollama") if (Path(__file__).parent / "support" / f"{n}.py").exists()]

MODEL_VARIABLES = ("TESTCRITIC_PROVIDER", "TESTCRITIC_MODEL", "TESTCRITIC_BASE_URL", "AWS_", "OLLAMA_")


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
