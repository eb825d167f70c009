import json
import os

import pytest

from support.cli import ALWAYS_TRUE, check, check_json, commit_all, edit, git, project
from testcritic.base.source import Edit
from testcritic.ir.frontend import Project
from testcritic.languages import language_for, read_source
from testcritic.results.types import Fix

FLAWED = "def test_tuple():\n    name = f('é'); assert (name == 'é', 'wrong')\n    assert (name, 'empty')"
FIXED = "def test_tuple():\n    name = f('é'); assert name == 'é', 'wrong'\n    assert name, 'empty'"

MIXED = "def test_a():\n    assert (f(), 'no')\n    f() == 1\n"

SAVED_AS = {
    "plain": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed line ends": lambda text: f"# one\r\n\f\n{text}\r\n".encode(),
    "latin-1": lambda text: f"# coding: latin-1\n{text}\n".encode("latin-1"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_fix_changes_nothing_but_the_flaws(tmp_path, form):
    path = project(tmp_path, {}) / "test_a.py"
    path.write_bytes(SAVED_AS[form](FLAWED))
    path.chmod(0o751)
    result = check(tmp_path, "--fix")
    assert path.read_bytes() == SAVED_AS[form](FIXED)
    assert (result.code, path.stat().st_mode & 0o777) == (0, 0o751)
    assert "Fixed 2 findings in 1 file. Revived checks may now fail" in result.out


@pytest.mark.parametrize("form", SAVED_AS)
def test_diff_is_a_patch_that_git_applies(tmp_path, form):
    path = project(tmp_path, {}) / "test_my é.py"
    path.write_bytes(SAVED_AS[form](FLAWED))
    result = check(tmp_path, "--diff")
    assert (result.code, path.read_bytes()) == (1, SAVED_AS[form](FLAWED))
    (tmp_path / "fixes.patch").write_bytes(result.out.encode(errors="surrogateescape"))
    git(tmp_path, "apply", "fixes.patch")
    assert path.read_bytes() == SAVED_AS[form](FIXED)


def test_moved_lines_keep_their_line_ends(tmp_path):
    text = "import pytest\ndef test_a():\n    with pytest.raises(E) as e:\n        f()\n        assert e.value.code\n"
    project(tmp_path, {"test_lf.py": text})
    (tmp_path / "test_crlf.py").write_bytes(text.replace("\n", "\r\n").encode())
    assert check(tmp_path, "--fix").code == 0
    assert (tmp_path / "test_crlf.py").read_bytes() == (tmp_path / "test_lf.py").read_bytes().replace(b"\n", b"\r\n")


def test_link_stays_a_link(tmp_path):
    project(tmp_path, {"real.py": FLAWED})
    (tmp_path / "test_a.py").symlink_to("real.py")
    check(tmp_path, "--fix")
    assert (tmp_path / "test_a.py").is_symlink()
    assert (tmp_path / "real.py").read_text(encoding="utf-8") == FIXED


def test_inherited_flaw_is_fixed_once(tmp_path):
    text = "class TestA:\n    def test_it(self):\n        assert (f(), 'x')\n\nclass TestB(TestA):\n    pass\n"
    result = check(project(tmp_path, {"test_a.py": text}), "--fix")
    assert (tmp_path / "test_a.py").read_text() == text.replace("(f(), 'x')", "f(), 'x'")
    assert "Fixed 1 finding" in result.out


def test_only_reported_findings_are_fixed(tmp_path):
    ignored = ALWAYS_TRUE.replace("():", "():  # testcritic: ignore[always-true]")
    project(tmp_path, {"test_old.py": ALWAYS_TRUE, "test_ignored.py": ignored})
    check(tmp_path, "--write-baseline", "known.json")
    project(tmp_path, {"test_new.py": FLAWED})
    check(tmp_path, "--fix", "--baseline", "known.json")
    texts = [(tmp_path / f"test_{name}.py").read_text(encoding="utf-8") for name in ("old", "ignored", "new")]
    assert texts == [ALWAYS_TRUE, ignored, FIXED]


def test_with_changed_fixes_only_touched_tests(tmp_path):
    commit_all(project(tmp_path, {"test_a.py": ALWAYS_TRUE + "\n\ndef test_edited():\n    assert f()\n"}))
    edit(tmp_path / "test_a.py", "assert f()", "assert (g(), 'x')")
    assert check_json(tmp_path, "--fix", "--changed").verdicts == {"test_edited": "sound"}
    assert (tmp_path / "test_a.py").read_text().startswith(ALWAYS_TRUE)


def test_edit_that_would_break_the_file_is_not_written(tmp_path, monkeypatch):
    path = str(project(tmp_path, {"test_a.py": ALWAYS_TRUE}) / "test_a.py")
    listing = language_for(path).list_tests(read_source(path), Project(str(tmp_path)))
    monkeypatch.setattr(
        type(listing), "repair", lambda self, rule, span, cause: Fix("Break", (Edit(span, "(("),), True)
    )
    result = check(tmp_path, "--fix")
    assert (result.code, (tmp_path / "test_a.py").read_text()) == (1, ALWAYS_TRUE)
    assert "test_a.py is not fixed: the edits would break it" in result.out


def test_read_only_file_is_left_and_named(tmp_path, monkeypatch):
    project(tmp_path, {"test_a.py": ALWAYS_TRUE})
    # Permissions do not bind root, which CI may run as.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    result = check(tmp_path, "--fix")
    assert (result.code, (tmp_path / "test_a.py").read_text()) == (1, ALWAYS_TRUE)
    assert "test_a.py is not fixed: it is read-only" in result.out


@pytest.mark.parametrize(
    ("flags", "body", "said"),
    [
        (["--fix"], "assert f(), 'no'\n    f() == 1", "--fix --unsafe-fixes can repair 1 by guessing"),
        (["--fix", "--unsafe-fixes"], "assert f(), 'no'\n    assert f() == 1", "Fixed 2 findings"),
        (["--unsafe-fixes"], "assert (f(), 'no')\n    f() == 1", "No file was changed"),
    ],
)
def test_guesses_are_applied_only_when_asked_for(tmp_path, flags, body, said):
    result = check(project(tmp_path, {"test_a.py": MIXED}), *flags)
    assert (tmp_path / "test_a.py").read_text() == f"def test_a():\n    {body}\n"
    assert said in " ".join(result.out.split())


def test_diff_shows_guesses_only_when_asked_for(tmp_path):
    certain = check(project(tmp_path, {"test_a.py": MIXED}), "--diff")
    assert "assert f() == 1" not in certain.out
    assert "--unsafe-fixes adds 1 edit" in certain.err
    assert "+    assert f() == 1" in check(tmp_path, "--diff", "--unsafe-fixes").out


def test_reports_say_which_fixes_are_safe(tmp_path):
    project(tmp_path, {"test_a.py": f"{MIXED}    assert True or f()\n"})
    (test,) = json.loads(check(tmp_path, "--format", "json").out)["files"][0]["tests"]
    assert [finding["fix_safe"] for finding in test["findings"]] == [True, False, None]
    results = json.loads(check(tmp_path, "--format", "sarif").out)["runs"][0]["results"]
    assert [fix["properties"]["safe"] for result in results for fix in result.get("fixes", ())] == [True, False]
    text = " ".join(check(tmp_path).out.split())
    assert "(--fix can do this: Remove the parentheses)" in text
    assert "(--fix --unsafe-fixes would guess: Assert the result)" in text
    assert "--fix can repair 1 (--diff shows how). --fix --unsafe-fixes can repair 1 more" in text
