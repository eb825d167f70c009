"""A check under a flag that no row of the test's table sets.

## Why it matters
The test reads as if it covered that case, and the check never runs. A column is often left for rows to come.

## Example
    for _, row := range []struct{ move Move; promotes bool }{{move: e4}, {move: e8}} {
        if row.promotes && !row.move.Promotes() {
            t.Error("does not promote")
        }
    }

## Instead
Add a row that sets the flag, or check both outcomes: `if row.move.Promotes() != row.promotes`.

## Not reported
A branch with an `else` that checks, or one that ends the round, as `if row.wantErr { …; return }` does.
"""

from testcritic.rules.defect import Defect, Explanation


class UnsetColumn(Defect, frozen=True):
    SEVERITY = "information"

    column: str

    def explain(self, cause: str) -> Explanation:
        return Explanation(
            f"The checks under this condition never run: no row sets `{self.column}`.",
            "Add a row that sets it, or check both outcomes.",
        )
