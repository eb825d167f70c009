"""A real Ollama that serves a tiny model. It proves the wire: the model is far too small to judge well."""

import os
import socket
import subprocess
import time
from dataclasses import dataclass

import pytest

from support.tools import require_tool, skip_without

_WEIGHTS = (
    "TESTCRITIC_TEST_WEIGHTS, the folder made by `hf download HuggingFaceTB/SmolLM2-135M-Instruct "
    "--local-dir FOLDER --include '*.json' --include model.safetensors`,"
)


@dataclass
class RealOllama:
    url: str
    model: str = "smol"

    def overrides(self, provider="ollama", **more):
        url = self.url if provider == "ollama" else f"{self.url}/v1"
        return {"provider": provider, "model": self.model, "base_url": url, **more}

    def flags(self, provider="ollama"):
        return [f"--{name.replace('_', '-')}={value}" for name, value in self.overrides(provider).items()]


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _wait_until_listening(server, log):
    """Its own log says so, which a stranger on the same port could not."""
    deadline = time.monotonic() + 60
    while "Listening on" not in log.read_text():
        assert server.poll() is None and time.monotonic() < deadline, f"Ollama did not start:\n{log.read_text()}"
        time.sleep(0.05)


@pytest.fixture(scope="session")
def real_ollama(tmp_path_factory):
    program = require_tool("ollama")
    weights = os.path.abspath(os.environ.get("TESTCRITIC_TEST_WEIGHTS", ""))
    if not os.path.isfile(os.path.join(weights, "model.safetensors")):
        skip_without(_WEIGHTS)
    home = tmp_path_factory.mktemp("ollama")
    ollama = RealOllama(f"http://127.0.0.1:{_free_port()}")
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OLLAMA_HOST": ollama.url,
        "OLLAMA_MODELS": str(home / "models"),
        "OLLAMA_NO_CLOUD": "1",
    }
    # On a busy machine, two threads spin on each other and take ten times as long.
    (home / "Modelfile").write_text(f'FROM "{weights}"\nPARAMETER num_thread 1\n')
    log = home / "log"
    with (
        log.open("w") as output,
        subprocess.Popen([program, "serve"], env=environment, stdout=output, stderr=output) as server,
    ):
        try:
            _wait_until_listening(server, log)
            made = subprocess.run(
                [program, "create", ollama.model], cwd=home, env=environment, capture_output=True, timeout=300
            )
            assert made.returncode == 0, made.stderr.decode(errors="replace")
            yield ollama
        finally:
            server.terminate()
