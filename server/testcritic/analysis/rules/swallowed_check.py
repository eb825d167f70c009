"""A check whose failure is caught and discarded.

## Why it matters
The test passes even when the check fails. A failure call in a `try` that catches it is the common form.

## Example
    try:
        account.withdraw(50)
        assert False, "went through"
    except Exception:
        pass

## Instead
    with pytest.raises(Overdrawn):
        account.withdraw(50)

## Not reported
A handler that raises, checks, or keeps the exception. A `try` with an `else`, or one that leaves a trace which later
code reads, as a retry loop does. Failures that the handler cannot catch: `pytest.fail` under `except Exception`, and
`t.Error` or `t.Fatal` under `recover`.
"""

from testcritic.analysis.evidence import Doubt
from testcritic.catalogue import Explanation


def explain(doubt: Doubt) -> Explanation:
    return Explanation(
        f"This check cannot fail the test: `{doubt.cause_text}` discards its failure.",
        "Move the check out of the block, or catch only the error that you expect.",
        "This discards the failure.",
    )
