"""A mock method that reads like an assertion, and is not one.

## Why it matters
A mock answers any name with another mock, which checks nothing and is always true.

## Example
    assert send.called_once_with("kim@example.org")

## Instead
    send.assert_called_once_with("kim@example.org")

## Not reported
An object that is not proven to be a mock, since it may define the method.
"""

from testcritic.rules.defect import Defect, Explanation


class MisspeltMockAssertion(Defect, frozen=True):
    FIX = "call assertion"

    name: str
    nearest: str

    def may_be_unfinished(self) -> bool:
        """The rest of the name may be yet to come."""
        return self.nearest.startswith(self.name)

    def explain(self, cause: str) -> Explanation:
        return Explanation(
            f"`{self.name}` is not one of a mock's assertions: it gives another mock, and checks nothing.",
            f"Call `{self.nearest}`.",
        )
