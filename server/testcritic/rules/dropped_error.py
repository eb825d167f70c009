"""An error that is built and then dropped.

## Why it matters
Building an error fails nothing. It has to be raised, or reported to the test.

## Example
    if got != 90 {
        fmt.Errorf("got %d, want 90", got)
    }

## Instead
Call `t.Errorf`.

## Not reported
An error that is assigned, returned or passed on.
"""

from testcritic import excuses
from testcritic.rules.defect import Defect, Explanation


class DroppedError(Defect, frozen=True):
    UNFINISHED = True
    FIX = "raise error"
    EXCUSES = (excuses.WATCHED,)

    def explain(self, cause: str) -> Explanation:
        return Explanation(
            "This builds an error and drops it, so it cannot fail the test.", "Raise it, or report it as a failure."
        )
