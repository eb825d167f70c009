"""Reads the environment, the project's files and the user's file."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from testcritic.project.settings.declaration import LIST
from testcritic.project.settings.effective import DECLARED, PROJECT_SETTINGS, USER_SETTINGS, SettingsError
from testcritic.project.settings.layers import Layer, checked_layer
from testcritic.project.settings.naming import snake_case, spelled

PROJECT_FILES = ("testcritic.toml", "pyproject.toml")


def user_file() -> str:
    return os.path.join(_user_folder("XDG_CONFIG_HOME", "APPDATA", ".config"), "config.toml")


def default_cache_dir() -> str:
    return _user_folder("XDG_CACHE_HOME", "LOCALAPPDATA", ".cache")


def _user_folder(xdg_variable: str, windows_variable: str, in_home: str) -> str:
    """The XDG folders, on macOS too, as is usual for command-line tools. `platformdirs` would slow every start."""
    named = os.environ.get(xdg_variable) or (os.environ.get(windows_variable, "") if os.name == "nt" else "")
    # XDG says to ignore a relative path, which here could name a file in a cloned repository.
    return os.path.join(named if os.path.isabs(named) else os.path.expanduser(f"~/{in_home}"), "testcritic")


def variable_for(name: str) -> str:
    return f"TESTCRITIC_{name.upper()}"


def how_to_set(name: str) -> str:
    """Completes "Set …" in a cure."""
    return f"`{spelled(name)}` (in {user_file()}, or as {variable_for(name)})"


def variable_layer(variable: str, name: str) -> Layer:
    text = os.environ.get(variable)
    is_list = DECLARED[name].accepts is LIST
    return checked_layer(variable, {name: text.split(os.pathsep) if text and is_list else text})


def environment_layers() -> list[Layer]:
    names = (name for name in (*USER_SETTINGS, "use_model") if variable_for(name) in os.environ)
    layers = (variable_layer(variable_for(name), name) for name in names)
    # The model stays off for a project that turns it off.
    return [layer for layer in layers if not layer.values.get("use_model")]


def user_layer() -> Layer:
    path = user_file()
    return checked_layer(path, _parsed(path, _read(path)))


def project_layers(root: str) -> list[Layer]:
    """The settings of the nearest folder that has any. Of those above it, only turning the model off counts."""
    nearest: list[Layer] = []
    above: list[Layer] = []
    for folder in _up_to_repository(root):
        paths = (os.path.join(folder, name) for name in PROJECT_FILES)
        layers = [layer for path in filter(os.path.isfile, paths) if (layer := project_layer(path, _read(path)))]
        (above if nearest else nearest).extend(layers)
    return nearest + [Layer(layer.origin, {"use_model": False}) for layer in above if "use_model" in layer.values]


def _up_to_repository(folder: str) -> Iterator[str]:
    yield folder
    parent = os.path.dirname(folder)
    if parent != folder and not os.path.exists(os.path.join(folder, ".git")):
        yield from _up_to_repository(parent)


def project_layer(path: str, content: bytes) -> Layer | None:
    """Of one of `PROJECT_FILES`. None if it has no settings of ours."""
    if not path.endswith("pyproject.toml"):
        return _untrusted_layer(path, _parsed(path, content))
    # A pyproject.toml that never names us is not ours to parse, or to complain about.
    tools = _parsed(path, content).get("tool") if b"testcritic" in content else None
    return _untrusted_layer(path, tools["testcritic"]) if isinstance(tools, dict) and "testcritic" in tools else None


def _untrusted_layer(path: str, table: object) -> Layer:
    if not isinstance(table, Mapping):
        raise SettingsError(f"{path}: `tool.testcritic` must be a table: write [tool.testcritic].")
    for name in map(snake_case, table):
        if name in USER_SETTINGS:
            aside = " To turn the model off, write `use-model = false`." if name == "model" else ""
            raise SettingsError(
                f"{path}: a project cannot set `{spelled(name)}`, because a cloned repository is not trusted. "
                f"Remove it there, and set {how_to_set(name)} yourself.{aside}"
            )
    layer = checked_layer(path, table, PROJECT_SETTINGS)
    if layer.values.get("use_model"):
        # A project can turn the model off, but not on against the user's wish.
        del layer.values["use_model"]
    return layer


def _read(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise SettingsError(f"{path}: cannot be read ({error.strerror}). Check its permissions.") from None


def _parsed(path: str, content: bytes) -> dict[str, Any]:
    if not content:
        return {}
    import tomllib

    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: is not UTF-8. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path}: is not valid TOML: {error}.") from None
    if not path.endswith("pyproject.toml") and table.keys() & {"tool", "testcritic"}:
        raise SettingsError(f"{path}: settings stand at the top level here. Remove the [tool.testcritic] header.")
    return table
