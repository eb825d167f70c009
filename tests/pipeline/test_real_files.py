"""Files as people have them, and files that are broken."""

import os
import re
import sys

import psutil
import pytest

from support.cli import ALWAYS_TRUE, SOUND, check, check_json, project, run_child
from support.files import write_files
from support.tools import require_tool
from testcritic.analysis import judge
from testcritic.base.disk import MAX_FILE_BYTES
from testcritic.pipeline import batch

PYTHON = "# café\n\ndef test_é():\n    name = 'é'\n    assert (name, 'x')\n\n" + SOUND
GO = """package m

import "testing"

func TestÉmpty(t *testing.T) {
	First([]int{1})
}

func TestSound(t *testing.T) {
	if First([]int{1}) != 1 {
		t.Error("wrong")
	}
}
"""
GO_MODULE = {"go.mod": "module m\n\ngo 1.21\n", "m.go": "package m\n\nfunc First[T any](all []T) T { return all[0] }\n"}
GO_VERDICTS = {"TestÉmpty": "vacuous", "TestSound": "sound"}


@pytest.mark.parametrize(
    "saved",
    [
        PYTHON.encode("utf-8-sig"),
        PYTHON.replace("\n", "\r\n").encode(),
        PYTHON.replace("\n", "\r").encode(),
        PYTHON.replace("    ", "\t").encode(),
        PYTHON.replace("\n\n", "\n\f\n").encode(),
        PYTHON.replace("café", "coding: latin-1").encode("latin-1"),
        PYTHON.rstrip().encode(),
    ],
    ids=["bom", "crlf", "cr", "tabs", "form feeds", "coding line", "no last line end"],
)
def test_python_gives_the_same_result_however_it_is_saved(tmp_path, saved):
    path = project(tmp_path, {"my tests/test_é.py": ""}) / "my tests/test_é.py"
    path.write_bytes(saved)
    result = check_json(tmp_path)
    assert result.verdicts == {"test_é": "vacuous", "test_sound": "sound"}
    assert [(test["line"], [one["line"] for one in test["findings"]]) for test in result.tests.values()] == [
        (3, [5]),
        (7, []),
    ]


def test_go_gives_the_same_result_however_it_is_saved(tmp_path):
    require_tool("go")
    external = GO.replace("package m", "package m_test").replace('"testing"', '(\n"testing"\n. "m"\n)')
    forms = {
        "bom": "\ufeff" + GO,
        "crlf": GO.replace("\n", "\r\n"),
        "build tag": "//go:build integration\n\n" + GO,
        "external": external,
    }
    for name, text in forms.items():
        write_files(tmp_path / name, GO_MODULE)
        (tmp_path / name / "m_test.go").write_bytes(text.encode())
    (tmp_path / "go.work").write_text("go 1.21\n\nuse ./bom\n")
    files = check_json(tmp_path).report["files"]
    assert [{test["id"]: test["verdict"] for test in file["tests"]} for file in files] == [GO_VERDICTS] * len(forms)


