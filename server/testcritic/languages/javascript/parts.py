"""Tells test helpers from code under test."""

import os
import re
from typing import Literal

from testcritic.languages.javascript.discovery import TEST_NAME
from testcritic.languages.javascript.scopes import Module
from testcritic.languages.javascript.vocabulary import CHECKING_NAME, HELPER_WORD, TEST_LIBRARY_TEXT, TEST_WORD

# "maybe" is code that is only searched for checks when a test has no other. "subject" is the test file's namesake.
Part = Literal["helper", "maybe", "subject", "other"]

_IMPORTS_ASSERT = re.compile(rb"['\"](?:node:)?assert(?:/strict)?['\"]")


def part_played(module: Module, name: str, test: Module, root: str) -> Part:
    """What the function `name` of `module` is to the tests in `test`."""
    if module is test or module.mentions(TEST_LIBRARY_TEXT):
        return "helper"
    if _stem(module.path) == _stem(test.path):
        return "subject"
    path = os.path.relpath(module.path, root)
    if TEST_WORD.search(path):
        return "helper"
    if module.mentions(_IMPORTS_ASSERT) or CHECKING_NAME.match(name):
        return "helper" if HELPER_WORD.search(path) else "maybe"
    return "other"


def _stem(path: str) -> str:
    return TEST_NAME.sub("", os.path.basename(path)).partition(".")[0].lower()
