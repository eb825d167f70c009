"""Tests that the change deleted, while the code that they tested stays.

## Why it matters
Nothing turns red when a test is deleted, commented out or given a name that the runner passes over.

## Example
    -def test_discount(cart):
    -    assert cart.total(percent_off=25) == 600

## Not reported
A test that was renamed, moved or merged into a table, that could not fail, or that has a twin. One that uses a name or
a message which the change took out of the code under test, or that went together with as many such tests. A test of
changed behaviour: the code was edited, and another test of the file checks more of the same calls.
"""

from testcritic.rules.defect import Defect, Explanation


class DeletedTest(Defect, frozen=True):
    OWNER = "adoption"
    SEVERITY = "information"

    tests: str
    checks: str

    def explain(self, cause: str) -> Explanation:
        had = f" One check was {self.checks}." if self.checks else ""
        return Explanation(
            f"The change deleted {self.tests}, and the code under test stays.{had}",
            "Put back what no other test covers.",
        )
