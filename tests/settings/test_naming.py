"""A cure names a setting as its reader can give it."""

import pytest

from testcritic.cli.parser import build_parser, setting_overrides
from testcritic.project.settings import naming

IN_FILE = "in your testcritic/config.toml"
NAMES = [
    ("model", "", "--model", "the `model` setting"),
    ("base_url", "", "--base-url", "the `baseUrl` setting"),
    ("provider", "ollama", "--provider ollama", "ollama as the `provider` setting"),
    ("python", "", "--python", "the `python` setting"),
    ("use_model", "", "--no-model", "turn off the `useModel` setting"),
    ("use_sandbox", "", "--no-sandbox", f"`use-sandbox = false` {IN_FILE}"),
    ("allow_network", "", "--allow-network", f"`allow-network = true` {IN_FILE}"),
    ("allow_env", "HOME", "--allow-env HOME", f"`allow-env` {IN_FILE} for HOME"),
]


@pytest.mark.parametrize(("name", "value", "flag", "in_editor"), NAMES)
def test_each_interface_has_its_own_words(name, value, flag, in_editor, monkeypatch):
    assert naming.option(name, value) == flag
    monkeypatch.setattr(naming, "_in_editor", True)
    assert naming.option(name, value) == in_editor


def test_the_flags_that_cures_name_give_those_settings():
    given = {"provider": "ollama", "use_model": "", "use_sandbox": "", "allow_network": "", "allow_env": "HOME"}
    flags = " ".join(naming.option(name, value) for name, value in given.items()).split()
    assert setting_overrides(build_parser().parse_args(["bench", ".", *flags])).keys() == given.keys()
