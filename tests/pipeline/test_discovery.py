import os
import random
import subprocess

import pytest

from support.cli import ALWAYS_TRUE, SOUND, check, check_json, commit_all, git, project
from support.files import write_files
from testcritic.base.paths import relative_path
from testcritic.project.discovery import find_targets


def found(root, *paths, filter_named=False):
    targets = find_targets([str(root / path) for path in paths or ["."]], {"use_model": False}, filter_named)
    return [relative_path(target.path, str(root)) for target in targets]


def with_tests(root, *names, **files):
    return project(root, dict.fromkeys(names, SOUND) | files)


def test_leaves_out_what_is_not_the_project_s_own(tmp_path):
    folders = ("vendor", "a/testdata", "node_modules/x", ".tox", "venv", "my-env/lib", "lib/site-packages", "tests")
    with_tests(tmp_path, *(f"{folder}/test_a.py" for folder in folders), **{"my-env/pyvenv.cfg": ""})
    (tmp_path / "linked-env").symlink_to("my-env")
    assert found(tmp_path) == ["tests/test_a.py"]


def test_named_file_or_folder_overrules_every_pattern(tmp_path):
    patterns = {".gitignore": "ignored/\n", "testcritic.toml": 'exclude = ["old", "*_slow.py"]'}
    names = ["ignored/test_a.py", "odd_name.py", "old/deep/test_a.py", "tests/test_slow.py", "vendor/test_a.py"]
    with_tests(tmp_path, *names, "tests/test_a.py", **patterns)
    assert found(tmp_path) == found(tmp_path, "tests") == ["tests/test_a.py"]
    assert found(tmp_path, "ignored", "old/deep", "odd_name.py", "tests/test_slow.py", "vendor") == names
    assert found(tmp_path, *names, "tests/test_a.py", filter_named=True) == ["tests/test_a.py"]


PATTERNS = (
    *("a", "a/", "/a", "b/*", "b/**", "**/c", "a/**/c", "*", "*/", "c/*.py", "?", "[ab]", "a/b", "/*", "b c", "**/"),
    *("test_x.py", "/test_x.py", "*.py", "test_[xy].py", "a/test_*", "*y.py ", "# a", "\\a", "[", "**/b/**"),
)


@pytest.mark.parametrize("seed", range(3))
def test_gitignore_is_read_as_git_reads_it(tmp_path, seed):
    chance = random.Random(seed)
    folders = ("", "a/", "b/", "c/", "a/b/", "a/c/", "a/b/c/", "b/a/", "b/c/", "b c/")
    with_tests(tmp_path, *(f"{folder}test_{name}.py" for folder in folders for name in "xy"))
    git(tmp_path, "init")
    command = ["git", "-c", "core.excludesFile=", "ls-files", "-z", "--others", "--exclude-standard", "*test_?.py"]
    for _ in range(25):
        written = {}
        for file in (".gitignore", "a/.gitignore", ".git/info/exclude"):
            lines = [chance.choice(("", "", "!")) + chance.choice(PATTERNS) for _ in range(chance.randrange(4))]
            written[file] = chance.choice(("\n", "\r\n")).join(lines)
            (tmp_path / file).write_bytes(written[file].encode())
        kept = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
        assert found(tmp_path) == sorted(filter(None, kept.split("\0"))), written


def test_links_and_loops_give_each_file_once_by_its_own_name(tmp_path):
    root = with_tests(tmp_path / "project", "tests/test_a.py")
    write_files(tmp_path, {"common/test_b.py": SOUND, "test_beside.py": SOUND})
    links = {"alias": "tests", "tests/loop": "..", "up": "..", "self": "self", "common": "../common"}
    for name, destination in (links | {"a_test.py": "tests/test_a.py"}).items():
        (root / name).symlink_to(destination)
    (tmp_path / "common/back").symlink_to(root)
    assert found(root) == ["common/test_b.py", "tests/test_a.py"]
    assert found(root, "tests", "tests/test_a.py", "alias") == ["tests/test_a.py"]


def test_each_file_of_a_monorepo_has_its_own_project_s_settings(tmp_path):
    files = {
        "testcritic.toml": 'exclude = ["*/generated"]',
        "strict/pyproject.toml": "",
        "lax/pyproject.toml": '[tool.testcritic]\nseverity = { always-true = "information" }',
    }
    tests = {f"{folder}/test_a.py": ALWAYS_TRUE for folder in ("strict", "lax", "strict/generated", "lax/generated")}
    report = check_json(project(tmp_path, files | tests)).report
    severities = {file["path"]: file["tests"][0]["findings"][0]["severity"] for file in report["files"]}
    assert severities == {"lax/test_a.py": "information", "strict/test_a.py": "warning"}


