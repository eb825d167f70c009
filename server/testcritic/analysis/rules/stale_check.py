"""A variable checked again after the same check has passed, with no assignment in between.

## Why it matters
The result that was meant to be checked was dropped, or went to another variable of the same name.

## Example
    if err != nil {
        t.Fatal(err)
    }
    account.Deposit(250)
    if err != nil {
        t.Fatal(err)
    }

## Instead
    if err := account.Deposit(250); err != nil {
        t.Fatal(err)
    }

## Not reported
A variable that a closure assigns or whose address is taken. A first check that does not end the test. A nil guard
right after `require.NotNil`, which is there for linters.
"""

from testcritic.analysis.evidence import Doubt
from testcritic.catalogue import Explanation


def explain(doubt: Doubt) -> Explanation:
    return Explanation(
        "This check cannot fail: an earlier one has settled this variable, and nothing has assigned it since.",
        "Assign the result that was meant to be checked.",
        "The variable is settled here.",
    )
