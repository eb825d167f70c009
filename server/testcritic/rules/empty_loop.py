"""A check in a loop that has no rounds.

## Why it matters
The loop runs over a collection that is never filled, or an iterator that is already used up.

## Example
    entries = iter(parse(lines))
    assert len(list(entries)) == 3
    for entry in entries:
        assert entry.ok

## Instead
    entries = list(parse(lines))

## Not reported
A collection that any other code has had, or that comes from the code under test: `prove` settles those. A loop whose
body is a bare failure, which is a way to assert that nothing is left.
"""

from typing import Literal

from testcritic import excuses
from testcritic.excuses.types import Excuse
from testcritic.rules.defect import Defect, Explanation

_CASES = {
    "empty": ("is always empty here", "Fill it, or loop over what was meant."),
    "used up": ("is an iterator that was read to its end before", "Read it into a list once, and use the list."),
    "condition": ("is false from the start", "Correct the loop's condition."),
}


class EmptyLoop(Defect, frozen=True):
    EXCUSES = (excuses.OTHER_CHECK,)
    NEVER_RUNS = True

    because: Literal["empty", "used up", "condition"]
    # What never runs only throws, and is no assertion.
    is_plain_throw: bool = False

    def excuses(self) -> tuple[Excuse, ...]:
        return self.EXCUSES if self.is_plain_throw else ()

    def may_be_unfinished(self) -> bool:
        """A table's rows may be written last."""
        return self.because == "empty"

    def explain(self, cause: str) -> Explanation:
        state, hint = _CASES[self.because]
        return Explanation(f"This check never runs: `{cause}` {state}.", hint, "This loop has no rounds.")
