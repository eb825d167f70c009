"""Where settings come from, and what each source may say. Nothing here connects to anything."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.files import write_files
from testcritic.project.settings import SettingsError, load_settings
from testcritic.project.settings.effective import PROJECT_SETTINGS, USER_SETTINGS
from testcritic.project.settings.naming import spelled


def error_of(root, overrides=None):
    with pytest.raises(SettingsError) as caught:
        load_settings(root, overrides)
    return str(caught.value)


def test_defaults(root, monkeypatch):
    monkeypatch.delenv("OLLAMA_HOST")
    settings = load_settings(root)
    model = settings.model
    assert (model.provider, model.model, model.base_url) == ("ollama", "qwen3.6:35b-a3b", "http://127.0.0.1:11434")
    assert (settings.use_model, settings.use_cache, model.token_budget) == (True, True, 500_000)
    assert (model.input_price, model.hosted) == (None, False)


def test_a_flag_beats_the_environment_which_beats_the_users_file(root, monkeypatch, write_user_file):
    def chosen(overrides):
        settings = load_settings(root, overrides)
        return settings.model.model, settings.origins["model"]

    path = write_user_file('model = "saved"')
    assert chosen({"model": None}) == ("saved", str(path))
    monkeypatch.setenv("TESTCRITIC_MODEL", "variable")
    assert chosen({"model": ""}) == ("variable", "TESTCRITIC_MODEL")
    assert chosen({"model": "flag"}) == ("flag", "flag or editor setting")


def test_the_project_replaces_the_users_lists_and_adds_to_severities(root, write_user_file):
    write_user_file('exclude = ["mine"]\nseverity = { no-check = "warning", always-true = "warning" }')
    write_files(root, {"testcritic.toml": 'exclude = ["ours"]\nseverity = { always-true = "information" }'})
    settings = load_settings(root)
    assert settings.exclude == ("ours",)
    assert settings.severity == {"no-check": "warning", "always-true": "information"}


@pytest.mark.parametrize("key", ["token-budget", "token_budget", "tokenBudget"])
def test_each_editors_spelling_is_accepted(root, key):
    assert load_settings(root, {key: 7}).model.token_budget == 7


def test_variables_are_converted_and_blank_ones_are_unset(root, monkeypatch):
    monkeypatch.setenv("TESTCRITIC_TIMEOUT", "1.5")
    monkeypatch.setenv("TESTCRITIC_USE_CACHE", "false")
    monkeypatch.setenv("TESTCRITIC_PROVIDER", " ")
    settings = load_settings(root)
    assert (settings.model.timeout, settings.use_cache, settings.model.provider) == (1.5, False, "ollama")


@pytest.mark.parametrize("name, header", [("testcritic.toml", ""), ("pyproject.toml", "[tool.testcritic]\r\n")])
def test_a_file_saved_on_windows(root, name, header):
    (root / name).write_bytes(f'\ufeff{header}assertion-helpers = ["prüfe_*"]\r\n'.encode())
    assert load_settings(root).project.assertion_helpers == ("prüfe_*",)


def test_both_project_files_count_and_our_own_wins(root):
    shared = '[tool.testcritic]\nexclude = ["shared"]\nuse-model = false'
    write_files(root, {"testcritic.toml": 'exclude = ["own"]', "pyproject.toml": shared})
    settings = load_settings(root)
    assert (settings.exclude, settings.use_model) == (("own",), False)


def test_a_package_inherits_from_its_repository_but_not_from_beyond(root):
    files = {"testcritic.toml": 'exclude = ["a"]', "package/pyproject.toml": "[project]", "clone/.git": ""}
    write_files(root, files)
    inherited = load_settings(root / "package")
    assert (inherited.exclude, inherited.exclude_root) == (("a",), str(root))
    assert inherited.project.root == str(root / "package")
    assert load_settings(root / "clone").exclude == ()


def test_a_package_with_its_own_settings_keeps_only_its_repositorys_ban_on_the_model(root):
    write_files(
        root, {"testcritic.toml": 'exclude = ["a"]\nuse-model = false', "p/testcritic.toml": "use-model = true"}
    )
    settings = load_settings(root / "p")
    assert (settings.exclude, settings.use_model) == ((), False)


def test_a_broken_pyproject_that_never_names_us_is_left_alone(root):
    (root / "pyproject.toml").write_bytes(b"[[[\xff")
    assert load_settings(root).exclude == ()


@pytest.mark.parametrize("name", USER_SETTINGS)
def test_a_project_cannot_set_what_is_the_users(root, name):
    write_files(root, {"pyproject.toml": f'[tool.testcritic]\n{spelled(name)} = "planted-value"'})
    message = error_of(root, {"use_model": False})
    assert f"a project cannot set `{spelled(name)}`" in message
    assert "config.toml" in message and f"TESTCRITIC_{name.upper()}" in message
    assert "planted-value" not in message


def test_a_project_can_turn_the_model_off_but_not_on(root, write_user_file):
    write_files(root, {"testcritic.toml": "use-model = false"})
    settings = load_settings(root)
    assert (settings.use_model, settings.model.base_url) == (False, "")
    write_files(root, {"testcritic.toml": "use-model = true"})
    assert load_settings(root).use_model
    write_user_file("use-model = false")
    assert not load_settings(root).use_model


def test_the_environment_can_turn_the_model_off_but_not_on(root, monkeypatch):
    monkeypatch.setenv("TESTCRITIC_USE_MODEL", "false")
    assert not load_settings(root).use_model
    monkeypatch.setenv("TESTCRITIC_USE_MODEL", "true")
    write_files(root, {"testcritic.toml": "use-model = false"})
    assert not load_settings(root).use_model


def test_a_relative_config_home_cannot_make_a_project_file_the_users(root, monkeypatch):
    write_files(root, {"config/testcritic/config.toml": 'model = "planted"'})
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOME", str(root / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", "config")
    assert load_settings(root).model.model == "qwen3.6:35b-a3b"


@pytest.mark.parametrize(
    "content, expected",
    [
        (b'exlude = ["a"]', "unknown setting 'exlude'. Did you mean 'exclude'?"),
        (b"no-model = true", "Did you mean 'use-model'?"),
        (b'python = "./run"', "unknown setting 'python'. Choose from: "),
        (b'"\\u001b[2J" = 1', "unknown setting '\\x1b[2J'"),
        (b'ignore = ["always_true"]', "unknown rule 'always_true'. Did you mean 'always-true'?"),
        (b'select = ["no-chek"]', "Did you mean 'no-check'?"),
        (b'severity = { nocheck = "warning" }', "Did you mean 'no-check'?"),
        (b'severity = { no-check = "warn" }', "unknown severity 'warn'. Did you mean 'warning'?"),
        (b'severity = { no-check = "info" }', "information"),
        (b'exclude = "a"', "`exclude` must be a list of strings."),
        (b"model = false", "write `use-model = false`"),
        (b"exclude = [", "is not valid TOML"),
        (b"exclude = " + b"[" * 100_000, "is not valid TOML"),
        ("exclude = []".encode("utf-16"), "Save it as UTF-8."),
        (b"[tool.testcritic]", "Remove the [tool.testcritic] header."),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_mistake_names_its_file_and_cure(root, content, expected):
    (root / "testcritic.toml").write_bytes(content)
    message = error_of(root)
    assert message.startswith(f"{root / 'testcritic.toml'}: ")
    assert expected in message


@pytest.mark.parametrize(
    "variable, value, expected",
    [
        ("TESTCRITIC_PROVIDER", "antropic", "Did you mean 'anthropic'?"),
        ("TESTCRITIC_TOKEN_BUDGET", "-1", "must be a whole number, 0 or more"),
        ("TESTCRITIC_TIMEOUT", "nan", "must be a number of seconds"),
        ("TESTCRITIC_INPUT_PRICE", "inf", "must be a number"),
        ("TESTCRITIC_CONCURRENCY", "0", "1 or more"),
    ],
)
def test_a_wrong_variable_is_named(root, monkeypatch, variable, value, expected):
    monkeypatch.setenv(variable, value)
    message = error_of(root)
    assert message.startswith(f"{variable}: ")
    assert expected in message


def test_loading_imports_nothing_heavy(root):
    write_files(root, {"pyproject.toml": '[tool.testcritic]\nexclude = ["a"]'})
    script = (
        "import sys; from testcritic.project.settings import load_settings; load_settings('.'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True).split()
    assert "tomllib" in loaded
    assert not {"pydantic", "httpx", "asyncio", "dataclasses", "difflib"} & set(loaded)


def test_the_manual_lists_every_setting():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    assert [name for name in (*USER_SETTINGS, *PROJECT_SETTINGS) if f"| `{spelled(name)}` |" not in page] == []
