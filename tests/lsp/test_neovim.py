"""The server in real, headless Neovim, with the repository as the plugin."""

import os
import subprocess
import sysconfig
from pathlib import Path

import pytest

from support.editor_project import CART, STOCK, doubting
from support.tools import require_tool

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", [CART, STOCK], ids=["python", "go"])
def test_the_journey_and_a_restart(name, project, model_server, monkeypatch, tmp_path):
    neovim = require_tool("nvim")
    if name == STOCK:
        require_tool("go")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for setting, value in model_server.overrides().items():
        monkeypatch.setenv(f"TESTCRITIC_{setting.upper()}", value)
    model_server.behaviour = doubting()

    def visit(part):
        command = [neovim, "--clean", "--headless", "-n", "-l", HERE / "journey.lua", HERE.parents[1], name, part]
        run = subprocess.run(command, cwd=project, capture_output=True, text=True, timeout=240)
        assert run.returncode == 0, run.stderr
        return (project / name).read_text()

    fixed = visit("first")
    assert ('t.Errorf("got %d", got)' if name == STOCK else 'assert total([1]) == 1, "one price"') in fixed
    calls = len(model_server.calls)
    assert calls > 0

    moved = visit("second")
    assert moved != fixed
    assert sorted(moved.splitlines()) == sorted(fixed.splitlines())
    assert len(model_server.calls) == calls
