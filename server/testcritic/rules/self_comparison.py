"""A value compared with itself, or with its own alias.

## Why it matters
Assignment does not copy, so both sides change together and are always equal.

## Example
    rows = [1, 2]
    before = rows
    mirror(rows)
    assert rows == before

## Instead
    before = copy.deepcopy(rows)

## Not reported
Two calls, as in a test of determinism. Floats, which may be NaN. A variable's properties. An alias of a value whose
type is not proven to be built in: it may have operators worth testing, so even `a == a` is then only information.
"""

from testcritic import excuses
from testcritic.excuses.types import Excuse
from testcritic.results.types import Severity
from testcritic.rules.defect import Defect, Explanation


class SelfComparison(Defect, frozen=True):
    EXCUSES = (
        *(excuses.ENVIRONMENT, excuses.COUNTED, excuses.FORMALITY, excuses.REFLEXIVE, excuses.OWNS_UP),
        *(excuses.EXEMPT, excuses.ABOUT_EQUALITY, excuses.TRIES_OPERATORS),
    )

    # "unknown type" for a field whose value may have operators of its own, and "nil" for calls that give no result.
    # "written alike" where nothing more is known.
    subject: str = ""

    def excuses(self) -> tuple[Excuse, ...]:
        return self.EXCUSES[: {"written alike": None, "unknown type": -1}.get(self.subject, -2)]

    def severity(self) -> Severity:
        return "information" if self.subject == "written alike" else "warning"

    def explain(self, cause: str) -> Explanation:
        if self.subject == "written alike":
            return Explanation(
                "Both sides are written alike, so this fails only if reading it twice gives unequal values.",
                "Compare with the expected value.",
            )
        if self.subject == "nil":
            return Explanation(
                "This check cannot fail: the function on both sides returns nothing.",
                "Compare what the calls change, or return a result.",
            )
        return Explanation(
            "This check cannot fail: both sides are the same value.",
            "Compare with the expected value, or with a real copy taken earlier.",
        )
