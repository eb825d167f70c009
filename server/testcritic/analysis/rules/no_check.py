"""A test with no check.

## Why it matters
Only a crash can turn it red, so it passes whatever the code returns. Many such tests are deliberate crash, race or
hang tests, which is why this is information and not a warning.

## Example
    def test_discount(cart):
        cart.total(percent_off=25)

## Instead
    def test_discount(cart):
        assert cart.total(percent_off=25) == 600

## Not reported
A test that says, in its name, docstring or a comment, that it only expects no exception. A test whose helper, fixture,
base class, decorator or context manager checks. Benchmarks, and empty overrides of inherited tests. A test that uses a
helper which cannot be read is `opaque` instead.
"""

from testcritic.analysis.evidence import Doubt
from testcritic.catalogue import Explanation

SEVERITY = "information"


def explain(doubt: Doubt) -> Explanation:
    if doubt.reason == "muffled":
        return Explanation(
            f"This test has no check, and `{doubt.cause_text}` discards its errors, so not even a crash can fail it.",
            "Let the error through, or check the result.",
            "This discards the errors.",
        )
    return Explanation(
        "This test has no check, so only a crash can fail it.",
        'Check the result, or say in its name or a comment that it "only expects no exception".',
    )
