"""The settings that an editor sends."""

from typing import Any

import msgspec
from msgspec import Struct

from testcritic.ir.frontend import Project
from testcritic.project.settings import Settings, SettingsError, load_settings
from testcritic.project.settings.effective import DECLARED
from testcritic.project.settings.naming import camel_case

_SHARED = {camel_case(name): name for name, setting in DECLARED.items() if setting.in_editor}


class Options(Struct, frozen=True, rename="camel"):
    """`initializationOptions`, or the `testcritic` section of the editor's configuration: what only an editor has."""

    critique_on_save: bool = True
    code_lens: bool = True
    check_workspace_on_start: bool = False
    # The interpreter that runs Python tests for a proof.
    python: str | None = None


class Grants(Struct, frozen=True, rename="camel"):
    """What only the editor itself may say, so that no workspace file can."""

    api_keys: dict[str, str] = {}
    trusted: bool = True
    status_notifications: bool = False
    # It shows a test's whole explanation, which a message would cut off, and its hover includes the diagnostics.
    explanations: bool = False


class Loaded(Struct, frozen=True):
    settings: Settings
    # What is wrong with the user's settings, and what stands in for them.
    problem: str = ""


class Configuration:
    """The editor's settings, above the flags that the server was started with."""

    def __init__(self, flags: dict[str, object]) -> None:
        self._flags = flags
        self._initial: dict[str, Any] = {}
        self._overrides: dict[str, object] = {}
        self._loaded: dict[str, Loaded] = {}
        self._problem = ""
        self.options = Options()
        self.grants = Grants()
        # Of the projects seen so far. Only the user sets the cache, so it is the same in all.
        self.cache_dir = ""
        self.baselines: set[str] = set()

    def initialize(self, sent: object) -> None:
        self._initial = sent if isinstance(sent, dict) else {}
        self.grant(sent)
        self.configure({})

    def configure(self, sent: object) -> None:
        """A bad value is reported for every file, rather than replaced by a default that may mean another endpoint."""
        self._problem = ""
        values = _given(self._initial | sent if isinstance(sent, dict) else self._initial)
        self._overrides = {name: values[key] for key, name in _SHARED.items() if key in values}
        if self._overrides.get("use_model") is True:
            # It is an editor's default, so it overrules nothing.
            del self._overrides["use_model"]
        try:
            self.options = msgspec.convert(values, Options)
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
            settings = loaded[root].settings
            self.cache_dir = settings.cache_dir if settings.use_cache else self.cache_dir
            self.baselines.update(filter(None, [settings.baseline]))
        return loaded[root]

    def _load(self, root: str) -> Loaded:
        """Analysis goes on under bad settings, with as many of them as are valid. The model is never guessed at."""
        try:
            return Loaded(self._load_as_given(root))
        except SettingsError as error:
            problem = f"{error} Until this is fixed, no model is asked."
        try:
            return Loaded(load_settings(root, self._flags | {"use_model": False}), problem)
        except SettingsError:
            return Loaded(Settings(Project(root)), f"{problem} The default rules apply.")

    def _load_as_given(self, root: str) -> Settings:
        if self._problem:
            raise SettingsError(self._problem)
        overrides = self._flags | self._overrides
        settings = load_settings(root, overrides)
        key = self.grants.api_keys.get(settings.model.provider)
        return load_settings(root, overrides | {"api_key": key}) if key else settings


def _given(sent: object) -> dict[str, Any]:
    """Editors send null or "" for a setting that is not set, and Lua sends an empty table as a list."""
    if not isinstance(sent, dict):
        return {}
    return {name: value for name, value in sent.items() if value not in (None, "", [], {})}
