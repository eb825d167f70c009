"""Names a setting as the user can give it: a flag on the command line, and something else in an editor."""

import re

from testcritic.project.settings.effective import DECLARED

# Like a locale, this holds for the whole process.
_in_editor = False


def name_for_editor() -> None:
    global _in_editor
    _in_editor = True


def snake_case(key: str) -> str:
    """TOML writes `base-url`, Lua `base_url` and VS Code `baseUrl`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", key).lower()


def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def spelled(name: str) -> str:
    """As the docs and messages write it."""
    return name.replace("_", "-")


def option(name: str, value: str = "") -> str:
    """For a cure: `--allow-env HOME`, or what stands for that in an editor. A `use_…` setting is to be turned off."""
    turns_off = name.startswith("use_")
    if not _in_editor:
        return f"--{spelled(name.replace('use_', 'no_'))} {value}".rstrip()
    if name in DECLARED and not DECLARED[name].in_editor:
        line = (
            f"{spelled(name)} = {str(not turns_off).lower()}" if DECLARED[name].accepts.type is bool else spelled(name)
        )
        return f"`{line}` in your testcritic/config.toml{value and ' for '}{value}"
    setting = f"the `{camel_case(name)}` setting"
    if turns_off:
        return f"turn off {setting}"
    return f"{value} as {setting}" if value else setting
