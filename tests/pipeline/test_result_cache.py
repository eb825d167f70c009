"""A cached result always equals a cold one."""

import os
import random
import time
from pathlib import Path

import pytest

from support.cli import ALWAYS_TRUE, SOUND, check_json, project
from support.tools import require_tool
from testcritic.pipeline import batch, result_cache

pytestmark = pytest.mark.usefixtures("files_settled")

CHECKS, SILENT = "def verify(x):\n    assert x > 0\n", "def verify(x):\n    return x + 0\n"
FIXTURE = "import pytest\n\n@pytest.fixture{}\ndef guard():\n    yield\n    {}\n"
METHOD = "class Base:\n    def test_inherited(self):\n        {}\n"
GO_HEADER = 'package m\n\nimport "testing"\n\n'

# Each file's possible contents. None is its absence.
PYTHON = {
    "tests/test_a.py": [
        "from helpers import verify\n\ndef test_a(guard):\n    verify(f())\n\ndef spec_b():\n    pass\n",
        "from helpers import verify\n\ndef test_a():\n    verify(f())\n",
        ALWAYS_TRUE,
        "def (",
    ],
    "tests/test_b.py": [
        "from helpers import verify\nfrom shop import total\n\ndef test_b():\n    verify(total())\n",
        "from base import Base\n\nclass TestB(Base):\n    pass\n",
        None,
    ],
    "tests/test_c.py": ["from base import Base\nfrom shop import total\n\nclass C(Base):\n  def test_c(s): total()\n"],
    "tests/helpers.py": [CHECKS, SILENT, "from inner import verify\n", "def (", None],
    "helpers.py": [CHECKS, SILENT, None],
    "tests/inner.py": [CHECKS, SILENT, None],
    "tests/__init__.py": ["", None, None],
    "tests/base.py": [
        METHOD.format("assert (f(), 1)"),
        METHOD.format("assert (f(), 1)  # testcritic: ignore"),
        "import unittest\n\nclass Base(unittest.TestCase):\n    def tearDown(self):\n        assert f()\n",
        None,
    ],
    "conftest.py": [FIXTURE.format("", "assert f()"), FIXTURE.format("(autouse=True)", "assert f()"), None],
    "tests/conftest.py": [FIXTURE.format("", "pass"), None],
    "pytest.ini": ["[pytest]\npython_functions = spec_*\n", None, None],
    "testcritic.toml": [
        'ignore = ["always-true"]',
        'select = ["no-check"]',
        'severity = { no-check = "warning" }',
        'assertion-helpers = ["verify", "total"]',
        None,
    ],
}
GO = {
    "go.mod": ["module m\n\ngo 1.21\n", "module other\n\ngo 1.22\n"],
    "a_test.go": [GO_HEADER + "func TestA(t *testing.T) { verify(t, 1) }\n"],
    "b_test.go": ['package m\n\nimport (\n"m/kit"\n"testing"\n)\n\nfunc TestB(t *testing.T) { kit.Verify(t, 1) }\n'],
    "help_test.go": [
        GO_HEADER + "func verify(t *testing.T, n int) { if n != len(t.Name()) { t.Fail() } }\n",
        GO_HEADER + "func verify(t *testing.T, n int) {}\n",
        None,
    ],
    "kit/kit.go": [
        'package kit\n\nimport "testing"\n\nfunc Verify(t *testing.T, n int) { if n != len(t.Name()) { t.Fail() } }\n',
        'package kit\n\nimport "testing"\n\nfunc Verify(t *testing.T, n int) {}\n',
        None,
    ],
}
JAVASCRIPT = {
    "a.test.js": ['import { verify } from "./helpers";\n\ntest("a", () => { verify(1); });\n'],
    "b.test.js": ['import { verify } from "./helpers";\n\ntest("b", () => { verify(2); });\n', None],
    "helpers.js": ["export function verify(n) { expect(f(n)).toBe(1); }\n", "export function verify(n) {}\n", None],
    "helpers/index.ts": ["export function verify(n: number) { expect(f(n)).toBe(1); }\n", None],
    "c.test.js": ['test("c", () => {});\n'],
    "package.json": ["{}", '{"devDependencies": {"ava": "6"}}', None],
}


def set_content(path, text):
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    if text is not None:
        path.write_text(text)
        # As after `rsync -t` or unpacking an archive.
        os.utime(path, (1, 1))


@pytest.fixture
def analysed(monkeypatch):
    """The names of the files that were analysed, and so not recalled."""
    names = []

    def recording(path, settings, analyse_path=batch.analyse_path):
        names.append(os.path.basename(path))
        return analyse_path(path, settings)

    monkeypatch.setattr(batch, "analyse_path", recording)
    return names


