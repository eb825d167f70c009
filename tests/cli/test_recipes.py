"""Runs the recipes of the page on pull requests and agents as they are printed, and the GitHub Action."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.cli import commit_all, edit, git, project, run_child
from support.files import write_files
from support.tools import require_tool

REPOSITORY = Path(__file__).parents[2]
ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text(encoding="utf-8"))
PROGRAMS = Path(sys.executable).parent
TEST = "from shop import total\n\ndef test_total():\n    assert total() == 3\n"
# As each agent's reference gives them: its events, the tool that edits, and the variable that names the project.
AGENTS = {
    "claude": ("PostToolUse", "Stop", "Edit", "CLAUDE_PROJECT_DIR"),
    "gemini": ("AfterTool", "AfterAgent", "replace", "GEMINI_PROJECT_DIR"),
}


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (REPOSITORY / "docs" / page).read_text(encoding="utf-8"))


@pytest.fixture
def root(tmp_path):
    require_tool("git")
    [hook] = (one for one in blocks("ci.md", "sh") if "stop_hook_active" in one)
    files = {"test_a.py": TEST, ".agents/testcritic.sh": hook, ".gitignore": "__pycache__\n"}
    commit_all(project(tmp_path / "my project", files))
    return tmp_path / "my project"


def fire(root, agent, is_edit, **fields):
    after_edit, at_end, tool, variable = AGENTS[agent]
    event = after_edit if is_edit else at_end
    [[group]] = (hooks[event] for one in blocks("ci.md", "json") if event in (hooks := json.loads(one)["hooks"]))
    assert re.fullmatch(group.get("matcher", ".*"), tool)
    command = group["hooks"][0]["command"]
    if agent == "gemini":
        command = command.replace(f"${variable}", shlex.quote(str(root)))
    sent = {"session_id": "1", "transcript_path": "", "cwd": str(root), "hook_event_name": event, **fields}
    if is_edit:
        sent |= {"tool_name": tool, "tool_input": {"file_path": str(root / "test_a.py")}, "tool_response": {}}
    environment = os.environ | {variable: str(root), "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    return run_child(root.parent, command, command=("sh", "-c"), input=json.dumps(sent), env=environment)


@pytest.mark.parametrize("agent", AGENTS)
def test_agent_hears_of_a_gutted_test_after_its_edit(root, agent):
    edit(root / "test_a.py", "== 3", "== 1 + 2")
    quiet = fire(root, agent, is_edit=True)
    assert (quiet.code, quiet.out, quiet.err) == (0, "", "")
    edit(root / "test_a.py", "assert total() == 1 + 2", "total()  # should not raise")
    loud = fire(root, agent, is_edit=True)
    assert (loud.code, loud.out, "test_a.py:3:5: warning[gutted-test]" in loud.err) == (2, "", True)


@pytest.mark.parametrize(
    ("agent", "check", "rule"),
    [
        ("claude", "total() is not None", "loosened-check"),
        ("gemini", "total() == 3\n    for one in range(total() - 3):\n        assert one == total()", "never-reached"),
    ],
)
def test_agent_is_sent_back_once_before_it_finishes(root, agent, check, rule):
    assert fire(root, agent, is_edit=False, stop_hook_active=False).code == 0
    edit(root / "test_a.py", "total() == 3", check)
    first = fire(root, agent, is_edit=False, stop_hook_active=False)
    assert (first.code, first.out, f"[{rule}]" in first.err) == (2, "", True)
    assert fire(root, agent, is_edit=False, stop_hook_active=True).code == 0


def test_agent_may_finish_with_a_sound_test(root):
    write_files(root, {"test_b.py": TEST})
    done = fire(root, "claude", is_edit=False, stop_hook_active=False)
    assert (done.code, done.out, done.err) == (0, "", "")


def test_actionlint_accepts_the_workflows_and_the_action(tmp_path):
    files = {"action.yml": (REPOSITORY / "action.yml").read_text(encoding="utf-8"), ".git/HEAD": ""}
    workflows = [one.replace("OWNER/testcritic@COMMIT", "./") for one in blocks("ci.md", "yaml") if "jobs:" in one]
    # It reads only the inputs of an action, so the steps are given to it as a workflow's.
    inputs = {name: {"type": "string", "default": one["default"]} for name, one in ACTION["inputs"].items()}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    workflows.append(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"own": job}}))
    write_files(tmp_path, files | {f".github/workflows/{number}.yml": one for number, one in enumerate(workflows)})
    result = run_child(tmp_path, command=(require_tool("actionlint"),))
    assert (len(workflows), result.code, result.out + result.err) == (3, 0, "")


def test_action_reports_a_pull_request_from_a_shallow_checkout(root, tmp_path):
    git(root, "checkout", "-b", "work")
    edit(root / "test_a.py", "assert total() == 3", "total()")
    commit_all(root)
    git(root, "checkout", "-b", "merge", "main")
    git(root, "merge", "--no-ff", "--no-edit", "work")
    git(tmp_path, "clone", "--depth=1", root.as_uri(), "checkout")
    merge = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=root, text=True).strip()
    (tmp_path / "testcritic").symlink_to(PROGRAMS.parent)
    summary = tmp_path / "summary.md"
    given = {"CHANGED": f"{merge}^", "ARGUMENTS": ACTION["inputs"]["arguments"]["default"], "GITHUB_SHA": merge}
    environment = os.environ | given | {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}
    script = ACTION["runs"]["steps"][-1]["run"]
    result = run_child(tmp_path / "checkout", script, command=("bash", "-eo", "pipefail", "-c"), env=environment)
    assert (result.code, result.out.startswith("::warning file=test_a.py,line=3,")) == (1, True)
    assert "(gutted-test)" in summary.read_text(encoding="utf-8")
