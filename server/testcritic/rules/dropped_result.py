"""A comparison, or a function that answers yes or no, whose result nothing looks at.

## Why it matters
It reads like a check, but a false result changes nothing. Test runners ignore what a test returns.

## Example
    bumped.patch == 0
    np.allclose(smoothed, expected)

## Instead
    assert bumped.patch == 0
    assert np.allclose(smoothed, expected)

## Not reported
A result assigned to `_`. A helper that also has effects.
"""

from typing import Literal

from testcritic import excuses
from testcritic.excuses.types import Excuse
from testcritic.rules.defect import Defect, Explanation

_CASES = {
    "comparison": ("The result of this comparison is dropped", "Assert it. If an assignment was meant, write `=`."),
    "call": ("This call only answers yes or no, and the answer is dropped", "Assert its result."),
    "returned": ("This result is returned, and the test runner ignores it", "Assert it instead of returning it."),
    "unread": ("Nothing reads the result of the comparison in `{name}`", "Assert it."),
}


class DroppedResult(Defect, frozen=True):
    UNFINISHED = True
    FIX = "assert result"
    EXCUSES = (
        *(excuses.RUN_FOR_EFFECT, excuses.WATCHED, excuses.PROVOKES, excuses.EXEMPT, excuses.MUST_NOT_RAISE),
        *(excuses.EXPECTS_NO_EXCEPTION, excuses.OTHER_CHECK),
    )

    what: Literal["comparison", "call", "returned", "unread"]
    # The variable that nothing reads.
    name: str = ""

    def excuses(self) -> tuple[Excuse, ...]:
        """A bare call is a usual way to show that nothing is raised. A comparison is not, so a hint is too little."""
        only_for = {excuses.EXPECTS_NO_EXCEPTION: ("call", "unread"), excuses.OTHER_CHECK: ("unread",)}
        return tuple(excuse for excuse in self.EXCUSES if self.what in only_for.get(excuse, (self.what,)))

    def explain(self, cause: str) -> Explanation:
        what, hint = _CASES[self.what]
        return Explanation(f"{what.format(name=self.name)}, so it cannot fail the test.", hint)
