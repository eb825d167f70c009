import json
import sys

import pytest

from support.sentinels import Sentinels
from testcritic.cli.main import main


@pytest.fixture(autouse=True)
def no_plugins(monkeypatch):
    """Those of our own environment take a second to load."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


@pytest.fixture
def prove(capsys):
    """Runs the command, and gives its exit code and its tests by id."""

    def run(*arguments, python=sys.executable):
        chosen = ["--python", str(python)] if python else []
        code = main(["prove", *map(str, arguments), *chosen, "--format", "json"])
        report = json.loads(capsys.readouterr().out)
        return code, {test["id"]: test for file in report["files"] for test in file["tests"]}

    return run


@pytest.fixture
def sentinels(monkeypatch):
    with Sentinels() as made:
        for name, value in made.variables.items():
            monkeypatch.setenv(name, value)
        yield made
