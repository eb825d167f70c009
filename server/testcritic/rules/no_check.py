"""A test with no check.

## Why it matters
Only a crash can turn it red, so it passes whatever the code returns. Many such tests are deliberate crash, race or
hang tests. A guard on set-up, such as on making a temporary folder, does not count as a check.

## Example
    def test_discount(cart):
        cart.total(percent_off=25)

## Instead
    def test_discount(cart):
        assert cart.total(percent_off=25) == 600

## Not reported
A test whose helper, fixture, base class, decorator or context manager checks, or that hands over a function which
crashes or forbids being called. A test that uses a helper which cannot be read is `opaque` instead.
"""

from testcritic import excuses
from testcritic.excuses.types import Excuse
from testcritic.rules.defect import Defect, Explanation


class NoCheck(Defect, frozen=True):
    """Its `cause` is the handler that discards every error of the test's work, if there is one."""

    UNFINISHED = True
    SEVERITY = "information"
    EXCUSES = (excuses.EXEMPT, excuses.EXPECTS_NO_EXCEPTION)

    def excuses(self) -> tuple[Excuse, ...]:
        return self.EXCUSES if self.cause is None else (excuses.EXEMPT,)

    def explain(self, cause: str) -> Explanation:
        if self.cause is not None:
            return Explanation(
                f"This test has no check, and `{cause}` discards its errors, so not even a crash can fail it.",
                "Let the error through, or check the result.",
                "This discards the errors.",
            )
        return Explanation(
            "This test has no check, so only a crash can fail it.",
            "Check what the code under test returns or changes against the value that you expect.",
        )
