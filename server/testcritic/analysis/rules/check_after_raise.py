"""A check inside a block that expects an exception, after the statement that raises it.

## Why it matters
The exception ends the block, so the check is skipped on every passing run.

## Example
    with pytest.raises(StackError) as caught:
        stack.pop()
        assert "empty" in str(caught.value)

## Instead
    with pytest.raises(StackError) as caught:
        stack.pop()
    assert "empty" in str(caught.value)

## Not reported
A check that may itself be what raises, as any check that calls code may. Position alone decides nothing: the check
must follow a literal `raise`, read the caught exception, or run no code that could raise.
"""

from testcritic.analysis.evidence import Doubt
from testcritic.catalogue import Explanation

_BECAUSE = {
    "raise": "the `raise` before it ends the `{block}` block",
    "name": "`{name}` holds the exception only once the `{block}` block has ended",
    "inert": "it cannot be what raises, so the `{block}` block has ended before it",
}


def explain(doubt: Doubt) -> Explanation:
    because = _BECAUSE[doubt.reason].format(block=doubt.cause_text.partition("(")[0], name=doubt.subject)
    return Explanation(
        f"This check never runs: {because}.", "Move it after the block.", "This block ends when the exception comes."
    )
