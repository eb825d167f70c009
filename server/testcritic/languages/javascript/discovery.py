"""Tells test files, test helpers and code under test apart."""

import os
import re
from typing import Literal

from testcritic.languages.javascript.scopes import Module
from testcritic.languages.javascript.vocabulary import CHECKING_NAME, HELPER_WORD, TEST_LIBRARY_TEXT, TEST_WORD

# "maybe" is code that is only asked for checks when a test has no other.
Part = Literal["helper", "maybe", "subject"]

# Together, the default patterns of Jest, Vitest, Mocha and `node --test`.
_TEST_NAME = re.compile(r"(?:^|[._-])(?:test|spec)\.\w+$|^test-")
_TEST_FOLDERS = frozenset({"test", "tests", "__tests__", "spec"})
_SKIPPED_FOLDERS = frozenset({"node_modules", "__fixtures__", "__mocks__", "__snapshots__", "fixtures"})
_TYPES_ONLY = (".d.ts", ".d.mts", ".d.cts", ".test-d.ts", ".tst.ts")
_IMPORTS_ASSERT = re.compile(rb"['\"](?:node:)?assert(?:/strict)?['\"]")


def is_test_file(path: str, root: str) -> bool:
    *folders, name = os.path.relpath(path, root).split(os.sep)
    if "node_modules" in folders or name.endswith(_TYPES_ONLY):
        return False
    if _TEST_NAME.search(name):
        return True
    return not _TEST_FOLDERS.isdisjoint(folders) and _SKIPPED_FOLDERS.isdisjoint(folders)


def part_played(module: Module, name: str, test: Module, root: str) -> Part:
    """What the function `name` of `module` is to the tests in `test`."""
    if module is test:
        return "helper"
    path = os.path.relpath(module.path, root)
    if module.mentions(TEST_LIBRARY_TEXT):
        return "helper"
    if _stem(module.path) == _stem(test.path):
        return "subject"
    if TEST_WORD.search(path):
        return "helper"
    if module.mentions(_IMPORTS_ASSERT) or CHECKING_NAME.match(name):
        return "helper" if HELPER_WORD.search(path) else "maybe"
    return "subject"


def _stem(path: str) -> str:
    return _TEST_NAME.sub("", os.path.basename(path)).partition(".")[0].lower()
