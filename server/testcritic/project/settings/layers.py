"""Checks what one source says about the settings, and picks among the sources."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar, get_args

import msgspec
from msgspec import Struct

from testcritic.base.wording import unknown_name
from testcritic.project.settings.declaration import settings_of
from testcritic.project.settings.effective import DECLARED, Secret, SettingsError
from testcritic.project.settings.naming import snake_case, spelled
from testcritic.project.settings.vendors import VENDORS
from testcritic.results.types import Severity
from testcritic.rules.catalogue import rules

T = TypeVar("T", bound=Struct)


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

    def fill(self, holder: type[T], **decided: object) -> T:
        """Picks each of the holder's settings that is not `decided` already. One that no layer has is its default."""
        picked = {field: self.pick(name) for name, (field, _) in settings_of(holder).items() if field not in decided}
        return holder(**{field: value for field, value in picked.items() if value is not None}, **decided)

    def merged_table(self, name: str) -> dict[str, Any]:
        self.pick(name)
        return {key: value for layer in reversed(self.layers) for key, value in layer.values.get(name, {}).items()}


def checked_layer(origin: str, given: Mapping[str, object], allowed: Collection[str] = DECLARED) -> Layer:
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
    setting = DECLARED[name]
    try:
        # Not strict, because the environment gives numbers as text.
        converted: Any = msgspec.convert(value, setting.accepts.type, strict=False)
    except msgspec.ValidationError:
        raise SettingsError(f"{origin}: `{spelled(name)}` must be {setting.accepts.wanted}.") from None
    return Secret(converted) if setting.is_secret else converted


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
