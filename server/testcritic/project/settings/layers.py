"""Every setting's name and type, and the check of what one source says about them."""

import re
import sys
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from testcritic.base.wording import unknown_name
from testcritic.project.settings.effective import Secret, SettingsError
from testcritic.project.settings.vendors import VENDORS
from testcritic.results.types import Severity
from testcritic.rules.catalogue import rules


class Kind(Struct, frozen=True):
    type: object
    # Completes "… must be".
    wanted: str


_TEXT = Kind(str, "a string")
_SWITCH = Kind(bool, "true or false")
_LIST = Kind(tuple[str, ...], "a list of strings")
_COUNT = Kind(Annotated[int, Meta(ge=0)], "a whole number, 0 or more")
# The upper bounds keep out `inf`, which TOML can spell.
_PRICE = Kind(Annotated[float, Meta(ge=0, le=sys.float_info.max)], "a number: US dollars for a million tokens")

PROJECT_SETTINGS = {
    "exclude": _LIST,
    "select": _LIST,
    "ignore": _LIST,
    "severity": Kind(dict[str, str], 'a table such as { no-check = "warning" }'),
    "assertion_helpers": _LIST,
    "use_model": _SWITCH,
}
# These decide where source goes, what it costs and what broken code can touch, so a cloned repository has no say.
USER_SETTINGS = {
    "provider": _TEXT,
    "model": _TEXT,
    "base_url": _TEXT,
    "api_key": _TEXT,
    "region": _TEXT,
    "token_budget": _COUNT,
    "input_price": _PRICE,
    "cached_input_price": _PRICE,
    "output_price": _PRICE,
    "timeout": Kind(Annotated[float, Meta(gt=0, le=86_400)], "a number of seconds, above 0 and at most 86400"),
    "retries": _COUNT,
    "concurrency": Kind(Annotated[int, Meta(ge=1)], "a whole number, 1 or more"),
    "context_window": Kind(Annotated[int, Meta(ge=1024)], "a whole number of tokens, 1024 or more"),
    "cache_dir": _TEXT,
    "use_cache": _SWITCH,
    "allow_network": _SWITCH,
    "allow_write": _LIST,
    "allow_env": _LIST,
    "use_sandbox": _SWITCH,
}
_SETTINGS = PROJECT_SETTINGS | USER_SETTINGS
_SECRETS = ("api_key", "base_url")


class Layer(Struct, frozen=True):
    """The checked values of one source, by their names in snake case."""

    origin: str
    values: dict[str, Any]


class Choices:
    """Picks each setting from the first layer that has it, and remembers which."""

    def __init__(self, layers: Iterable[Layer]) -> None:
        self.layers = list(layers)
        self.origins: dict[str, str] = {}

    def pick(self, name: str, default: Any = None, among: Iterable[Layer] | None = None) -> Any:
        for layer in self.layers if among is None else among:
            if name in layer.values:
                self.origins[name] = layer.origin
                return layer.values[name]
        return default

    def merged_table(self, name: str) -> dict[str, Any]:
        self.pick(name)
        return {key: value for layer in reversed(self.layers) for key, value in layer.values.get(name, {}).items()}


def snake_case(key: str) -> str:
    """TOML writes `base-url`, Lua `base_url` and VS Code `baseUrl`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", key).lower()


def spelled(name: str) -> str:
    """As the docs and messages write it."""
    return name.replace("_", "-")


def checked_layer(origin: str, given: Mapping[str, object], allowed: Collection[str] = _SETTINGS) -> Layer:
    """`None` and blank text mean "not set": that is how flags, editors and CI secrets say so."""
    values = {}
    for key, value in given.items():
        name = snake_case(key)
        if name not in allowed:
            raise SettingsError(f"{origin}: {unknown_name('setting', key, list(map(spelled, allowed)))}")
        if isinstance(value, str):
            value = value.strip() or None
        if value is not None:
            values[name] = _converted(origin, name, value)
    _check_names(origin, values)
    return Layer(origin, values)


def _converted(origin: str, name: str, value: object) -> object:
    kind = _SETTINGS[name]
    try:
        # Not strict, because the environment gives numbers as text.
        converted: Any = msgspec.convert(value, kind.type, strict=False)
    except msgspec.ValidationError:
        raise SettingsError(f"{origin}: `{spelled(name)}` must be {kind.wanted}.") from None
    return Secret(converted) if name in _SECRETS else converted


def _check_names(origin: str, values: Mapping[str, Any]) -> None:
    def require(what: str, names: Iterable[str], known: Collection[str]) -> None:
        for name in names:
            if name not in known:
                raise SettingsError(f"{origin}: {unknown_name(what, name, known)}")

    if "provider" in values:
        require("provider", [values["provider"]], VENDORS)
    for setting in ("select", "ignore", "severity"):
        if setting in values:
            require("rule", values[setting], rules())
    require("severity", values.get("severity", {}).values(), get_args(Severity))
