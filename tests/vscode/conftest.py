import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.tools import require_tool, skip_without
from vscode.workbench import CodeServer, browsing

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def code_server():
    return require_tool("code-server")


@pytest.fixture(scope="session")
def vsix(tmp_path_factory):
    """What `make vsix` builds."""
    require_tool("npm")
    if int(subprocess.check_output([require_tool("node"), "--print", "parseInt(process.versions.node)"])) < 20:
        skip_without("Node.js 20 or newer")
    path = tmp_path_factory.mktemp("vsix") / "testcritic.vsix"
    subprocess.run([sys.executable, REPOSITORY / "vscode-client" / "build.py", "--out", path], check=True)
    return path


@pytest.fixture
def workspace(tmp_path):
    return shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")


@pytest.fixture(scope="module")
def browser():
    with browsing(require_tool("chromium-headless-shell")) as browser:
        yield browser


@pytest.fixture(scope="module")
def extensions(code_server, vsix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("extensions")
    CodeServer(code_server, tmp_path_factory.mktemp("installer"), folder).install(vsix)
    return folder


@pytest.fixture
def editor(code_server, extensions, tmp_path, model_server):
    editor = CodeServer(code_server, tmp_path / "editor", extensions)
    editor.configure(model="scripted", baseUrl=model_server.url)
    return editor
