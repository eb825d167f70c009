"""A model believes that none of the test's checks can fail.

## Why it matters
The test would pass whatever the code under test returned. Some such faults show only beside that code, where
analysis does not look. This opinion fails only `--strict`, and `prove` settles it.

## Example
    def test_errors_name_their_field():
        for error in validate({"name": "Ada"}):  # a valid form has no errors
            assert error.field

## Instead
    def test_errors_name_their_field():
        assert [error.field for error in validate({})] == ["name"]

## Not reported
Loose checks, tests that say they only expect no exception, flags that the model withdrew when it was asked about
that test alone, and flags that a proof has refuted.
"""

from testcritic.rules.defect import Defect, Explanation


class SuspectedVacuous(Defect, frozen=True):
    OWNER = "critic"

    reason: str
    hint: str

    def explain(self, cause: str) -> Explanation:
        return Explanation(self.reason, self.hint)
