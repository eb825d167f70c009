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
A comparison that is there to provoke an exception or a warning: in a `try`, in a block that may expect one, in a
callback, or in a test that says it only expects no exception. A result assigned to `_`. A helper that also has effects.
"""

from testcritic.analysis.evidence import Doubt
from testcritic.catalogue import Explanation

_CASES = {
    "comparison": ("The result of this comparison is dropped", "Assert it. If an assignment was meant, write `=`."),
    "call": ("This call only answers yes or no, and the answer is dropped", "Assert its result."),
    "returned": ("This result is returned, and the test runner ignores it", "Assert it instead of returning it."),
    "unread": ("Nothing reads the result of the comparison in `{name}`", "Assert it."),
}


def explain(doubt: Doubt) -> Explanation:
    what, hint = _CASES[doubt.reason]
    return Explanation(f"{what.format(name=doubt.subject)}, so it cannot fail the test.", hint)
