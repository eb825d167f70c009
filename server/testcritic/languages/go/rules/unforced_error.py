"""A check of which error came back, in a test that passes when none does.

## Why it matters
The test exists to show that the call fails. If the call starts to succeed, the check is skipped and the test is green.

## Example
    _, err := Parse("")
    if err != nil && err.Error() != "empty input" {
        t.Errorf("got %v", err)
    }

## Instead
    if err == nil || err.Error() != "empty input" {
        t.Errorf("got %v", err)
    }

## Not reported
Errors that are only tolerated, as in `err != nil && err != io.EOF`, and errors that the test looks at anywhere else.
"""

from testcritic.analysis.form import Misuse
from testcritic.catalogue import Explanation


def explain(doubt: Misuse) -> Explanation:
    error = doubt.details[0]
    return Explanation(
        f"This checks the error only when there is one: nothing fails when `{error}` is nil.",
        f"Fail the test when `{error} == nil` too.",
    )
