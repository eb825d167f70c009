"""Writes docs/rules.md from the rules' docstrings: python scripts/write_rules_page.py"""

import re
from pathlib import Path

from testcritic.cli.rule_command import rules_by_scope
from testcritic.rules.catalogue import Rule

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"

INTRODUCTION = """\
# Rules

<!-- Written by scripts/write_rules_page.py from the rules' docstrings. Edit those, and run it again. -->

A **warning** means that someone wrote a check and it does not work. It fails the run, unless it is the model's opinion.
**Information** fails the run only with `--strict`. [Settings](settings.md) choose rules and change their severity, and
an [ignore comment](cli.md#ignore-comments) silences one finding. `testcritic rule NAME` prints a rule's section.
"""


def render() -> str:
    scopes = rules_by_scope()
    parts = [INTRODUCTION, "| Rule | Severity | Finds |\n|---|---|---|"]
    parts += [_row(rule) for rules in scopes.values() for rule in rules]
    for heading, rules in scopes.items():
        parts += [f"\n## {heading}", *map(_section, rules)]
    return "\n".join(parts) + "\n"


def _row(rule: Rule) -> str:
    summary = rule.summary.replace("|", r"\|")
    return f"| [{rule.name}](#{rule.name}) | {rule.severity} | {summary} |"


def _section(rule: Rule) -> str:
    # Bold text in place of headings keeps a hundred alike out of the page's outline.
    page = re.sub(r"^## (.+)\n+", r"**\1**\n\n", rule.page, flags=re.MULTILINE)
    return f"\n### {rule.name}\n\n{page}"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8", newline="\n")
