"""A value compared with itself, or with its own alias.

## Why it matters
Assignment does not copy, so both sides change together and are always equal.

## Example
    before = rows
    mirror(rows)
    assert rows == before

## Instead
    before = copy.deepcopy(rows)
    mirror(rows)
    assert rows == before

## Not reported
Two calls, as in a test of determinism. Floats, which may be NaN. Attributes, and any value whose type is not proven to
be built in: it may have operators of its own, and those are worth testing.
"""

from testcritic import excuses
from testcritic.rules.defect import Defect, Explanation


class SelfComparison(Defect, frozen=True):
    EXCUSES = (excuses.ENVIRONMENT, excuses.COUNTED, excuses.FORMALITY)

    def explain(self, cause: str) -> Explanation:
        return Explanation(
            "This check cannot fail: both sides are the same value.",
            "Compare with the expected value, or with a real copy taken earlier.",
        )
