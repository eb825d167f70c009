"""A matcher that is named and never called.

## Why it matters
Reading a method does not run it. The line looks like a check, and passes for every value.

## Example
    expect(reply.body).toBeNull;
    expect(() => parse("")).to.throw;

## Instead
    expect(reply.body).toBeNull();
    expect(() => parse("")).to.throw();

## Not reported
chai's properties, such as `.true`, `.empty` and `.calledOnce`, which check when they are read. A chai word that is not
known, since a plugin may define it. A matcher that is stored or passed on.
"""

from testcritic.analysis.form import Misuse
from testcritic.catalogue import Explanation


def explain(doubt: Misuse) -> Explanation:
    name = doubt.details[0]
    return Explanation(f"`{name}` is never called, so it cannot fail the test.", f"Call it: `{name}(…)`.")
