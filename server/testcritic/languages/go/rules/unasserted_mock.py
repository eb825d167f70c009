"""An expectation on a testify mock that nothing verifies.

## Why it matters
`On` only says what a call returns. Unless the test asserts the expectations, it passes when the call never comes.
The same goes for asserting expectations that are all marked `Maybe`.

## Example
    mailer := new(mockMailer)
    mailer.On("Send", mock.Anything).Once()
    Register(mailer, "ada@example.com")

## Instead
    mailer.On("Send", mock.Anything).Once()
    Register(mailer, "ada@example.com")
    mailer.AssertExpectations(t)

## Not reported
Stubs in a test that has another check, unless they count their calls and return nothing. Expectations with a
`Run` callback. Mocks that a constructor, a helper or a suite may verify.
"""

from testcritic.analysis.form import Misuse
from testcritic.catalogue import Explanation


def explain(doubt: Misuse) -> Explanation:
    if len(doubt.details) == 1:
        return Explanation(
            f"This check cannot fail: every expectation on `{doubt.details[0]}` is marked `Maybe`.",
            "Drop `Maybe` from the call that must come.",
        )
    mock, method = doubt.details
    call = f"`{method}`" if method else "the method"
    return Explanation(
        f"This expectation is never asserted, so the test passes when {call} is not called.",
        f"Call `{mock}.AssertExpectations(t)` at the end of the test.",
    )
