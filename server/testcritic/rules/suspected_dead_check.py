"""A model believes that one check, or a line meant as one, never runs or can never fail, although another can.

## Why it matters
The test looks as if it covered a case that it does not. This opinion fails only `--strict`, and `prove` settles it.

## Example
    def test_pages():
        assert count_pages(20) == 2
        if page_numbers(20) == (1, 2):  # a range never equals a tuple
            assert last_page(20) == 2

## Instead
    assert list(page_numbers(20)) == [1, 2]
    assert last_page(20) == 2

## Not reported
A flag that cites a line outside the test, a check that analysis has already reported, one that narrows a type or
sits under a platform condition, flags that the model withdrew, and flags that a proof has refuted.
"""

from testcritic.rules.defect import Defect, Explanation


class SuspectedDeadCheck(Defect, frozen=True):
    OWNER = "critic"

    reason: str
    hint: str

    def explain(self, cause: str) -> Explanation:
        return Explanation(self.reason, self.hint)
