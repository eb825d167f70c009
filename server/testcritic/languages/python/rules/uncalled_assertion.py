"""An assertion method that is named and never called.

## Why it matters
Without the parentheses it is only a bound method, which checks nothing and is always true.

## Example
    store.commit.assert_called_once

## Instead
    store.commit.assert_called_once()

## Not reported
A method that is assigned or passed on.
"""

from testcritic.analysis.form import Misuse
from testcritic.catalogue import Explanation


def explain(doubt: Misuse) -> Explanation:
    return Explanation(f"`{doubt.details[0]}` is never called, so it checks nothing.", "Call it.")
