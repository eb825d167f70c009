"""`check` with the model on, against a scripted server."""

from pathlib import Path

import pytest

from support.cli import ALWAYS_TRUE, SOUND, commit_all, edit, project, run, run_child
from support.model_server import Status, by_key
from support.tools import require_tool
from testcritic.cli import model_review
from testcritic.pipeline import review
from testcritic.project.settings import load_settings

RUBY = 'it "adds" do\n  total\nend\n'


@pytest.fixture
def ask(tmp_path, model_server):
    return lambda *arguments: run(tmp_path, "check", *model_server.flags(), *arguments)


def flag_everything(key, call):
    return "scripted \x1b[2J reason" if key == "reason" else None if key in ("line", "hint") else "vacuous"


def test_model_reads_what_analysis_passed_and_only_once(tmp_path, ask, model_server):
    project(tmp_path, {"test_a.py": SOUND + ALWAYS_TRUE})
    first, second = ask("--format", "json"), ask("--format", "json")
    assert {name: test["basis"] for name, test in first.tests.items()} == {
        "test_sound": "model",
        "test_tuple": "analysis",
    }
    assert second.tests == first.tests
    assert (first.report["usage"]["calls"], second.report["usage"]["calls"], len(model_server.calls)) == (1, 0, 1)
    assert "1 test came from the cache" in second.err
    assert "Model: 1 call" in ask("--no-cache").out


def test_model_flag_is_advisory_stays_text_and_can_be_ignored(tmp_path, ask, model_server):
    project(tmp_path, {"test_a.py": SOUND})
    model_server.behaviour = by_key(flag_everything)
    result = ask()
    assert (result.code, ask("--strict").code) == (0, 1)
    assert "(the model's opinion)" in result.out
    assert "cost unavailable (set input-price and output-price)" in result.out
    assert "\x1b" not in result.out
    edit(tmp_path / "test_a.py", "():", "():  # testcritic: ignore[suspected-vacuous]")
    assert ask("--strict").code == 0


def test_model_that_is_down_costs_no_finding_and_is_named_once(tmp_path, ask, model_server):
    project(tmp_path, {"test_a.py": SOUND, "test_b.py": SOUND, "test_c.py": ALWAYS_TRUE})
    model_server.go_down()
    result = ask()
    assert result.code == 1
    assert "warning[always-true]" in result.out
    assert "2 tests not read (model_unavailable)" in result.out
    assert (result.out + result.err).count("ollama serve") == 1
    clean = ask("test_a.py", "--format", "json")
    assert clean.err.count("ollama serve") == 1
    assert (clean.code, clean.report["complete"], clean.verdicts) == (3, False, {"test_sound": "unjudged"})


def test_large_run_prepares_no_question_for_a_model_that_was_never_there(tmp_path, ask, model_server, monkeypatch):
    project(tmp_path, {f"test_{number}.py": SOUND + ALWAYS_TRUE for number in range(12)} | {"a_spec.rb": RUBY})
    model_server.go_down()
    with monkeypatch.context() as patch:
        patch.setattr(model_review, "MANY_FILES", 1000)
        prepared = ask(".", "a_spec.rb", "--format", "json", "--no-cache")
    monkeypatch.delattr(model_review, "prepare_plans")
    assert ask(".", "a_spec.rb", "--format", "json", "--no-cache") == prepared


def test_model_that_is_not_pulled_gets_the_exact_command(tmp_path, ask, model_server):
    project(tmp_path, {"test_a.py": SOUND})
    model_server.behaviour = Status(404, "model 'scripted' not found")
    result = ask()
    assert (result.code, result.out.count("ollama pull scripted")) == (3, 1)


def test_run_over_the_budget_says_so_before_it_starts(tmp_path, ask):
    project(tmp_path, {"test_a.py": SOUND})
    result = ask("--token-budget", "1", "--format", "json")
    assert "estimated" in result.err
    assert (result.code, result.tests["test_sound"]["cause"]) == (3, "budget")


def test_named_file_in_another_language_gets_the_unkeyed_answer(tmp_path, ask, model_server):
    project(tmp_path, {"cart_spec.rb": RUBY})
    model_server.behaviour = {"findings": [{"line": 2, "verdict": "vacuous", "reason": "no check", "hint": "add one"}]}
    result = ask("cart_spec.rb", "--format", "json")
    [file] = result.report["files"]
    assert (result.code, file["language"], file["listed"], file["tests"]) == (3, "ruby", False, [])
    assert [(finding["line"], finding["basis"]) for finding in file["findings"]] == [(2, "model")]
    assert "coverage is unknown" in file["problem"]


def test_each_project_decides_whether_the_model_reads_it(tmp_path, ask, model_server):
    files = {"secret/testcritic.toml": "use-model = false", "secret/test_a.py": SOUND.replace("sound", "secret")}
    project(tmp_path, files | {"test_b.py": SOUND})
    bases = {name: test["basis"] for name, test in ask("--format", "json").tests.items()}
    assert bases == {"test_secret": "analysis", "test_sound": "model"}
    assert not any("test_secret" in call.prompt for call in model_server.calls)


