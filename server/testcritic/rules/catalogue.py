"""Every rule by its name, which settings, ignore comments and baselines store."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from msgspec import Struct

from testcritic.results.types import Severity

if TYPE_CHECKING:
    from testcritic.rules.defect import Defect

_NAMES_BY_OWNER = {
    "analysis": (
        "always-true",
        "and-for-or",
        "check-after-raise",
        "comma-for-comparison",
        "detached-check",
        "dropped-error",
        "dropped-result",
        "empty-expectation",
        "empty-loop",
        "missing-matcher",
        "mock-only",
        "never-called",
        "no-check",
        "self-comparison",
        "silent-branch",
        "stale-check",
        "swallowed-check",
        "uncollected-test",
        "unforced-handler",
        "unreachable-check",
        "unset-column",
    ),
    "languages.python": (
        "misspelt-mock-assertion",
        "shadowed-test",
        "uncalled-assertion",
        "uncollected-class",
        "unentered-context",
    ),
    "languages.go": (
        "mismatched-types",
        "never-nil",
        "shared-loop-variable",
        "throwaway-t",
        "unasserted-mock",
        "unforced-error",
        "unheeded-run",
        "unmatchable-call",
        "unrun-suite",
    ),
    "languages.javascript": (
        "async-never-throws",
        "console-assert",
        "fresh-literal",
        "message-for-error",
        "null-is-defined",
        "uncalled-matcher",
    ),
    "critic": ("suspected-dead-check", "suspected-vacuous"),
    "proof": ("lost-failure", "never-reached", "own-mock", "same-object", "truthy-value"),
}


class Rule(Struct, frozen=True):
    name: str
    # "analysis", "languages.<name>", "critic" or "proof".
    owner: str

    @property
    def defect(self) -> "type[Defect]":
        found: type[Defect] = getattr(import_module("testcritic.rules"), self.name.title().replace("-", ""))
        return found

    @property
    def page(self) -> str:
        from textwrap import fill

        written = (import_module(self.defect.__module__).__doc__ or "").strip()
        excused = [
            fill(f"- `{excuse.name}`: {excuse.covers}", 120, subsequent_indent="  ") for excuse in self.defect.EXCUSES
        ]
        return "\n".join([written, "", "## Excused", *excused]) if excused else written

    @property
    def summary(self) -> str:
        return self.page.partition("\n")[0]

    @property
    def severity(self) -> Severity:
        return self.defect.SEVERITY


@cache
def rules() -> dict[str, Rule]:
    """Every rule by name, without importing any."""
    return {name: Rule(name, owner) for owner, names in _NAMES_BY_OWNER.items() for name in names}
