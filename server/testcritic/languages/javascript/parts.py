"""Tells test helpers from code under test."""

import os
import re
from typing import Literal

from testcritic.base.paths import relative_path
from testcritic.languages.javascript.discovery import TEST_NAME
from testcritic.languages.javascript.scopes import Module
from testcritic.languages.javascript.vocabulary import CHECKING_NAME, TEST_LIBRARY_TEXT
from testcritic.languages.roles import role_of

# "maybe" is code that is only searched for checks when a test has no other. "subject" is the test file's namesake.
Part = Literal["helper", "maybe", "subject", "other"]

_IMPORTS_ASSERT = re.compile(rb"['\"](?:node:)?assert(?:/strict)?['\"]")


def part_played(module: Module, name: str, test: Module, root: str) -> Part:
    """What the function `name` of `module` is to the tests in `test`."""
    if module is test or module.mentions(TEST_LIBRARY_TEXT):
        return "helper"
    if _stem(module.path) == _stem(test.path):
        return "subject"
    makes_assertions = module.mentions(_IMPORTS_ASSERT) or bool(CHECKING_NAME.match(name))
    if role_of(relative_path(module.path, root), makes_assertions=makes_assertions) != "product":
        return "helper"
    return "maybe" if makes_assertions else "other"


def _stem(path: str) -> str:
    return TEST_NAME.sub("", os.path.basename(path)).partition(".")[0].lower()
