"""A check that control never reaches.

## Why it matters
It follows a statement that always leaves, or sits under a condition that is never true. It reads as coverage and
gives none.

## Example
    assert not is_leap(1900)
    return
    assert is_leap(2000)

## Instead
    assert not is_leap(1900)
    assert is_leap(2000)

## Not reported
A bare failure that marks "must not get here". Code after a skip or a `goto` label. Checks under a platform or version
condition, or under a constant from another file. A switch between two sets of checks. In Python, a flag at the top of
the test file is followed only if it is `False` and nothing but `if` mentions it.
"""

from testcritic.analysis.evidence import Doubt
from testcritic.catalogue import Explanation


def explain(doubt: Doubt) -> Explanation:
    if doubt.reason == "condition":
        return Explanation(
            f"This check never runs: `{doubt.cause_text}` always has the outcome that leads past it.",
            "Correct the condition, or remove it.",
            "This condition always has the same outcome.",
        )
    return Explanation(
        f"This check never runs: control always leaves before it, at `{doubt.cause_text}`.",
        "Move the check to where it is reached, or remove the early exit.",
        "Control leaves here.",
    )
