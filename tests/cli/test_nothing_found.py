import pytest

from support.cli import ALWAYS_TRUE, SOUND, check, check_json, commit_all, project, run

NO_TESTS = {"test_empty.py": "def helper():\n    pass\n"}


@pytest.mark.parametrize("files", [{}, NO_TESTS], ids=["no files", "no tests"])
@pytest.mark.parametrize(
    "command",
    [
        "list",
        "list --format json",
        *(f"check --no-model --format {name}" for name in ("text", "json", "sarif", "github")),
        "check --no-model --diff",
        "check --no-model --shard 1/2",
        "check --no-model --changed",
        "prove .",
        "prove . --format json",
        "bench . --no-model",
        "bench . --no-model --format json",
    ],
)
def test_search_that_finds_no_test_is_incomplete_and_says_where_it_looked(tmp_path, files, command):
    commit_all(project(tmp_path, files))
    result = run(tmp_path, *command.split())
    assert result.code == 3
    assert f"found in {tmp_path}" in result.out + result.err


def test_every_format_marks_it_as_a_failure(tmp_path):
    project(tmp_path, NO_TESTS)
    for report in (check_json(tmp_path).report, run(tmp_path, "list", "--format", "json").report):
        assert report["complete"] is False
        assert "test_empty.py" in report["notes"][0]
    assert "The review is incomplete" in check(tmp_path).out
    assert check(tmp_path, "--format", "github").out.startswith("::error ")
    assert check(tmp_path, "--format", "sarif").report["runs"][0]["invocations"][0]["executionSuccessful"] is False


def test_run_that_is_narrowed_to_nothing_is_complete(tmp_path):
    commit_all(project(tmp_path, NO_TESTS | {"test_a.py": SOUND}))
    shards = [("--shard", f"{index}/9") for index in range(1, 10)]
    for arguments in (*shards, ("--changed",), ("--force-exclude", "shop.py"), ("--force-exclude", "test_empty.py")):
        result = check_json(tmp_path, *arguments)
        assert (result.code, result.report["complete"]) == (0, True)


def test_search_that_went_astray_leaves_the_baseline_alone(tmp_path):
    project(tmp_path, {"test_a.py": ALWAYS_TRUE})
    check(tmp_path, "--write-baseline", "known.json")
    before = (tmp_path / "known.json").read_text()
    project(tmp_path, {"testcritic.toml": 'exclude = ["*"]'})
    assert check(tmp_path, "--write-baseline", "known.json").code == 3
    assert (tmp_path / "known.json").read_text() == before
