"""The package as a user installs it: in an environment of its own, away from the checkout."""

import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from support.tools import require_tool

REPOSITORY = Path(__file__).parents[2]


def built_wheel(folder):
    # By way of the source distribution, so a file that is missing from either is noticed.
    subprocess.run([sys.executable, "-m", "build", "--installer=uv", "--outdir", folder, REPOSITORY], check=True)
    return next(folder.glob("*.whl"))


def git_url(_folder):
    require_tool("git")
    return f"git+{REPOSITORY.as_uri()}"


@pytest.fixture(scope="module", params=[built_wheel, git_url])
def installed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    venv.create(folder / "env")
    pip = [sys.executable, "-m", "pip", "--python", folder / "env"]
    subprocess.run([*pip, "install", "--quiet", "--no-compile", request.param(folder)], check=True)
    return folder / "env" / "bin" / "testcritic"


def check_example(command, example, file, folder):
    project = shutil.copytree(REPOSITORY / "examples" / example, folder / example)
    arguments = ["check", "--no-model", "--format", "json", file]
    run = subprocess.run([command, *arguments], cwd=project, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (1, "")
    (report,) = json.loads(run.stdout)["files"]
    return {test["id"]: test["verdict"] for test in report["tests"]}


def test_checks_a_python_file(installed, tmp_path):
    assert check_example(installed, "python", "tests/test_cart.py", tmp_path) == {
        "test_total_sums_the_prices": "sound",
        "test_negative_price_is_refused": "sound",
        "test_discount": "vacuous",
        "test_check_out_empties_the_cart": "vacuous",
        "test_refusal_says_why": "dead_check",
    }


def test_checks_a_go_file(installed, tmp_path):
    require_tool("go")
    assert check_example(installed, "go", "stock_test.go", tmp_path) == {
        "TestAdd": "sound",
        "TestTakeTooMany": "vacuous",
        "TestTake": "dead_check",
    }


def test_checks_a_typescript_file(installed, tmp_path):
    assert check_example(installed, "typescript", "accounts.test.ts", tmp_path) == {
        "Accounts > opens an account": "sound",
        "Accounts > starts empty": "vacuous",
        "Accounts > refuses a name that is taken": "dead_check",
    }
