"""An expectation on a testify mock that nothing verifies.

## Why it matters
`On` only says what a call returns. Unless the test asserts the expectations, it passes when the call never comes.
The same goes for asserting expectations that are all marked `Maybe`.

## Example
    mailer := new(mockMailer)
    mailer.On("Send", mock.Anything).Once()
    Register(mailer, "ada@example.com")

## Instead
End the test with `mailer.AssertExpectations(t)`.

## Not reported
Expectations with a `Run` callback. Mocks that a constructor, a helper or a suite may verify.
"""

from testcritic import excuses
from testcritic.base.source import Span
from testcritic.excuses.types import Excuse
from testcritic.ir import form
from testcritic.ir.walk import Usage, contains, walk
from testcritic.rules.defect import Defect, Explanation


class UnassertedMock(Defect, frozen=True):
    OWNER = "languages.go"
    UNFINISHED = True
    EXCUSES = (excuses.OTHER_CHECK,)

    mock: str
    # None for a verification whose expectations are all optional.
    method: str | None = None
    # With results to give, or no count, it may only be there for the checks that follow.
    is_stub: bool = False

    def excuses(self) -> tuple[Excuse, ...]:
        return self.EXCUSES if self.is_stub else ()

    def explain(self, cause: str) -> Explanation:
        if self.method is None:
            return Explanation(
                f"This check cannot fail: every expectation on `{self.mock}` is marked `Maybe`.",
                "Drop `Maybe` from the call that must come.",
            )
        call = f"`{self.method}`" if self.method else "the method"
        return Explanation(
            f"This expectation is never asserted, so the test passes when {call} is not called.",
            f"Call `{self.mock}.AssertExpectations(t)` at the end of the test.",
        )


def find_unverified(node: form.Expectation, test: form.Function) -> UnassertedMock | None:
    mock, marks = node.mock, set(node.marks)
    if not mock.variable or mock.has_other_verifier or not marks.isdisjoint(("optional", "callback", "called by test")):
        return None
    if contains(test.body, form.Verification):
        return None
    is_demand = "counted" in marks and "results" not in marks
    return UnassertedMock(mock.text, node.method, not is_demand, span=node.span)


def find_only_optional(node: form.Verification, span: Span, test: form.Function) -> UnassertedMock | None:
    """Each expectation is optional and accepts any arguments, and no helper could have set another."""
    mock, nodes = node.mock, list(walk(test.body))
    if node.asks != "expectations" or not mock.is_own:
        return None
    expectations = [inner for inner in nodes if type(inner) is form.Expectation]
    helper_calls = [inner for inner in nodes if type(inner) is form.Call and type(inner.callee) is form.Helper]
    if not expectations or mock.variable in Usage(helper_calls).reads:
        return None
    is_optional = all(
        each.mock.variable == mock.variable and {"optional", "any arguments"} <= set(each.marks)
        for each in expectations
    )
    return UnassertedMock(mock.text, span=span) if is_optional else None