@pytest.mark.parametrize(
    ("choices", "seed", "steps"),
    [(PYTHON, 1, 60), (PYTHON, 2, 60), (GO, 3, 12), (JAVASCRIPT, 4, 25)],
    ids=["python-1", "python-2", "go", "javascript"],
)
def test_warm_equals_cold_through_seeded_edits(tmp_path, choices, seed, steps):
    if choices is GO:
        require_tool("go")
    chance = random.Random(seed)
    project(tmp_path, {})
    current = {name: contents[0] for name, contents in choices.items()}
    for name, text in current.items():
        set_content(tmp_path / name, text)
    edits = [(name, text) for name, contents in choices.items() for text in contents]
    reports = set()
    for step in range(steps):
        warm = check_json(tmp_path)
        assert warm == check_json(tmp_path, "--no-cache"), f"step {step}"
        assert "Please report this bug" not in warm.out
        reports.add(warm.out)
        name, text = chance.choice([(name, text) for name, text in edits if text != current[name]])
        set_content(tmp_path / name, text)
        current[name] = text
    assert len(reports) > 2


def test_only_what_an_edit_can_affect_is_analysed_again(tmp_path, analysed):
    uses_helper = "from helpers import verify\n\ndef test_a():\n    verify(f())\n"
    project(tmp_path, {"helpers.py": CHECKS, "test_a.py": uses_helper, "test_b.py": SOUND})

    def analysed_by_a_run():
        analysed.clear()
        check_json(tmp_path)
        return sorted(analysed)

    assert analysed_by_a_run() == ["test_a.py", "test_b.py"]
    (tmp_path / "test_b.py").touch()
    assert analysed_by_a_run() == []
    (tmp_path / "helpers.py").write_text(SILENT)
    assert analysed_by_a_run() == ["test_a.py"]


def test_untouched_files_are_not_read_but_an_edit_that_keeps_size_and_date_is_seen(tmp_path, monkeypatch):
    live, dead = "def test_a():\n    assert f()\n", "def test_a():\n    assert 123\n"
    path = project(tmp_path, {"test_a.py": live, "test_b.py": SOUND}) / "test_a.py"
    check_json(tmp_path)
    # As a checkout does. The next run takes note of it.
    path.touch()
    check_json(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(result_cache, "content_digest", lambda path: pytest.fail(f"{path} was read"))
        assert check_json(tmp_path).code == 0
    before = path.stat()
    path.write_text(dead)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert check_json(tmp_path).code == 1


def test_the_stamp_of_a_file_that_has_just_changed_is_not_trusted(tmp_path, monkeypatch):
    project(tmp_path, {"test_a.py": "def test_a():\n    assert f()\n", "test_b.py": SOUND})
    monkeypatch.setattr(result_cache, "time_ns", lambda: time.time_ns() + 10**8)
    # As on a file system that counts whole seconds.
    monkeypatch.setattr(result_cache, "stamp_of", lambda status: (0, 0, status.st_size))
    assert check_json(tmp_path).code == 0
    (tmp_path / "test_a.py").write_text("def test_a():\n    assert 123\n")
    assert check_json(tmp_path).code == 1


def test_file_that_is_saved_during_a_run_is_not_kept(tmp_path, monkeypatch):
    project(tmp_path, {"test_a.py": SOUND, "test_b.py": SOUND})

    def analyse_then_save(path, settings, analyse_path=batch.analyse_path):
        analysed = analyse_path(path, settings)
        Path(path).write_text(ALWAYS_TRUE)
        return analysed

    with monkeypatch.context() as patch:
        patch.setattr(result_cache, "time_ns", time.time_ns)
        patch.setattr(batch, "analyse_path", analyse_then_save)
        assert check_json(tmp_path).code == 0
    assert check_json(tmp_path).code == 1


def test_another_build_or_interpreter_starts_afresh(tmp_path, analysed, monkeypatch):
    project(tmp_path, {"test_a.py": SOUND, "test_b.py": SOUND})
    check_json(tmp_path)
    monkeypatch.setattr("testcritic.pipeline.result_cache._tools_digest", lambda language: b"another")
    check_json(tmp_path)
    assert analysed.count("test_a.py") == 2


def test_no_cache_writes_nothing(tmp_path):
    project(tmp_path, {"test_a.py": SOUND, "test_b.py": SOUND})
    check_json(tmp_path, "--no-cache")
    assert not os.path.exists(os.environ["TESTCRITIC_CACHE_DIR"])
