"""The command as a process: pipes, signals, terminals and the tools around it."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from support.cli import ALWAYS_TRUE, COMMAND, SOUND, commit_all, project, run, run_child
from support.model_server import delayed
from support.tools import require_tool

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")

REPOSITORY = Path(__file__).parents[2]


def start(folder, *arguments, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return psutil.Popen([*COMMAND, *arguments], cwd=folder, start_new_session=True, **streams)


@pytest.mark.parametrize("arguments", [["check", "--no-model"], ["list"], ["rule"], ["check", "--diff"], ["--help"]])
def test_closed_pipe_ends_quietly(tmp_path, arguments):
    project(tmp_path, {"test_a.py": ALWAYS_TRUE})
    reading, writing = os.pipe()
    os.close(reading)
    with start(tmp_path, *arguments, stdout=writing) as process:
        os.close(writing)
        assert b"Error" not in process.stderr.read()
        assert process.wait() in (0, 141)


def test_ctrl_c_ends_quietly_while_the_model_thinks(tmp_path, model_server):
    project(tmp_path, {"test_a.py": SOUND})
    model_server.behaviour = delayed(60)
    with start(tmp_path, "check", *model_server.flags()) as process:
        model_server.wait_for_calls(1)
        os.killpg(process.pid, signal.SIGINT)
        assert (*process.communicate(timeout=30), process.returncode) == (b"", b"", 130)


@pytest.mark.parametrize("ending", ["ctrl-c", "kill -9"])
def test_no_worker_outlives_the_run(tmp_path, ending):
    many = "".join(SOUND.replace("sound", f"n{number}") for number in range(1500))
    project(tmp_path, {f"{number}/test_a.py": many for number in range(40)})
    with start(tmp_path, "check", "--no-model", "--jobs", "2") as process:
        while len(workers := process.children()) < 2:
            assert process.poll() is None
        if ending == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
        else:
            process.kill()
        # The pipes close only when every process that shares them has ended.
        assert process.communicate(timeout=60) == (b"", b"")
        assert process.returncode == (130 if ending == "ctrl-c" else -9)
    _, alive = psutil.wait_procs(workers, timeout=1)
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []


def test_long_run_shows_a_progress_bar_on_the_terminal_only(tmp_path, model_server):
    project(tmp_path, {"test_a.py": SOUND})
    model_server.behaviour = delayed(60)
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with start(tmp_path, "check", *model_server.flags(), stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        while b"Asking the model" not in shown:
            shown += os.read(screen, 4096)
        model_server.release()
        # Reading fails once the process has closed its side.
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
        assert process.stdout.read().startswith(b"Judged 1 of 1 test"), shown.decode()
    os.close(screen)


def test_stream_that_cannot_show_a_name_still_gets_the_report(tmp_path):
    project(tmp_path, {"test_a.py": ALWAYS_TRUE.replace("tuple", "日本")})
    result = run_child(tmp_path, "check", "--no-model", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (result.code, result.err) == (1, "")
    assert r"test_\u65e5\u672c" in result.out


@pytest.mark.parametrize(
    ("words", "offered"),
    [("ch", "check"), ("check --format sa", "sarif"), ("rule always-t", "always-true"), ("check test_", "test_a.py")],
)
def test_bash_completes(tmp_path, words, offered):
    project(tmp_path, {"test_a.py": SOUND})
    script = run(tmp_path, "completion", "bash").out
    script += f"COMP_WORDS=(testcritic {words}); COMP_CWORD={len(words.split())}; _shtab_testcritic; echo $COMPREPLY"
    assert run_child(tmp_path, "-c", script, command=[require_tool("bash")]).out.split() == [offered]


@pytest.mark.parametrize("shell", ["zsh", "fish", "tcsh"])
def test_other_shells_get_a_script(tmp_path, shell):
    assert "write-baseline" in run(tmp_path, "completion", shell).out


def hooked_project(tmp_path, hook, files):
    """Real pre-commit reads the real definition. It runs the installed command, to need no network."""
    hooks = tmp_path / "hooks"
    hooks.mkdir()
    shutil.copy(REPOSITORY / ".pre-commit-hooks.yaml", hooks)
    commit_all(hooks)
    config = f"repos:\n- repo: {hooks}\n  rev: main\n  hooks:\n  - id: {hook}\n    language: system\n"
    root = project(tmp_path / "project", files | {".pre-commit-config.yaml": config})
    commit_all(root)
    path = os.pathsep.join((os.path.dirname(sys.executable), os.environ["PATH"]))
    environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "home"), "PATH": path}

    def pre_commit():
        return run_child(root, "run", "--all-files", command=(sys.executable, "-m", "pre_commit"), env=environment)

    return root, pre_commit


def test_pre_commit_hook_for_changes_sees_a_test_that_its_helper_has_emptied(tmp_path):
    test = "from helpers import verify\n\ndef test_a():\n    verify(total())\n"
    files = {
        "test_a.py": test,
        "helpers.py": "def verify(value):\n    assert value, 'why'\n",
        "test_old.py": ALWAYS_TRUE,
    }
    root, pre_commit = hooked_project(tmp_path, "testcritic-changed", files)
    assert pre_commit().code == 0
    (root / "helpers.py").write_text("def verify(value):\n    assert (value, 'why')\n")
    assert "warning[always-true] in test_a" in pre_commit().out


def test_pre_commit_hook_checks_only_test_files(tmp_path):
    files = {"test_a.py": "", "testdata/test_broken.py": "def (", "tool.py": ALWAYS_TRUE}
    root, pre_commit = hooked_project(tmp_path, "testcritic", files)
    assert pre_commit().code == 0
    (root / "test_a.py").write_text(ALWAYS_TRUE)
    failed = pre_commit()
    assert failed.code == 1
    assert "test_a.py:2:5: warning[always-true]" in failed.out
