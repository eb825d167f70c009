"""An assertion whose failure message is a number, a list or a comparison.

## Why it matters
What follows the comma is only printed. The check passes for any true value, and the comparison that was meant is never
made.

## Example
    self.assertTrue(len(rows), 3)
    assert total, 30

## Instead
    self.assertEqual(len(rows), 3)
    assert total == 30

## Not reported
A message that is text, or a value that is computed at run time, such as a count that helps to debug.
"""

from testcritic.rules.defect import Defect, Explanation


class CommaForComparison(Defect, frozen=True):
    FIX = "compare operands"

    # What follows the comma is a value, and not a second comparison.
    is_value: bool

    def explain(self, cause: str) -> Explanation:
        if self.is_value:
            return Explanation(
                "The value after the comma is only the failure message, so this check passes for any true value.",
                "Compare the two values.",
            )
        return Explanation(
            "The comparison after the comma is only the failure message, so it cannot fail the test.",
            "If it is a check of its own, assert it on its own line. Otherwise the comma is misplaced.",
        )
