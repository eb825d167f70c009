"""The one policy for telling test code from code under test, for every language and for `prove`.

A function of test code is a helper, and its checks are the test's. The guards of code under test are no checks.
"""

import re
from collections.abc import Callable
from typing import Literal

from testcritic.base.words import words

# "likely test" is test code by a sign that ordinary code can show too. The analysis takes it for test code, which can
# only spare a test. `prove` needs code to break, and looks for more signs.
Role = Literal["test", "likely test", "product"]

_TESTS = r"(?:unit|conf)?test(?:s|ing|utils?|lib|kit|cases?|helpers?|support|suite)?"
_DOUBLES = r"fake|mock|stub|fixture|assert"
_TOOLS = rf"(?!faker)(?:{_DOUBLES}|matcher|harness)\w*|^expect(?:s|ations?)?|chai|jest|vitest|sinon|cypress"
_HELPERS = r"\w*helpers?|support|check(?:s|ers)|verif\w*"
_ANYTHING = r"check\w*|\w*util\w*|common|shared"
_TEST_FOLDER = r"t|(?:\w+ )?specs?"

# For a name whose words are run together, such as `httptest`: it serves tests if it fits the first and not the second.
# They use only what RE2 has.
JOINED_TEST_NAME = rf"^(?:test|{_DOUBLES})|(?:{_TESTS}|(?:{_DOUBLES})s?)$|^(?:require|must)s?$"
JOINED_ORDINARY_NAME = r"^(?:testimon|testament)|(?:^la|con|^at|pro|grea|fas|shor|^de)test(?:s|ing)?$"


def role_of(
    path: str,
    is_package: Callable[[str], bool] | None = None,
    imports_framework: bool = False,
    makes_assertions: bool = False,
) -> Role:
    """`path` is relative to the project's root, with forward slashes, as are the folders that `is_package` is given.

    `is_package` says whether a folder is shipped. It is None for a language whose folders do not show that.
    """
    parts = path.split("/")
    names = [words(part) for part in parts]
    if any(_has(rf"{_TESTS}|e2 e|spec helpers?", name) for name in names):
        return "test"
    if any(re.fullmatch(_TEST_FOLDER, name) for name in names[:-1]):
        return "test"
    # Inside a package, `checks.py` or `mocks.py` is as likely to be the product.
    telling = f"{_TOOLS}|{_HELPERS}" if is_package else _TOOLS
    first = next((index for index, name in enumerate(names) if _has(telling, name)), None)
    if first is not None and not (is_package and is_package("/".join(parts[:first]))):
        return "likely test"
    is_checking = makes_assertions and _has(f"{_HELPERS}|{_ANYTHING}", " ".join(names))
    return "likely test" if imports_framework or is_checking else "product"


def _has(pattern: str, name: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})\b", name))