def test_src_layout_finds_its_helpers(tmp_path):
    test = "from pkg.testing import verify\n\ndef test_a():\n    verify(1)\n"
    files = {"src/pkg/__init__.py": "", "src/pkg/testing.py": "def verify(x):\n    assert x > f()\n"}
    assert check_json(project(tmp_path, files | {"tests/test_a.py": test})).verdicts == {"test_a": "sound"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("form", ["text", "json", "sarif", "github"])
def test_file_name_that_is_not_utf8(tmp_path, form):
    project(tmp_path, {os.fsdecode(b"test_caf\xe9.py"): ALWAYS_TRUE})
    result = check(tmp_path, "--format", form)
    assert (result.code, result.err) == (1, "")


BROKEN = {
    "syntax": (lambda path: path.write_text("def test_a(:\n"), "line 1"),
    "encoding": (lambda path: path.write_bytes(b"\n\n\nname = '\xe9'\n"), "UTF-8"),
    "utf-16": (lambda path: path.write_bytes(SOUND.encode("utf-16")), "UTF-8"),
    "coding line": (lambda path: path.write_text("# coding: nonsense\n"), "nonsense"),
    "null byte": (lambda path: path.write_bytes(b"x = 1\0\n"), "null"),
    "dangling link": (lambda path: path.symlink_to("nowhere"), "cannot be read"),
    "named pipe": (lambda path: os.mkfifo(path), "not a regular file"),
    "too large": (lambda path: path.write_bytes(b"#" * (MAX_FILE_BYTES + 1)), "limit of 10 MB"),
    "too deep": (lambda path: path.write_text("def test_a():\n    assert x" + " + x" * 100_000), "deep"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_broken_file_costs_only_itself(tmp_path, kind):
    spoil, cause = BROKEN[kind]
    spoil(project(tmp_path, {"test_good.py": SOUND}) / "test_bad.py")
    result = check_json(tmp_path)
    bad = result.report["files"][0]
    assert (result.code, result.verdicts, bad["listed"], bad["tests"]) == (3, {"test_sound": "sound"}, False, [])
    assert cause in bad["problem"]


def test_advice_on_excluding_a_broken_file_works_as_given(tmp_path):
    project(tmp_path, {"test_good.py": SOUND, "odd [1]/test_bad.py": "def ("})
    advice = re.search(r"(exclude = .*) under (\S+) in (\S+)", check(tmp_path).out)
    (tmp_path / advice[3]).write_text(f"{advice[2]}\n{advice[1]}\n")
    assert check_json(tmp_path).paths == ["test_good.py"]


def test_syntax_newer_than_the_interpreter_names_that_cause(tmp_path):
    newer = "type Id = int" if sys.version_info < (3, 12) else "some future syntax"
    result = check(project(tmp_path, {"test_a.py": f"{newer}\n{SOUND}"}))
    assert result.code == 3
    assert f"Python {sys.version_info.major}.{sys.version_info.minor}" in result.out
    assert "newer" in result.out


@pytest.mark.parametrize("error", [KeyError("x"), RecursionError(), MemoryError()])
def test_crash_in_the_analysis_costs_only_that_file(tmp_path, monkeypatch, error):
    def crashing(listing, judge_file=judge.judge_file):
        if listing.source.path.endswith("test_bad.py"):
            raise error
        return judge_file(listing)

    project(tmp_path, {"test_bad.py": ALWAYS_TRUE, "test_good.py": SOUND})
    with monkeypatch.context() as patch:
        patch.setattr(judge, "judge_file", crashing)
        result = check_json(tmp_path)
    assert (result.code, result.verdicts) == (3, {"test_sound": "sound"})
    assert check(tmp_path).code == 1


def test_deep_and_recursive_helper_chains_are_followed(tmp_path):
    chain = "".join(f"def step{n}(x):\n    step{n + 1}(x)\n    step{n // 2}(x)\n" for n in range(200))
    project(tmp_path, {"test_a.py": chain + "def step200(x):\n    assert x\ndef test_a():\n    step0(f())\n"})
    assert check_json(tmp_path).verdicts == {"test_a": "sound"}


def test_chain_beyond_the_limit_is_refused_and_not_passed(tmp_path):
    chain = "".join(f"def step{n}(x):\n    step{n + 1}(x)\n" for n in range(5000))
    project(tmp_path, {"test_a.py": chain + "def step5000(x):\n    pass\ndef test_a():\n    step0(f())\n"})
    result = run_child(tmp_path, "check", "--no-model")
    assert (result.code, result.err) == (3, "")
    assert "deep" in result.out


def test_without_go_its_files_are_unknown_and_the_rest_is_judged(tmp_path):
    project(tmp_path, GO_MODULE | {"m_test.go": GO, "test_a.py": SOUND})
    result = run_child(tmp_path, "check", "--no-model", "--format", "json", env=os.environ | {"PATH": str(tmp_path)})
    assert (result.code, result.verdicts) == (3, {"test_sound": "sound"})
    assert "go" in result.report["files"][0]["problem"]


def test_go_subprocess_that_dies_is_restarted(tmp_path, monkeypatch):
    require_tool("go")
    write_files(tmp_path, GO_MODULE | {"a_test.go": GO, "b/b_test.go": GO.replace("TestSound", "TestOther")})
    others, killed = psutil.Process().children(), []

    def analyse_then_kill(path, settings, analyse_path=batch.analyse_path):
        analysed = analyse_path(path, settings)
        for child in set(psutil.Process().children()) - set(others):
            child.kill()
            killed.append(child)
        return analysed

    monkeypatch.setattr(batch, "analyse_path", analyse_then_kill)
    result = check_json(tmp_path)
    assert (result.report["complete"], len(set(killed))) == (True, 2)
