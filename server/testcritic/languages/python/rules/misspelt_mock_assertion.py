"""A mock method that reads like an assertion, and is not one.

## Why it matters
A mock answers any name with another mock, which checks nothing and is always true.

## Example
    assert send.called_once_with("kim@example.org")

## Instead
    send.assert_called_once_with("kim@example.org")

## Not reported
An object that is not proven to be a mock, since it may define the method.
"""

import re

from testcritic.analysis.form import Misuse
from testcritic.catalogue import Explanation
from testcritic.languages.python.frameworks import MOCK_ASSERTIONS, MOCK_RECORDS

_ABOUT_CALLS = re.compile(r"(?i)called|awaited|(?:any|has|no)_?(?:call|await)|^as[a-z]{2,4}t_?call")


def is_misspelt(name: str) -> bool:
    return name not in MOCK_ASSERTIONS and name not in MOCK_RECORDS and _ABOUT_CALLS.search(name) is not None


def intended(name: str) -> str:
    from difflib import get_close_matches

    core = re.sub(r"^(?:as[a-z]{2,4}t|was|is|has_been)_?", "", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())
    return get_close_matches(f"assert_{core.replace('never', 'not')}", sorted(MOCK_ASSERTIONS), n=1, cutoff=0)[0]


def explain(doubt: Misuse) -> Explanation:
    name = doubt.details[0]
    return Explanation(
        f"`{name}` is not one of a mock's assertions: it gives another mock, and checks nothing.",
        f"Call `{intended(name)}`.",
    )