def test_folder_that_cannot_be_searched_makes_the_review_incomplete(tmp_path, monkeypatch):
    with_tests(tmp_path, "open/test_a.py", "shut/test_a.py")
    scandir = os.scandir

    # Permissions do not bind root, which CI may run as.
    def refusing(path):
        if str(path).endswith("shut"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    result = check(tmp_path)
    assert result.code == 3
    assert "not listed: shut: " in result.out
    assert "Judged 1 of 1 test" in result.out


@pytest.mark.parametrize("git_works", [True, False])
def test_tracked_files_are_read_wherever_they_lie(tmp_path, monkeypatch, git_works):
    tracked = [".github/test_a.py", "build/deep/test_a.py", "test_local.py"]
    commit_all(with_tests(tmp_path, *tracked, "old/test_a.py", **{"testcritic.toml": 'exclude = ["old"]'}))
    with_tests(tmp_path, ".github/test_b.py", "build/deep/test_b.py", **{".gitignore": "build/\n*_local.py\n"})
    if not git_works:
        monkeypatch.setenv("PATH", "")
    assert found(tmp_path) == tracked
    assert found(tmp_path, *tracked, "build/deep/test_b.py", filter_named=True) == tracked


def test_vendor_among_the_tests_is_the_project_s_own_unless_it_is_a_copied_project(tmp_path):
    own = ["shop/vendor/test_a.py", "tests/vendor/test_a.py"]
    with_tests(tmp_path, *own, "tests/vendor/six/test_a.py", **{"tests/vendor/six/setup.py": ""})
    assert found(tmp_path) == own


def test_go_files_in_vendor_and_testdata_count_as_for_go_test(tmp_path):
    with_tests(tmp_path, "shop/vendor/a_test.go", "shop/vendor/lib/a_test.go", "tests/testdata/a_test.go")
    assert found(tmp_path) == ["shop/vendor/a_test.go"]
    assert found(tmp_path, "tests/testdata") == ["tests/testdata/a_test.go"]


JAVASCRIPT_TEST = 'it("adds", () => { expect(add(1, 2)).toBe(3); });\n'


@pytest.mark.parametrize(
    ("name", "text", "is_found"),
    [
        ("tests/smoke.py", SOUND, True),
        ("shop/config_tests.py", SOUND, True),
        ("testcart.py", "class Cart(unittest.TestCase):\n    def test_a(self): ...\n", True),
        ("spec/cart_spec.py", 'with description("cart"):\n    pass\n', True),
        ("tests/conftest.py", SOUND, False),
        ("tests/fixtures/sample.py", SOUND, False),
        ("shop/database.py", "def test_connection(): ...\n", False),
        ("src/cartSpec.js", JAVASCRIPT_TEST, True),
        ("src/Cart.cy.tsx", JAVASCRIPT_TEST, True),
        ("checks/cart.js", "\ufeff" + JAVASCRIPT_TEST, True),
        ("src/cart.ts", f"export const a = 1;\r\nif (import.meta.vitest) {{\r\n  {JAVASCRIPT_TEST}}}", True),
        ("src/openApiSpec.js", "export const paths = {};\n", False),
        ("src/match.js", "export const is = (text) => /a/.test(text);\n", False),
    ],
)
def test_content_decides_where_the_name_does_not(tmp_path, name, text, is_found):
    assert found(project(tmp_path, {name: text})) == [name] * is_found


def test_vitest_s_in_source_tests_are_judged(tmp_path):
    text = (
        'if (import.meta.vitest) {\n  const { it, expect } = import.meta.vitest;\n  it("a", () => { expect(f()); });\n}'
    )
    assert check_json(project(tmp_path, {"src/cart.ts": text})).findings == [("a", "missing-matcher")]


@pytest.mark.parametrize(
    "settings",
    [
        {"pyproject.toml": '[tool.pytest_env]\nA = "1"', "tox.ini": "[pytest]\npython_files = check_*.py"},
        {"pytest.ini": '[pytest]\naddopts = -q -o "python_files=verify_*.py check_*.py"'},
        {"pyproject.toml": '[tool.pytest]\naddopts = ["--override-ini=python_files=check_*.py"]'},
        {"pyproject.toml": '[tool.pytest.ini_options]\ntestpaths = ["qa"]'},
        {"setup.cfg": "[tool:pytest]\ntestpaths = qa/check_*.py"},
    ],
)
def test_pytest_s_settings_are_read_as_pytest_reads_them(tmp_path, settings):
    assert found(with_tests(tmp_path, "qa/check_a.py", "shop/other.py", **settings)) == ["qa/check_a.py"]
