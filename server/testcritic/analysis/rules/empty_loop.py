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
    assert len(entries) == 3
    for entry in entries:
        assert entry.ok

## Not reported
A collection that any other code has had, or that comes from the code under test: `prove` settles those. A loop whose
body is a bare failure, which is a way to assert that nothing is left.
"""

from testcritic.analysis.evidence import Doubt
from testcritic.catalogue import Explanation

_CASES = {
    "empty": ("is always empty here", "Fill it, or loop over what was meant."),
    "used up": ("is an iterator that was read to its end before", "Read it into a list once, and use the list."),
    "condition": ("is false from the start", "Correct the loop's condition."),
}


def explain(doubt: Doubt) -> Explanation:
    state, hint = _CASES[doubt.reason]
    return Explanation(f"This check never runs: `{doubt.cause_text}` {state}.", hint, "This loop has no rounds.")
