"""Which files hold tests. It is asked on every run, so it imports no parser."""

import os
import re

# With the folders below, the default patterns of Jest, Vitest, Mocha and `node --test`.
TEST_NAME = re.compile(r"(?:^|[._-])(?:test|spec)\.\w+$|^test-")
_TEST_FOLDERS = frozenset({"test", "tests", "__tests__", "spec"})
_DATA_FOLDERS = frozenset({"__fixtures__", "__mocks__", "__snapshots__", "fixtures"})
_TYPES_ONLY = (".d.ts", ".d.mts", ".d.cts", ".test-d.ts", ".tst.ts")
_DECLARES_TESTS = (
    rb"(?<![.\w])x?(?:it|test|describe|specify|suite)(?:\.\w+)*\s*[(`]"
    rb"|['\"](?:node:test|vitest|@jest/globals|mocha|tape|tap|ava)['\"]"
)


def is_test_file(path: str, root: str) -> bool:
    *folders, name = os.path.relpath(path, root).split(os.sep)
    if "node_modules" in folders or name.endswith(_TYPES_ONLY):
        return False
    if TEST_NAME.search(name):
        return True
    return not _TEST_FOLDERS.isdisjoint(folders) and _DATA_FOLDERS.isdisjoint(folders) and _may_declare_tests(path)


def _may_declare_tests(path: str) -> bool:
    """A test folder also holds data and scripts, some of them broken on purpose."""
    try:
        with open(path, "rb") as file:
            return re.search(_DECLARES_TESTS, file.read()) is not None
    except OSError:
        # Listing it will say what is wrong.
        return True