def test_link_out_of_the_project_is_not_sent(tmp_path, tmp_path_factory, ask, model_server):
    outside = tmp_path_factory.mktemp("outside") / "private.py"
    outside.write_text(SOUND)
    (project(tmp_path, {}) / "test_link.py").symlink_to(outside)
    result = ask()
    assert (result.code, model_server.calls) == (3, [])
    assert "outside the project" in result.out


def test_changed_asks_only_about_touched_tests(tmp_path, ask, model_server):
    commit_all(project(tmp_path, {"test_a.py": SOUND + "\n\ndef test_edited():\n    assert total() == 4\n"}))
    edit(tmp_path / "test_a.py", "4", "5")
    assert ask("--format", "json", "--changed").verdicts == {"test_edited": "sound"}
    assert not any("test_sound" in call.prompt for call in model_server.calls)


def test_workers_prepare_the_same_questions(tmp_path, ask, model_server):
    project(tmp_path, {"a/test_a.py": SOUND, "b/test_b.py": SOUND.replace("sound", "other") + ALWAYS_TRUE})
    pooled = run_child(tmp_path, "check", *model_server.flags(), "--jobs", "2", "--format", "json")
    assert pooled.report["files"] == ask("--format", "json", "--no-cache").report["files"]


SHOPS = {
    "python": {
        "cart.py": "def total():\n    return 30 + 1\n",
        "test_a.py": "from cart import total\n\ndef test_total():\n    assert total() == 31\n",
    },
    "javascript": {
        "cart.js": "export function total() { return 30 + 1; }\n",
        "a.test.js": "import { total } from './cart.js';\ntest('total', () => { expect(total()).toBe(31); });\n",
    },
    "go": {
        "cart.go": "package cart\n\nfunc Total() int { return 30 + 1 }\n",
        "a_test.go": 'package cart\nimport "testing"\nfunc TestTotal(t *testing.T) { if Total() != 31 { t.Fatal() } }',
        "go.mod": "module cart\n\ngo 1.21\n",
    },
}


@pytest.fixture
def analysed(monkeypatch, files_settled):
    """The names of the files that are analysed."""
    names, real = [], review.analyse

    def noting(source, *arguments):
        names.append(Path(source.path).name)
        return real(source, *arguments)

    monkeypatch.setattr(review, "analyse", noting)
    return names


@pytest.mark.parametrize("language", SHOPS)
def test_warm_run_analyses_only_files_whose_prompts_may_have_changed(tmp_path, ask, model_server, analysed, language):
    if language == "go":
        require_tool("go")
    subject, test_file, *_ = SHOPS[language]
    project(tmp_path, SHOPS[language] | {"other/test_b.py": SOUND + ALWAYS_TRUE})
    model_server.behaviour = by_key(flag_everything)
    cold = ask("--format", "json")
    assert sorted(analysed) == sorted([test_file, "test_b.py"])

    analysed.clear()
    warm = ask("--format", "json")
    assert (analysed, warm.report["files"], warm.report["usage"]["calls"]) == ([], cold.report["files"], 0)
    assert "2 tests came from the cache" in warm.err

    edit(tmp_path / subject, "30 + 1", "29 + 2")
    ask()
    assert analysed == [test_file]
    assert "29 + 2" in model_server.calls[-1].prompt


@pytest.mark.parametrize(
    ("suffix", "door", "code", "test"),
    [
        (
            "py",
            "from first import total\n",
            "def total():\n    return {}\n",
            "from door import total\n\ndef test_total():\n    assert total() == 31\n",
        ),
        (
            "js",
            "export { total } from './first.js';\n",
            "export function total() {{ return {}; }}\n",
            "import { total } from './door.js';\ntest('total', () => { expect(total()).toBe(31); });\n",
        ),
    ],
)
def test_a_change_on_the_way_to_the_code_renews_each_prompt(tmp_path, ask, analysed, suffix, door, code, test):
    names = [f"{name}_test.py" if suffix == "py" else f"{name}.test.js" for name in "ab"]
    subjects = {f"first.{suffix}": code.format(31), f"second.{suffix}": code.format(32), f"door.{suffix}": door}
    project(tmp_path, subjects | dict.fromkeys(names, test))
    ask()
    edit(tmp_path / f"door.{suffix}", "first", "second")
    assert ask("--format", "json").report["usage"]["calls"] > 0
    assert sorted(analysed) == sorted(names * 2)


def test_warm_run_with_the_model_down_analyses_nothing(tmp_path, ask, model_server, analysed):
    project(tmp_path, {"test_a.py": SOUND + ALWAYS_TRUE})
    model_server.go_down()
    assert ask("--format", "json") == ask("--format", "json")
    assert analysed == ["test_a.py"]


def test_warm_run_heeds_what_is_newly_withheld_and_the_cache_holds_no_prompt(tmp_path, ask, analysed):
    project(tmp_path, SHOPS["python"])
    assert ask("--format", "json").tests["test_total"]["detail"] is None
    stored = b"".join(file.read_bytes() for file in Path(load_settings(tmp_path).cache_dir).iterdir())
    assert b"test_total" in stored
    assert b"30 + 1" not in stored
    (tmp_path / ".gitignore").write_text("cart.py\n")
    assert "cart.py is ignored by git" in ask("--format", "json").tests["test_total"]["detail"]
