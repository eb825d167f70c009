"""A loop variable that parallel subtests read after the loop has ended.

## Why it matters
Before Go 1.22, all rounds of a loop share its variables. A parallel subtest waits until its parent has returned, so
every one of them checks the last row, and the other rows are never tested.

## Example
    for _, row := range rows {
        t.Run(row.name, func(t *testing.T) {
            t.Parallel()
            check(t, row)
        })
    }

## Instead
Start each round with `row := row`.

## Not reported
A module or a file that asks for Go 1.22 or later. A table of one row. A variable that is read only before
`t.Parallel()`, and subtests whose parent is itself started inside the loop.
"""

from testcritic.rules.defect import Defect, Explanation


class SharedLoopVariable(Defect, frozen=True):
    """Its `cause` is the call that makes the subtest wait."""

    OWNER = "languages.go"

    name: str

    def explain(self, cause: str) -> Explanation:
        return Explanation(
            f"Only the last round is tested: these parallel subtests share `{self.name}`, and read it after the loop.",
            f"Start the loop's body with `{self.name} := {self.name}`, or ask for `go 1.22` or later in go.mod.",
            "The subtest waits here until the loop has ended.",
        )
