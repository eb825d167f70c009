"""The settings that an editor sends."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from testcritic.ir.frontend import Project
from testcritic.project.settings import Settings, SettingsError, load_settings

# The editor's own settings may come from the workspace, so they cannot loosen the sandbox.
_IN_USER_FILE = "in your testcritic/config.toml"
_SETTING_FOR_FLAG = {
    "--no-model": "turn off the `useModel` setting",
    "--provider": "the `provider` setting",
    "--model": "the `model` setting",
    "--base-url": "the `baseUrl` setting",
    "--python": "the `python` setting",
    "--allow-network": f"`allow-network = true` {_IN_USER_FILE}",
    "--no-sandbox": f"`use-sandbox = false` {_IN_USER_FILE}",
    "--allow-write": f"`allow-write` {_IN_USER_FILE} for",
    "--allow-env": f"`allow-env` {_IN_USER_FILE} for",
}
_FLAG = re.compile(rf"(?<!\S)(?:{'|'.join(_SETTING_FOR_FLAG)})\b")


class Options(Struct, frozen=True, rename="camel"):
    """`initializationOptions`, or the `testcritic` section of the editor's configuration."""

    provider: str | None = None
    model: str | None = None
    base_url: str | None = None
    token_budget: int | None = None
    use_model: bool = True
    ignore: tuple[str, ...] = ()
    severity: dict[str, str] = {}
    critique_on_save: bool = True
    code_lens: bool = True
    # The interpreter that runs Python tests for a proof.
    python: str | None = None


class Grants(Struct, frozen=True, rename="camel"):
    """What only the editor itself may say, so that no workspace file can."""

    api_keys: dict[str, str] = {}
    trusted: bool = True
    status_notifications: bool = False


class Loaded(Struct, frozen=True):
    settings: Settings
    # What is wrong with the user's settings, and what stands in for them.
    problem: str = ""


class Configuration:
    """The editor's settings, above the flags that the server was started with."""

    def __init__(self, flags: dict[str, object]) -> None:
        self._flags = flags
        self._initial: dict[str, Any] = {}
        self._loaded: dict[str, Loaded] = {}
        self._problem = ""
        self.options = Options()
        self.grants = Grants()

    def initialize(self, sent: object) -> None:
        self._initial = sent if isinstance(sent, dict) else {}
        self.grant(sent)
        self.configure({})

    def configure(self, sent: object) -> None:
        """A bad value is reported for every file, rather than replaced by a default that may mean another endpoint."""
        self._problem = ""
        values = self._initial | sent if isinstance(sent, dict) else self._initial
        try:
            self.options = msgspec.convert(_given(values), Options)
        except msgspec.ValidationError as error:
            self._problem = f"The editor's testcritic settings are not valid: {error}."
        self.forget_files()

    def grant(self, sent: object) -> None:
        self.grants = msgspec.convert(msgspec.to_builtins(self.grants) | _given(sent), Grants)
        self.forget_files()

    def forget_files(self) -> None:
        self._loaded = {}

    def settings_for(self, root: str) -> Loaded:
        loaded = self._loaded
        if root not in loaded:
            loaded[root] = self._load(root)
        return loaded[root]

    def _load(self, root: str) -> Loaded:
        """Analysis goes on under bad settings, with as many of them as are valid. The model is never guessed at."""
        try:
            return Loaded(self._load_as_given(root))
        except SettingsError as error:
            problem = f"{in_editor_terms(str(error))} Until this is fixed, no model is asked."
        try:
            return Loaded(load_settings(root, {"use_model": False}), problem)
        except SettingsError:
            return Loaded(Settings(Project(root)), f"{problem} The default rules apply.")

    def _load_as_given(self, root: str) -> Settings:
        if self._problem:
            raise SettingsError(self._problem)
        names = ("provider", "model", "base_url", "token_budget", "ignore", "severity")
        given = {name: value for name in names if (value := getattr(self.options, name)) not in (None, (), {})}
        overrides = self._flags | given | ({} if self.options.use_model else {"use_model": False})
        settings = load_settings(root, overrides)
        key = self.grants.api_keys.get(settings.model.provider)
        return load_settings(root, overrides | {"api_key": key}) if key else settings


def in_editor_terms(cure: str) -> str:
    """Cures are worded for the command line, whose flags a user in an editor cannot pass."""
    return _FLAG.sub(lambda flag: _SETTING_FOR_FLAG[flag[0]], cure)


def _given(sent: object) -> dict[str, Any]:
    """Editors send null or "" for a setting that is not set, and Lua sends an empty table as a list."""
    if not isinstance(sent, dict):
        return {}
    return {name: value for name, value in sent.items() if value not in (None, "", [])}
