"""What the two formats for code hosts share."""

import os

from testcritic.base.paths import repository_root
from testcritic.cli.terminal import plain
from testcritic.results.repeats import LocatedFinding


def source_root() -> str:
    """A code host reads paths from the top of the repository, whichever folder the job ran in."""
    return repository_root(os.getcwd()) or os.getcwd()


def full_message(located: LocatedFinding) -> str:
    finding = located.finding
    test = f"{located.test.id}: " if located.test else ""
    return plain(f"{test}{finding.message} {finding.hint}")
