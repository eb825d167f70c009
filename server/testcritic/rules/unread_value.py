"""An error, or a column of the test's table, that nothing reads.

## Why it matters
The test reads as if it compared that value, and passes whatever it is. Its other checks still work.

## Example
    @pytest.mark.parametrize("text, expected", [("1h", 60), ("2h", 120)])
    def test_minutes(text, expected):
        assert minutes(text) > 0

## Instead
    assert minutes(text) == expected

## Not reported
An error that is assigned to `_`, or that does not come from the project's code. A row that is handed on whole. A
parameter that a fixture takes.
"""

from testcritic import excuses
from testcritic.rules.defect import Defect, Explanation


class UnreadValue(Defect, frozen=True):
    SEVERITY = "information"
    UNFINISHED = True
    EXCUSES = (excuses.LABEL, excuses.UNCHECKED_ANYWAY)

    name: str
    is_error: bool

    def explain(self, cause: str) -> Explanation:
        if self.is_error:
            return Explanation(
                f"Nothing reads the error that `{self.name}` gets here, so it cannot fail the test.",
                "Check it, or assign it to `_`.",
            )
        return Explanation(
            f"The test never reads the column `{self.name}`, so it passes whatever the rows say there.",
            "Use it, or remove the column.",
        )
