"""Finds the rules. A rule is a module in a `rules` package, named after the flaw; its docstring is its manual page.

A rule's module may set `SEVERITY`; the default is "warning". A rule of the analysis also has
`explain(doubt) -> Explanation | None`, which words the finding or, by returning None, withholds it.
"""

import os
from functools import cache
from importlib import import_module
from types import ModuleType

from msgspec import Struct

from testcritic.languages import LANGUAGE_BY_SUFFIX
from testcritic.verdicts import Severity

_OWNERS = ("analysis", *(f"languages.{name}" for name in dict.fromkeys(LANGUAGE_BY_SUFFIX.values())), "critic", "proof")


class Explanation(Struct, frozen=True):
    # The construct and the consequence.
    message: str
    # The way out.
    hint: str
    # Says what the related place does, where the finding has one.
    related: str = ""


class Rule(Struct, frozen=True):
    name: str
    # "analysis", "languages.<name>", "critic" or "proof".
    owner: str

    @property
    def module(self) -> ModuleType:
        return import_module(f"testcritic.{self.owner}.rules.{self.name.replace('-', '_')}")

    @property
    def page(self) -> str:
        return (self.module.__doc__ or "").strip()

    @property
    def summary(self) -> str:
        return self.page.partition("\n")[0]

    @property
    def severity(self) -> Severity:
        severity: Severity = getattr(self.module, "SEVERITY", "warning")
        return severity


@cache
def rules() -> dict[str, Rule]:
    """Every rule by name, without importing any."""
    found = {}
    for owner in _OWNERS:
        folder = os.path.join(os.path.dirname(__file__), *owner.split("."), "rules")
        for file in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            if file.endswith(".py") and not file.startswith("_"):
                name = file.removesuffix(".py").replace("_", "-")
                found[name] = Rule(name, owner)
    return found
