"""A check or a table's row that the change took out, with nothing in its place, or a check no longer waited for.

## Why it matters
The test keeps its name and stays green, and guards less than it did.

## Example
     def test_check_out(cart):
         receipt = cart.check_out()
         assert cart.is_empty
    -    assert receipt.total == 600

## Not reported
A check that moved to another test, a helper or a table, or went with a name that left the code under test. One that
other new checks may stand in for, or whose test now makes other calls. A guard against an error, unless the error is
now discarded. A check that a value is there or has a type, if the test still reaches into it. A check of changed
behaviour: the code was edited, and another test of the file checks more of the same calls.
"""

from typing import Literal

from testcritic.rules.defect import Defect, Explanation


class RemovedCheck(Defect, frozen=True):
    OWNER = "adoption"
    SEVERITY = "information"

    checks: str
    helper: str = ""
    lost: Literal["checks", "rows", "wait"] = "checks"

    def explain(self, cause: str) -> Explanation:
        if self.lost == "rows":
            return Explanation(
                f"The change took {self.checks} out of this test's table, and put no row in its place.",
                "Put it back. If it fails, repair the code, or state the new result.",
            )
        if self.lost == "wait":
            return Explanation(
                f"This test may now end before its checks have run. It waited for them with {self.checks}.",
                "Wait for them again.",
            )
        owner = f"the helper `{self.helper}`" if self.helper else "this test"
        return Explanation(
            f"The change took {self.checks} out of {owner}, and put no check in its place.",
            "Put it back, or check what is now true.",
        )
