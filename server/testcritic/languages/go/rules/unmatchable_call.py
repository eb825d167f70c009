"""A check that a mock was not called, which no call could match.

## Why it matters
testify's `AssertNotCalled` looks for a call with that name and exactly those arguments. With a misspelt name, or with
the arguments left out, it never finds one.

## Example
    mailer.On("Send", mock.Anything).Maybe()
    Register(mailer, "")
    mailer.AssertNotCalled(t, "Send")

## Instead
    mailer.AssertNotCalled(t, "Send", mock.Anything)

## Not reported
Missing arguments where the test sets no expectation for the method, since any call of it then panics. Mocks that
record names of their own with `MethodCalled`.
"""

from testcritic.analysis.form import Misuse
from testcritic.catalogue import Explanation


def explain(doubt: Misuse) -> Explanation:
    method, mock, arguments = doubt.details
    if not arguments:
        return Explanation(f"This check cannot fail: `{mock}` has no method `{method}`.", "Correct the method's name.")
    return Explanation(
        f"This check cannot fail: it looks for a call of `{method}` with no arguments, and each call has {arguments}.",
        "Pass `mock.Anything` for each argument.",
    )
