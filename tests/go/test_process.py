"""The reader's build and life."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from support.files import write_files
from support.go import analysed, judge, write_module
from testcritic.languages import close_languages
from testcritic.languages.go import process
from testcritic.languages.go.toolchain import ToolchainError, build_tool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and XDG_CACHE_HOME")

TESTS = 'package shop\nimport "testing"\nfunc TestNothing(t *testing.T) {}\n'
EXPECTED = {"TestNothing": "no-check"}


@pytest.fixture
def shop(tmp_path):
    close_languages()
    yield write_module(tmp_path / "shop", {"shop_test.go": TESTS})
    close_languages()


@pytest.fixture
def tools(tmp_path, monkeypatch, go):
    """An empty cache of tools, beside Go's own warm one."""
    monkeypatch.setenv("GOCACHE", subprocess.check_output([go, "env", "GOCACHE"], text=True).strip())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def greeter(folder, greeting="hello"):
    main = f'package main\nfunc main() {{ print("{greeting}") }}\n'
    return str(write_module(folder, {"main.go": main}))


def greeting_of(program):
    return subprocess.run([program], capture_output=True, text=True, check=True).stderr


def readers():
    return [child for child in psutil.Process().children() if child.name().startswith("reader-")]


@pytest.mark.parametrize("fault", ["SIGKILL", "SIGSTOP"], ids=["dies", "hangs"])
def test_a_stopped_reader_is_replaced(shop, monkeypatch, fault):
    assert judge(shop, "shop_test.go") == EXPECTED
    [first] = readers()
    first.send_signal(getattr(signal, fault))
    monkeypatch.setattr(process, "ANSWER_SECONDS", 3)
    assert judge(shop, "shop_test.go") == EXPECTED
    [second] = readers()
    assert second.pid != first.pid


def test_closing_ends_the_reader(shop):
    assert judge(shop, "shop_test.go") == EXPECTED
    close_languages()
    assert readers() == []


def test_a_reader_that_keeps_dying_leaves_the_file_unlisted(shop, monkeypatch):
    crasher = write_files(shop, {"crasher": "#!/bin/sh\necho 'panic: out of luck' >&2\n"}) / "crasher"
    crasher.chmod(0o755)
    monkeypatch.setattr(process, "build_tool", lambda *_, afresh: str(crasher))
    result = analysed(shop, "shop_test.go").result
    assert not result.listed
    assert "panic: out of luck" in result.problem


def test_a_damaged_program_is_built_again(shop, tools):
    Path(build_tool(process.SOURCE, "reader")).write_bytes(b"\0damaged")
    assert judge(shop, "shop_test.go") == EXPECTED


def test_without_go_the_file_is_unlisted_and_the_cure_is_named(shop, monkeypatch):
    monkeypatch.setenv("PATH", str(shop))
    result = analysed(shop, "shop_test.go").result
    assert not result.listed
    assert "Install Go" in result.problem


def test_racing_builds_share_one_program_until_the_source_changes(tmp_path, tools):
    source = greeter(tmp_path / "greeter")
    with ThreadPoolExecutor(3) as pool:
        [program] = set(pool.map(lambda _: build_tool(source, "greeter"), range(3)))
    assert greeting_of(program) == "hello"
    built_at = Path(program).stat().st_mtime_ns
    assert Path(build_tool(source, "greeter")).stat().st_mtime_ns == built_at
    assert greeting_of(build_tool(greeter(tmp_path / "greeter", "changed"), "greeter")) == "changed"


def test_the_build_ignores_the_settings_of_the_user_and_the_project(tmp_path, tools, monkeypatch):
    write_files(tmp_path, {"go.work": "go 1.999\nuse ./missing\n", "go.mod": "module a\ngo 1.999\n"})
    monkeypatch.chdir(tmp_path)
    for name, value in {"GOFLAGS": "-mod=vendor -unknown", "GOOS": "plan9", "GO111MODULE": "off"}.items():
        monkeypatch.setenv(name, value)
    assert greeting_of(build_tool(greeter(tmp_path / "greeter"), "greeter")) == "hello"


def test_an_unusable_cache_does_not_stop_the_build(tmp_path, tools):
    tools.write_text("a file where the folder should be")
    assert greeting_of(build_tool(greeter(tmp_path / "greeter"), "greeter")) == "hello"


def test_a_failed_build_says_why(tmp_path, tools):
    source = write_files(tmp_path / "future", {"go.mod": "module a\ngo 1.999\n", "main.go": "package main\n"})
    with pytest.raises(ToolchainError, match=r"1\.999"):
        build_tool(str(source), "future")
