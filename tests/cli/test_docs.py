import re
import runpy
from pathlib import Path

from support.cli import run

REPOSITORY = Path(__file__).parents[2]


def test_rules_page_is_current():
    script = runpy.run_path(str(REPOSITORY / "scripts" / "write_rules_page.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["render"](), "run scripts/write_rules_page.py"


def test_manual_names_every_flag_of_check(tmp_path):
    manual = (REPOSITORY / "docs" / "cli.md").read_text(encoding="utf-8")
    flags = set(re.findall(r"--[a-z-]+", run(tmp_path, "check", "--help").out)) - {"--help"}
    assert "--baseline" in flags
    assert {flag for flag in flags if f"`{flag}" not in manual} == set()
