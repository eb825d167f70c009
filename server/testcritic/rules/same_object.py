"""A comparison whose two sides are one object.

## Why it matters
A "snapshot" that is not a copy changes along with the original, so the two are always equal. So are the results of
two calls that return nothing. Only `testcritic prove` reports this: it saw one object on both sides, and no breakage
made the check fail.

## Example
    def test_render_changes_nothing():
        before = grid.rows
        render(grid)
        assert grid.rows == before

## Instead
    before = copy.deepcopy(grid.rows)

## Not reported
Immutable values, objects that define their own equality, tests of identity, and a value that the test handed to the
code under test and expects back.
"""

from testcritic.rules.defect import Explanation, Observed


class SameObject(Observed, frozen=True):
    def explain(self, cause: str) -> Explanation:
        return Explanation(f"This check cannot fail: {self.fact}.", "Compare with a copy, or with a literal.")
