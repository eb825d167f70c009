"""Which files hold tests. It is asked on every run, so it imports no parser."""

import re

from testcritic.base.paths import relative_path
from testcritic.languages.evidence import DATA_FOLDERS, TEST_FOLDERS, mentions

# With the test folders, the default patterns of Jest, Vitest, Mocha and `node --test`.
TEST_NAME = re.compile(r"(?:^|[._-])(?:test|spec)\.\w+$|^test-")
# Those of Jasmine, Cypress and others. Ordinary code has such names too, as `openApiSpec.js`.
_LIKELY_NAME = re.compile(r"(?:(?:Spec|Test)s?|(?:^|[._-])(?:tests|specs|cy|e2e|vitest))\.\w+$|^test[_A-Z]")
_TYPES_ONLY = (".d.ts", ".d.mts", ".d.cts", ".test-d.ts", ".tst.ts")
# Enough wherever the file lies, so that no runner's configuration has to be run.
_DECLARES_TESTS = re.compile(
    rb"\n[ \t]*+(?:(?:describe|it|test|Deno\.test|QUnit\.test)(?:\.\w+)*\(\s*(?:'.*'|\".*\"|`.*`),\s*"
    rb"(?:async\b|function\b|[({]|\w+ =>)|(?:if ?\(\s*)?import\.meta\.vitest)"
)
_MAY_DECLARE_TESTS = re.compile(
    rb"(?<![.\w])x?(?:it|test|describe|specify|suite)(?:\.\w+)*\s*[(`]|\.(?:test|it)\(\s*['\"`{]"
    rb"|['\"](?:node:test|vitest|@jest/globals|mocha|tape|tap|ava|uvu)['\"]|import\.meta\.vitest"
    rb"|\b(?:assert[\w.]*|expect)\(|Tester\b|\n[\w.]+\(\s*['\"`].*['\"`],\s*(?:async\b|function\b|\()"
)


def is_test_file(path: str, root: str) -> bool:
    *folders, name = relative_path(path, root).split("/")
    if "node_modules" in folders or name.endswith(_TYPES_ONLY):
        return False
    if TEST_NAME.search(name):
        return True
    if not DATA_FOLDERS.isdisjoint(folders):
        return False
    if not TEST_FOLDERS.isdisjoint(folders):
        # Listing a file that cannot be read will say what is wrong.
        return mentions(path, _MAY_DECLARE_TESTS) is not False
    return bool(mentions(path, _MAY_DECLARE_TESTS if _LIKELY_NAME.search(name) else _DECLARES_TESTS))
