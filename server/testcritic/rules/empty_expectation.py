"""A search for text that one row of the test's table leaves empty.

## Why it matters
Every string contains the empty string, so for that row the check passes whatever the code prints. Such a row is usually
meant to say that nothing is printed.

## Example
    @pytest.mark.parametrize("wind, wording", [(95, "storm"), (10, "")])
    def test_bulletin(wind, wording):
        assert wording in bulletin(wind)

## Instead
Compare the whole text, with `==`.

## Not reported
A search under a condition or after an early exit, which may be there to spare that row. A field that a row leaves out.
"""

from testcritic.rules.defect import Defect, Explanation


class EmptyExpectation(Defect, frozen=True):
    """Its `cause` is the empty cell."""

    def explain(self, cause: str) -> Explanation:
        return Explanation(
            "This check cannot fail for one row: that row looks for the empty string, which is in every string.",
            "Compare the whole text, or give that row a check of its own.",
            "This cell is empty.",
        )
