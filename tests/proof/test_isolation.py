"""Broken code runs in the copy alone, imports the copy's code, and ends with testcritic."""

import os
import signal
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path

import psutil
import pytest

from support.files import write_files

SHOP = "def price():\n    return 5\n"
SHOP_TEST = """
    import subprocess, sys
    import shop

    def test_price():
        assert shop.price() == 5
        output = subprocess.check_output([sys.executable, "-c", "import shop; print(shop.__file__)"], cwd="/")
        assert output.decode().strip() == shop.__file__
"""
EDITABLE_FINDER = """
    import importlib.util, sys

    class Finder:
        @staticmethod
        def find_spec(name, path=None, target=None):
            return importlib.util.spec_from_file_location(name, {file!r}) if name == "shop" else None

    sys.meta_path.append(Finder)
"""


def snapshot(root):
    return {path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in [root, *root.rglob("*")]}


def make_environment(folder, with_pytest=True):
    """Gives its site-packages. pytest is borrowed from our own."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    if with_pytest:
        (site / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))
    return site


def installed_files(style, root):
    return {
        "path file": {"shop.pth": str(root / "code")},
        "finder": {
            "shop.pth": "import shop_finder",
            "shop_finder.py": EDITABLE_FINDER.format(file=str(root / "code/shop/__init__.py")),
        },
        "regular": {
            "shop/__init__.py": SHOP,
            "shop/generated.py": "",
            "shop-1.dist-info/RECORD": "shop/__init__.py,,",
            "shop-1.dist-info/direct_url.json": f'{{"url": "{root.as_uri()}"}}',
        },
    }[style]


def test_a_project_without_a_marker_file_has_its_environment_beside_its_tests_folder(tmp_path, prove, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    files = {"shop/__init__.py": SHOP, "tests/test_shop.py": SHOP_TEST, "tests/conftest.py": "import installed"}
    root = write_files(tmp_path, files)
    write_files(make_environment(root / ".venv"), {"installed.py": ""})
    assert {test["verdict"] for test in prove(root / "tests", python=None)[1].values()} == {"sound"}


@pytest.mark.parametrize("style", ["path file", "finder", "regular"])
def test_the_copy_is_imported_however_the_project_is_installed(style, tmp_path, prove, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    root = write_files(tmp_path, {"pyproject.toml": "", "code/shop/__init__.py": SHOP, "tests/test_shop.py": SHOP_TEST})
    write_files(make_environment(root / ".venv"), installed_files(style, root))
    if style == "regular":
        write_files(root, {"tests/conftest.py": "import shop.generated"})
    before = snapshot(root)

    code, tests = prove(root / "tests", python=None)

    assert (code, tests["test_price"]["verdict"]) == (0, "sound"), tests["test_price"]["detail"]
    assert snapshot(root) == before


def test_an_interpreter_without_pytest(tmp_path, prove):
    write_files(tmp_path, {"app/shop.py": SHOP, "app/test_shop.py": SHOP_TEST})
    make_environment(tmp_path / "bare", with_pytest=False)
    code, tests = prove(tmp_path / "app", python=tmp_path / "bare/bin/python")
    assert (code, tests["test_price"]["cause"]) == (3, "run_failed")
    assert "pytest is not installed" in tests["test_price"]["detail"]


def test_nothing_leads_back_to_the_users_files_or_keys(tmp_path, prove, monkeypatch):
    tidy = """
        import os, pathlib

        def tidy(really):
            if really:
                for folder in ("data", "inside", "outside", os.environ["DATA_FOLDER"], os.environ["HOME"]):
                    for path in pathlib.Path(folder).glob("*.txt"):
                        path.write_text("")
                        path.unlink()
    """
    test = """
        import os
        from tidy import tidy

        def test_keeps_files():
            tidy(False)
            assert os.path.exists("data/a.txt")

        def test_sees_files_again_and_no_keys():
            assert os.listdir("inside") == ["a.txt"] and os.path.exists("outside/b.txt")
            assert {"OPENAI_API_KEY", "AWS_SECRET_ACCESS_KEY", "GITHUB_TOKEN"}.isdisjoint(os.environ)
    """
    files = {
        "app/tidy.py": tidy,
        "app/test_tidy.py": test,
        "app/data/a.txt": "a",
        "other/b.txt": "b",
        "home/c.txt": "c",
    }
    root = write_files(tmp_path, files) / "app"
    (root / "inside").symlink_to(root / "data")
    (root / "outside").symlink_to(tmp_path / "other")
    (root / "above").symlink_to(tmp_path)
    os.mkfifo(root / "pipe")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DATA_FOLDER", str(root / "data"))
    for name in ("OPENAI_API_KEY", "AWS_SECRET_ACCESS_KEY", "GITHUB_TOKEN"):
        monkeypatch.setenv(name, "made-up")
    before = snapshot(tmp_path)

    code, tests = prove(root / "test_tidy.py")

    assert snapshot(tmp_path) == before
    assert (code, tests["test_keeps_files"]["verdict"]) == (0, "sound")
    assert tests["test_sees_files_again_and_no_keys"]["cause"] == "inconclusive"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_child_and_no_copy_outlives_an_interrupted_run(number, tmp_path):
    started = write_files(tmp_path, {"started": ""}) / "started"
    test = f"""
        import subprocess

        def test_waits():
            command = ["sh", "-c", 'echo > "$0"; exec sleep 120', {str(started)!r}]
            assert subprocess.call(command, start_new_session=True) == 0
    """
    root = write_files(tmp_path, {"app/test_waits.py": test}) / "app"
    program = "import sys; from testcritic.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "prove", str(root), "--python", sys.executable, "--allow-write", started]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env={**os.environ, "TMPDIR": str(tmp_path)}) as process:
        wait_until(started.read_text)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        assert process.communicate(timeout=60)[1] == b""
    assert len(children) >= 3
    wait_until(lambda: all(map(is_gone, children)))
    assert sorted(os.listdir(tmp_path)) == ["app", "started"]
    assert process.returncode == (-number if number == signal.SIGKILL else 130)
