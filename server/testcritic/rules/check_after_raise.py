"""A check inside a block that expects an exception, after the statement that raises it.

## Why it matters
The exception ends the block, so the check is skipped on every passing run.

## Example
    with pytest.raises(StackError) as caught:
        stack.pop()
        assert "empty" in str(caught.value)

## Instead
Move the check after the block.

## Not reported
A check that may itself be what raises, as any check that calls code may. Position alone decides nothing: the check
must follow a literal `raise`, read the caught exception, run no code that could raise, or be one of several that end
a block which accepts any exception.
"""

from typing import Literal

from testcritic import excuses
from testcritic.excuses.types import Excuse
from testcritic.rules.defect import Defect, Explanation

_BECAUSE = {
    "raise": "the `raise` before it ends the `{block}` block",
    "name": "`{name}` holds the exception only once the `{block}` block has ended",
    "any": "the exception ends the `{block}` block before it, and a failure of its own would pass for that exception",
    "inert": "it cannot be what raises, so the `{block}` block has ended before it",
}


class CheckAfterRaise(Defect, frozen=True):
    FIX = "move after block"
    EXCUSES = (excuses.OTHER_CHECK,)

    because: Literal["raise", "name", "inert", "any"]
    # The variable that gets the exception.
    name: str = ""
    # What never runs only throws, and is no assertion.
    is_plain_throw: bool = False

    def excuses(self) -> tuple[Excuse, ...]:
        return self.EXCUSES if self.is_plain_throw else ()

    def explain(self, cause: str) -> Explanation:
        because = _BECAUSE[self.because].format(block=cause.partition("(")[0], name=self.name)
        return Explanation(
            f"This check never runs: {because}.",
            "Move it after the block.",
            "This block ends when the exception comes.",
        )
