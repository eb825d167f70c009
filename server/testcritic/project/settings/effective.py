"""The effective settings, as the rest of the program sees them."""

from msgspec import Struct

from testcritic.ir.frontend import Project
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

    provider: str = "ollama"
    model: str = ""
    # Safe to show: it has no credentials, query or trailing slash. Empty while the model is off.
    base_url: str = ""
    api_key: Secret = NO_SECRET
    # The `user:password` and the query that the user's URL carried.
    url_login: Secret = NO_SECRET
    url_query: Secret = NO_SECRET
    # True when `base_url` is the vendor's own.
    hosted: bool = False
    # Bedrock's alone.
    region: str = ""
    # Input plus output, for a run or for an hour in the editor. A test costs about a thousand tokens.
    token_budget: int = 500_000
    # US dollars for a million tokens.
    input_price: float | None = None
    cached_input_price: float | None = None
    output_price: float | None = None
    # Seconds for one call. A local model may have to be loaded from disk first.
    timeout: float = 300
    retries: int = 3
    # Calls in flight at once.
    concurrency: int = 1
    # Tokens that the model can hold.
    context_window: int = 32_768


class Allowances(Struct, frozen=True):
    """How far the user has loosened the confinement of broken code."""

    network: bool = False
    # Absolute paths.
    write: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    use_sandbox: bool = True


class Settings(Struct, frozen=True):
    """`Settings(Project(root))` is safe to fall back on: default rules, no model and no cache on disk."""

    project: Project
    use_model: bool = False
    # Patterns as in .gitignore, relative to `exclude_root`.
    exclude: tuple[str, ...] = ()
    # The folder of the project's settings file, which in a monorepo can lie above `project.root`.
    exclude_root: str = ""
    # Empty selects every rule.
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    severity: dict[str, Severity] = {}
    cache_dir: str = ""
    use_cache: bool = False
    model: ModelSettings = ModelSettings()
    allow: Allowances = Allowances()
    # Where each setting that is not a default came from, by its name in snake case.
    origins: dict[str, str] = {}
