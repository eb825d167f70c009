"""A comparison whose branch is empty or only logs.

## Why it matters
The test sees the wrong result and passes all the same.

## Example
    if got != want {
        t.Logf("got %q, want %q", got, want)
    }

## Instead
    if got != want {
        t.Errorf("got %q, want %q", got, want)
    }

## Not reported
Beside a live check, most such branches are deliberate, so there only a line that is worded as a failed comparison ("got
…, want …") is reported, unless it announces another try or the same values are compared again. A branch that skips the
test. A platform condition.
"""

from testcritic.analysis.evidence import Doubt
from testcritic.catalogue import Explanation


def explain(doubt: Doubt) -> Explanation:
    if doubt.reason == "empty":
        return Explanation(
            "This comparison cannot fail the test: its branch is empty.", "Report a failure in the branch."
        )
    return Explanation(
        f"This comparison cannot fail the test: its branch only logs, with `{doubt.cause_text.partition('(')[0]}`.",
        "Report a failure instead of logging.",
        "This only logs.",
    )
