"""An ignore comment in a test that has no finding for it to silence.

## Why it matters
Left behind after a repair, it hides the flaw if that comes back.

## Example
    assert total() == 3  # testcritic: ignore[always-true]

## Not reported
A comment that also names `needless-ignore`, or a rule of the model, of a run or of `--changed`. One in a helper, or
in a test that is not judged.
"""

from testcritic.rules.defect import Defect, Explanation


class NeedlessIgnore(Defect, frozen=True):
    SEVERITY = "information"
    UNFINISHED = True

    # Empty where it names none.
    rules: str

    def explain(self, cause: str) -> Explanation:
        if self.rules:
            return Explanation(f"There is no finding of {self.rules} here to ignore.", "Remove the comment.")
        hint = "Remove the comment. If it is for the model, a run or --changed, name the rule."
        return Explanation("There is no finding here to ignore.", hint)
