"""A check that only sees what the test's own mock returns.

## Why it matters
The patch replaces the very function that the test is about, so the real one never runs. Only `testcritic prove`
reports this, for Python: it saw the call go straight to the mock, and no breakage made the check fail.

## Example
    def test_convert_rounds():
        with patch.object(Converter, "convert", return_value=4.16):
            assert default_desk().convert(3.33) == 4.16

## Instead
    def test_convert_rounds():
        with patch.object(Converter, "rate", return_value=1.25):
            assert default_desk().convert(3.33) == 4.16

## Not reported
A mock's value that passed through the code under test, a mock that wraps the real function or has a side effect, and
a mock that the code under test picked or installed.
"""

from testcritic.rules.defect import Explanation, Observed


class OwnMock(Observed, frozen=True):
    def explain(self, cause: str) -> Explanation:
        return Explanation(
            f"This check cannot fail: {self.fact}.", "Patch what the function depends on, not the function."
        )
