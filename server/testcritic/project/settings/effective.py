"""The effective settings, as the rest of the program sees them. Each is declared here, and nowhere else."""

from typing import Annotated

from msgspec import Struct

from testcritic.ir.frontend import Project
from testcritic.project.settings.declaration import (
    COUNT,
    LIST,
    POSITIVE,
    PRICE,
    SECONDS,
    SWITCH,
    TABLE,
    TEXT,
    WINDOW,
    Setting,
    settings_of,
)
from testcritic.results.types import Severity


class SettingsError(Exception):
    """A setting is wrong. The message says where, and the cure."""


class Secret:
    """Text that printing, logging or serialising its holder cannot show. Empty means "not set"."""

    __slots__ = ("_text",)

    def __init__(self, text: str = "") -> None:
        self._text = text

    def reveal(self) -> str:
        return self._text

    def __bool__(self) -> bool:
        return bool(self._text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)

    def __repr__(self) -> str:
        return "(hidden)" if self._text else "(not set)"


NO_SECRET = Secret()


class ModelSettings(Struct, frozen=True):
    """Hashable, and equal when nothing changed. Build it with `load_settings`, which decides who may get a key."""

    provider: Annotated[str, Setting(TEXT, "One of the [providers](providers.md).", in_editor=True)] = "ollama"
    model: Annotated[
        str,
        Setting(
            TEXT,
            "The model's name. Only Ollama and Bedrock have a default.",
            "the [provider's](providers.md)",
            in_editor=True,
        ),
    ] = ""
    # Safe to show: it has no credentials, query or trailing slash. Empty while the model is off.
    base_url: Annotated[
        str, Setting(TEXT, "The server's address.", "the provider's", in_editor=True, is_secret=True)
    ] = ""
    api_key: Annotated[
        Secret, Setting(TEXT, "See [which key goes where](privacy.md#keys).", "none", is_secret=True)
    ] = NO_SECRET
    # The `user:password` and the query that the user's URL carried.
    url_login: Secret = NO_SECRET
    url_query: Secret = NO_SECRET
    # True when `base_url` is the vendor's own.
    hosted: bool = False
    region: Annotated[str, Setting(TEXT, "Bedrock's region.", "`us-east-1`")] = ""
    # A test costs about a thousand tokens.
    token_budget: Annotated[
        int,
        Setting(
            COUNT,
            "Input plus output tokens for a run or, in an editor, for any hour. 0 allows no call.",
            in_editor=True,
        ),
    ] = 500_000
    input_price: Annotated[float | None, Setting(PRICE, "US dollars for a million input tokens.")] = None
    cached_input_price: Annotated[
        float | None, Setting(PRICE, "The same for input from the provider's cache.", "`input-price`")
    ] = None
    output_price: Annotated[
        float | None, Setting(PRICE, "The same for output. Cost is reported only when both prices are set.")
    ] = None
    # A local model may have to be loaded from disk first.
    timeout: Annotated[float, Setting(SECONDS, "Seconds for one call.")] = 300
    retries: Annotated[int, Setting(COUNT, "Further tries after a failure that may pass.")] = 3
    concurrency: Annotated[int, Setting(POSITIVE, "Calls in flight at once.", "4 at a vendor, else 1")] = 1
    context_window: Annotated[
        int,
        Setting(
            WINDOW,
            "Tokens that the model holds. For Ollama, never more than the model's own length.",
            "128000 at a vendor, else 32768",
        ),
    ] = 32_768


class Allowances(Struct, frozen=True):
    """How far the user has loosened the confinement of broken code."""

    network: Annotated[
        bool, Setting(SWITCH, "`true` lets [broken code](prove.md#the-sandbox) reach any server.", name="allow_network")
    ] = False
    write: Annotated[
        tuple[str, ...],
        Setting(
            LIST, "Absolute paths that it may write to. In the variable, separate them with `:`.", name="allow_write"
        ),
    ] = ()
    env: Annotated[
        tuple[str, ...],
        Setting(
            LIST,
            "Names of variables that it gets unchanged. In the variable, separate them with `:`.",
            name="allow_env",
        ),
    ] = ()
    use_sandbox: Annotated[bool, Setting(SWITCH, "`false` runs it unconfined.")] = True


class Settings(Struct, frozen=True):
    """`Settings(Project(root))` is safe to fall back on: default rules, no model and no cache on disk."""

    project: Project
    use_model: Annotated[
        bool,
        Setting(
            SWITCH,
            "`false` turns the model off, also as `TESTCRITIC_USE_MODEL`. A project cannot turn it back on.",
            "`true`",
            in_project=True,
            in_editor=True,
        ),
    ] = False
    # Relative to `exclude_root`.
    exclude: Annotated[
        tuple[str, ...],
        Setting(
            LIST,
            "Paths to leave out, written as in `.gitignore`, relative to the project's settings file.",
            in_project=True,
        ),
    ] = ()
    # The folder of the project's settings file, which in a monorepo can lie above `project.root`.
    exclude_root: str = ""
    # Absolute, or empty for none.
    baseline: Annotated[
        str,
        Setting(
            TEXT,
            "The [baseline](adopt.md) to apply, relative to the project's settings file and inside its repository.",
            in_project=True,
        ),
    ] = ""
    select: Annotated[
        tuple[str, ...],
        Setting(LIST, "The only rules to report. `testcritic rule` lists them.", "every rule", in_project=True),
    ] = ()
    ignore: Annotated[tuple[str, ...], Setting(LIST, "Rules not to report.", in_project=True, in_editor=True)] = ()
    severity: Annotated[
        dict[str, Severity],
        Setting(
            TABLE,
            "`warning` or `information`, in quotes, for each rule named.",
            "the rule's own",
            in_project=True,
            in_editor=True,
        ),
    ] = {}
    # As `project` has them.
    assertion_helpers: Annotated[
        tuple[str, ...],
        Setting(LIST, "Glob patterns for the names of functions that count as checks.", in_project=True),
    ] = ()
    cache_dir: Annotated[
        str,
        Setting(
            TEXT,
            "By default under `XDG_CACHE_HOME` if that is set; on Windows, under `%LOCALAPPDATA%`.",
            "`~/.cache/testcritic`",
        ),
    ] = ""
    use_cache: Annotated[bool, Setting(SWITCH, "`false` neither reads nor writes the cache.", "`true`")] = False
    model: ModelSettings = ModelSettings()
    allow: Allowances = Allowances()
    # Where each setting that is not a default came from, by its name in snake case.
    origins: dict[str, str] = {}


DECLARED = {
    name: setting
    for holder in (ModelSettings, Settings, Allowances)
    for name, (_, setting) in settings_of(holder).items()
}
PROJECT_SETTINGS = [name for name, setting in DECLARED.items() if setting.in_project]
USER_SETTINGS = [name for name, setting in DECLARED.items() if not setting.in_project]
