"""A model believes that the test would still pass if the behaviour that it names were broken.

## Why it matters
The test can fail, but not for the thing that it is there to check. `prove` settles this opinion by breaking the line
that the model named.

## Example
    def test_password_is_not_exported():
        assert "passwd" not in export(user)  # the field is called "password"

## Instead
    def test_password_is_not_exported():
        assert "password" not in export(user)

## Not reported
A narrow test, flags that the model withdrew, and flags that a proof has refuted.
"""

from testcritic.rules.defect import Defect, Explanation


class SuspectedWeak(Defect, frozen=True):
    OWNER = "critic"
    SEVERITY = "information"

    reason: str
    hint: str

    def explain(self, cause: str) -> Explanation:
        return Explanation(self.reason, self.hint)
