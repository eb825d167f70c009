"""A check that control never reaches.

## Why it matters
It follows a statement that always leaves, or sits under a condition that is never true. It reads as coverage and
gives none.

## Example
    for year in (1996, 2000):
        leap = is_leap(year)
        continue
        assert leap

## Instead
Remove the `continue`.

## Not reported
A bare failure that marks "must not get here". Code after a skip or a `goto` label. Checks under a constant from another
file, or under a flag of the file that anything but an `if` mentions.
"""

from testcritic import excuses
from testcritic.excuses.types import Excuse
from testcritic.rules.defect import Defect, Explanation


class UnreachableCheck(Defect, frozen=True):
    EXCUSES = (excuses.DEBUG_SWITCH, excuses.SWITCHED_OFF, excuses.OTHER_CHECK)
    NEVER_RUNS = True

    # Its `cause` is a condition with one outcome, and not a statement that leaves.
    is_under_condition: bool = False
    # What never runs only throws, and is no assertion.
    is_plain_throw: bool = False

    def excuses(self) -> tuple[Excuse, ...]:
        return self.EXCUSES if self.is_plain_throw else self.EXCUSES[:-1]

    def may_be_unfinished(self) -> bool:
        """A constant is how a condition may start."""
        return self.is_under_condition

    def explain(self, cause: str) -> Explanation:
        if self.is_under_condition:
            return Explanation(
                f"This check never runs: the condition `{cause}` always goes the other way.",
                "Correct the condition, or remove it.",
                "This condition always has the same outcome.",
            )
        return Explanation(
            f"This check never runs: control always leaves before it, at `{cause}`.",
            "Move the check to where it is reached, or remove the early exit.",
            "Control leaves here.",
        )
