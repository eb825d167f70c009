"""Writes docs/rules.md from the rules' docstrings: python scripts/write_rules_page.py"""

import re
from pathlib import Path

from testcritic.cli.rule_command import rules_by_scope
from testcritic.rules.catalogue import Rule, rules

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"

INTRODUCTION = """\
# Rules

<!-- Written by scripts/write_rules_page.py from the rules' docstrings. Edit those. -->

A rule gives a **warning** unless it is marked as **information**, which fails a run only with `--strict`.
[Settings](settings.md) choose rules and change their severity, and an [ignore comment](adopt.md#ignore-comments)
silences one finding. `testcritic rule` lists the rules, or explains one."""

EXCUSES = """\
## Excuses

An excuse hides a flaw that is plainly deliberate, or makes it information. The report counts each use, and `--verbose`
lists them."""


def render() -> str:
    parts = [INTRODUCTION]
    for heading, members in rules_by_scope().items():
        index = ", ".join(f"[{rule.name}](#{rule.name})" for rule in members)
        parts += [f"## {heading}", index, *map(_section, members)]
    excuses = {excuse.name: excuse.covers for rule in rules().values() for excuse in rule.defect.EXCUSES}
    parts += [EXCUSES, "\n".join(f"- `{name}`: {covers}" for name, covers in sorted(excuses.items()))]
    return "\n\n".join(parts) + "\n"


def _section(rule: Rule) -> str:
    """A rule's page as running text. Rules share their excuses, so it only names them."""
    page = rule.page.partition("\n\n## Excused")[0]
    page = re.sub(r"\n\n## Why it matters\n+", "\n", page)
    page = re.sub(r"## Example\n+", "", page)
    page = re.sub(r"(?m)^## (.+)\n+(?=\S)", r"**\1:** ", page)
    page = re.sub(r"(?m)^## (.+)\n+", r"**\1:**\n\n", page)
    severity = "**Information.** " if rule.severity == "information" else ""
    names = ", ".join(f"`{excuse.name}`" for excuse in rule.defect.EXCUSES)
    excuses = f"\n\n**[Excuses](#excuses):** {names}." if names else ""
    return f"### {rule.name}\n\n{severity}{page}{excuses}"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8", newline="\n")
